"""Markdown and TeX on paper, by way of Typst. The printed book and the exams are both set here."""

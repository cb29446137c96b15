"""A chapter's text, read for its structure. Homework, the site, slides and print are all made from this reading."""

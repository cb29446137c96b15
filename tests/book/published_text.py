"""What each of the site's files says, in a form in which a sentence of the sources can be looked for."""

import html
import json
import re
import unicodedata
from functools import cache

from pypdfium2 import PdfDocument

from tests.chapter_tools import carried_by, squeezed

_TAG = re.compile(r"</?[a-zA-Z][^>]*>")
_WORDY_ATTRIBUTE = re.compile(r'\b(?:data-[\w-]+|aria-\w+|alt|content|placeholder|title|value)="([^"]*)"')


def letters(text):
    """Ligatures and a formula's italics become plain letters."""
    return squeezed(unicodedata.normalize("NFKC", text))


@cache
def carried(path):
    return carried_by(path.read_text(encoding="utf-8"))


@cache
def running_text(pdf):
    """Without each page's running head or number, which would interrupt a sentence."""
    pages = (page.get_textpage().get_text_range() for page in PdfDocument(pdf))
    return "".join(re.sub(r"\A.*\n|\n\d+\Z", "", page) for page in pages)


def said_in(path):
    if path.suffix == ".pdf":
        return letters(running_text(path))
    if path.suffix == ".ipynb":
        return letters("".join(_unpacked(name, text) for name, text in carried(path).items()))
    text = path.read_text(encoding="utf-8", errors="ignore")
    if path.suffix == ".html":
        # The name of a tag, left in, would hide any sentence with a link, an emphasis or a formula in it.
        text = html.unescape(_TAG.sub("", text) + "".join(_WORDY_ATTRIBUTE.findall(text)))
    return letters(text)


def _unpacked(name, text):
    """In JSON a line ends in a backslash and an n, which would hide a function of two lines."""
    return "".join(_strings_in(json.loads(text))) if name.endswith((".json", ".ipynb")) else text


def _strings_in(value):
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return [value] if isinstance(value, str) else [text for item in items for text in _strings_in(item)]

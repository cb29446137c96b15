"""Python's values as Typst's. All text enters a document as a string, so none of it can be read as markup or code."""

import re
from collections.abc import Iterable


def string(text: str) -> str:
    return '"' + re.sub(r'["\\\x00-\x1f]', lambda found: rf"\u{{{ord(found[0]):x}}}", text) + '"'


def array(items: Iterable[str]) -> str:
    return f"({''.join(f'{item}, ' for item in items)})"


def content(markup: str) -> str:
    return f"[{markup}]"


def call(function: str, *arguments: str, **named: str) -> str:
    """As a block of markup. The arguments are Typst's expressions."""
    pairs = (f"{name.replace('_', '-')}: {value}" for name, value in named.items())
    return f"#{function}({', '.join([*arguments, *pairs])})\n\n"

"""The numbered places of the book, and the plain words by which the text mentions them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

STATEMENTS = ("Definition", "Theorem", "Lemma", "Corollary", "Proposition")
_KINDS = {
    word: kind
    for kind in (*STATEMENTS, "Chapter", "Section", "Exercise", "Problem")
    for word in (kind, "Corollaries" if kind == "Corollary" else f"{kind}s")
}
_NUMBER = r"\d+(?:\.\d+)*"
_NUMBERS = rf"{_NUMBER}(?:(?:,\s+|,?\s+(?:and|or|to)\s+|–){_NUMBER})*"
_MENTION = re.compile(rf"\b({'|'.join(_KINDS)})\s+({_NUMBERS})")
# As in "Chapter 12 of Devroye".
_OF_ANOTHER_BOOK = re.compile(rf"\s+of\s+(?!{'|'.join(_KINDS)})[A-Z][a-z]")


@dataclass(frozen=True)
class Place:
    kind: str
    number: str

    @property
    def chapter(self) -> int:
        return int(self.number.partition(".")[0])

    @property
    def anchor(self) -> str:
        return f"{self.kind.lower()}-{self.number.replace('.', '-')}"

    def __str__(self) -> str:
        return f"{self.kind} {self.number}"


@dataclass(frozen=True)
class Mention:
    """``start`` and ``end`` enclose "Theorem 1.3", or the number alone if it is not the first of a list."""

    place: Place
    start: int
    end: int


def mentions(text: str) -> Iterator[Mention]:
    """The caller must leave out a list of further reading, whose chapters and sections are those of other books."""
    for found in _MENTION.finditer(text):
        if _OF_ANOTHER_BOOK.match(text, found.end()):
            continue
        kind = _KINDS[found[1]]
        numbers = [*re.compile(_NUMBER).finditer(text, *found.span(2))]
        # In "By Theorem 1.3, 0.5 is best" only one number is a theorem's.
        for number in numbers[:1] if found[1] == kind else numbers:
            start = found.start() if number is numbers[0] else number.start()
            yield Mention(Place(kind, number[0]), start, number.end())

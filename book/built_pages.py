"""The pages that Sphinx has written, read back with an anchor on everything that can be linked to or found."""

import html
import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bs4 import BeautifulSoup, Tag

from bdt_course.text.passages import markdown_passages
from bdt_course.text.places import Place
from book.mathematics import typeset, with_punctuation_held

# extension.py leaves formulas as TeX, so that the pages stay small while they are worked on.
_TEX = re.compile(r'<(span|div) class="tex( display)?"([^>]*)>([^<]*)</\1>')
_ASIDES = {"answer", "cell", "exercise-size", "explorer", "screen-only", "toctree-wrapper"}
_HEADINGS = ["h1", "h2", "h3", "h4"]


@dataclass(frozen=True, eq=False)
class Entry:
    """A section, statement, exercise, problem, term, symbol or function. ``title`` is HTML, without the number."""

    element: Tag
    kind: str
    title: str
    place: Place | None = None

    @property
    def anchor(self) -> str:
        return str(self.element["id"])

    @property
    def label(self) -> str:
        return " · ".join(filter(None, [str(self.place or ""), self.title]))


class Page:
    def __init__(self, site: Path, name: str) -> None:
        self.name, self.file = name, site / f"{name}.html"
        self.soup = BeautifulSoup(self.file.read_text(encoding="utf-8"), "html.parser")
        assert self.soup.article
        self.article = self.soup.article
        self.entries = list(_entries(self))
        self.blocks = _blocks(self.article, self.entries)

    def address(self, anchor: str, seen_from: str = "index") -> str:
        return f"{posixpath.relpath(self.name, posixpath.dirname(seen_from) or '.')}.html#{anchor}"

    def save(self) -> None:
        self.file.write_text(with_mathematics(str(self.soup)), encoding="utf-8")


def with_mathematics(markup: str) -> str:
    def typeset_one(found: re.Match[str]) -> str:
        formula = typeset(html.unescape(found[4]), display=bool(found[2]))
        return f"<div{found[3]}>{formula}</div>" if found[1] == "div" else formula

    return with_punctuation_held(_TEX.sub(typeset_one, markup))


def fragment(markup: str) -> BeautifulSoup:
    return BeautifulSoup(markup, "html.parser")


def _entries(page: Page) -> Iterator[Entry]:
    for element in page.article.find_all(["section", "div", "dt", "tr"]):
        classes = element.get_attribute_list("class")
        if element.name == "section" and (heading := element.find(_HEADINGS, recursive=False)):
            yield _section(page, element, heading)
        elif "alert" in classes and (label := element.strong):
            yield from _statement(element, label)
        elif element.name == "dt" and element.has_attr("id"):
            yield _definition(page, element)
        elif element.name == "tr" and page.name == "notation" and (symbol := element.td):
            element["id"] = f"symbol-{len(element.find_all_previous('tr'))}"
            yield Entry(element, "symbol", (symbol.p or symbol).decode_contents())


def _section(page: Page, section: Tag, heading: Tag) -> Entry:
    link = heading.find(class_="headerlink")
    if link:
        link.extract()
    (passage,) = markdown_passages(f"# {' '.join(heading.decode_contents().split())}")
    # The credits repeat the chapters' titles.
    place = passage.place if page.name.startswith(("chapters/", "problems/")) else None
    if place:
        _rename(page, section, place.anchor)
        number = place.number if place.kind == "Section" else str(place)
        heading.clear()
        heading.append(fragment(f'<span class="number">{number}</span> {passage.title}'))
    if link and heading.name != "h1":
        link["href"] = f"#{section['id']}"
        heading.append(link)
    return Entry(section, heading.name, passage.title, place)


def _rename(page: Page, section: Tag, anchor: str) -> None:
    """Sphinx's own links, and readers' bookmarks, have the anchor that was made from the heading's words."""
    if section["id"] != anchor:
        for twin in section.find_all(id=anchor, recursive=False):
            del twin["id"]
        section.insert(0, page.soup.new_tag("span", id=str(section["id"])))
        section["id"] = anchor


def _statement(box: Tag, label: Tag) -> Iterator[Entry]:
    (passage,) = markdown_passages(f'<div class="alert">**{label.decode_contents()}**\n</div>')
    if passage.place:
        box["id"], label["class"] = passage.place.anchor, "label"
        box["data-kind"] = passage.place.kind.lower()
        yield Entry(box, "statement", passage.title, passage.place)


def _definition(page: Page, term: Tag) -> Entry:
    """Of a term in the glossary, or of a function in the reference."""
    meaning = term.find_next_sibling("dd")
    both = term.wrap(page.soup.new_tag("div", id=str(term.attrs.pop("id"))))
    both.append(meaning or "")
    if name := term.find(class_="sig-name"):
        return Entry(both, "function", name.get_text())
    return Entry(both, "term", html.escape(term.get_text().removesuffix("¶"), quote=False))


def _blocks(article: Tag, entries: list[Entry]) -> dict[Entry, list[Tag]]:
    """Each entry's own paragraphs, displayed formulas and rows, with anchors. What is folded away is left out."""
    owners = {id(entry.element): entry for entry in entries}
    blocks: dict[Entry, list[Tag]] = {entry: [] for entry in entries}

    def gather(element: Tag, owner: Entry | None) -> None:
        owner, classes = owners.get(id(element), owner), set(element.get_attribute_list("class"))
        if (
            element.name in ("details", "svg", "template")
            or element.has_attr("data-pagefind-ignore")
            or classes & _ASIDES
        ):
            return
        if owner and (element.name in ("p", "tr") or "tex" in classes):
            blocks[owner].append(element)
            element.attrs.setdefault("id", f"{owner.anchor}-p{len(blocks[owner])}")
        elif element.name not in _HEADINGS:
            for child in element.find_all(recursive=False):
                gather(child, owner)

    gather(article, None)
    return blocks

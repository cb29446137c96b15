"""Making the plain words "Theorem 1.3", and the name ``bdt.risk``, into links to the very place."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from bs4 import NavigableString, Tag

from bdt_course.text.places import Place, mentions
from book.built_pages import Entry, Page, fragment
from book.first_use import first_use

_NO_LINKS_INSIDE = {
    "a",
    "button",
    "h1",
    "h2",
    "h3",
    "h4",
    "label",
    "pre",
    "script",
    "style",
    "summary",
    "svg",
    "textarea",
}
_LIBRARY_NAME = re.compile(r"bdt\.(\w+)(?:\(.*\))?")


@dataclass(frozen=True)
class Target:
    page: Page
    entry: Entry


def add_links(pages: list[Page]) -> list[str]:
    """Returns what is wrong: each number that is used twice, and each mention of a place that the book lacks."""
    places: dict[Place, Target] = {}
    functions: dict[str, Target] = {}
    faults = []
    for target in (Target(page, entry) for page in pages for entry in page.entries):
        if (place := target.entry.place) and places.setdefault(place, target) is not target:
            faults.append(f"{target.page.name} has a second {place}.")
        if target.entry.kind == "function" and target.entry.element.find_parent("dd") is None:
            functions[target.entry.title] = target
    for page in pages:
        # The chapters and sections that the credits name are those of other books.
        for node in [] if page.name == "credits" else list(_prose(page.article)):
            if isinstance(node, Tag):
                _link_function(page, node, functions)
            else:
                missing = _link_mentions(page, node, places)
                faults += [f"{page.name} mentions {place}, which the book does not have." for place in missing]
    return faults


def _prose(element: Tag) -> Iterator[NavigableString | Tag]:
    """Runs of text, and pieces of code."""
    for child in element.children:
        if type(child) is NavigableString or (isinstance(child, Tag) and child.name == "code"):
            yield child
        elif isinstance(child, Tag) and not _is_left_alone(child):
            yield from _prose(child)


def _is_left_alone(element: Tag) -> bool:
    is_label_or_formula = {"label", "tex"} & set(element.get_attribute_list("class"))
    return element.name in _NO_LINKS_INSIDE or element.get("id") == "further-reading" or bool(is_label_or_formula)


def _link_function(page: Page, code: Tag, functions: dict[str, Target]) -> None:
    if (name := _LIBRARY_NAME.fullmatch(code.get_text())) and (target := functions.get(name[1])):
        code.wrap(page.soup.new_tag("a", href=target.page.address(target.entry.anchor, page.name)))


def _link_mentions(page: Page, text: NavigableString, places: dict[Place, Target]) -> list[Place]:
    found = list(mentions(text))
    pieces: list[str | Tag] = []
    done = 0
    for mention in found:
        if target := places.get(mention.place):
            link = page.soup.new_tag("a", attrs={"class": "mention"}, string=text[mention.start : mention.end])
            anchor = first_use(text, page, target.page, target.entry) or target.entry.anchor
            link["href"] = target.page.address(anchor, page.name)
            if target.entry.title and "<" not in target.entry.title:
                link["title"] = fragment(target.entry.title).get_text()
            pieces += [text[done : mention.start], link]
            done = mention.end
    if pieces:
        text.replace_with(*pieces, text[done:])
    return [mention.place for mention in found if mention.place not in places]

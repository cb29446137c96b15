"""What is done to the pages after Sphinx: anchors, links, each page's contents, search, mathematics and fonts."""

from collections.abc import Iterable
from pathlib import Path

from book.built_pages import Entry, Page, fragment
from book.fonts import write_fonts
from book.links import add_links
from book.search import write_index

# In characters. Code that is no longer, such as loss[k, d], stays on one line.
_SHORT_CODE = 20
_IN_THE_CONTENTS = ("h2", "h3", "statement", "function")


def finish(site: Path, names: Iterable[str]) -> list[str]:
    """Returns the faults that should fail the build."""
    pages = [Page(site, name) for name in sorted(names)]
    faults = add_links(pages)
    # The credits repeat the chapters' reading lists, and the front page their titles.
    write_index(site, [page for page in pages if page.name not in ("credits", "index")])
    for page in pages:
        _add_contents(page)
        # Sphinx calls the caption of a list of contents a heading, and leaves out the level that screen readers need.
        for caption in page.soup.find_all("p", role="heading"):
            caption["aria-level"] = "2"
        for code in page.article.find_all("code"):
            if len(code.get_text()) <= _SHORT_CODE:
                code["class"] = "literal held"
        page.save()
    write_fonts(site / "_static" / "fonts")
    return faults


def _add_contents(page: Page) -> None:
    entries = [entry for entry in page.entries if entry.kind in _IN_THE_CONTENTS]
    items = "".join(map(_item, entries)) or _initials(page)
    contents, opener = page.soup.find(id="page-contents"), page.soup.find(popovertarget="page-contents")
    if contents and opener and items:
        contents.append(fragment(f"<ul>{items}</ul>"))
    elif contents and opener:
        contents.decompose()
        opener.decompose()


def _item(entry: Entry) -> str:
    place = entry.place
    number = f"<b>{place.number if place.kind == 'Section' else place}</b> " if place else ""
    return f'<li class="{entry.kind}"><a href="#{entry.anchor}">{number}{entry.title}</a></li>'


def _initials(page: Page) -> str:
    """The contents of the glossary."""
    firsts: dict[str, str] = {}
    for entry in page.entries:
        if entry.kind == "term":
            firsts.setdefault(entry.title[0].upper(), entry.anchor)
    return "".join(f'<li class="initial"><a href="#{anchor}">{letter}</a></li>' for letter, anchor in firsts.items())

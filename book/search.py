"""The search index, by Pagefind, with one record for each entry of a page. static/search.js shows the results."""

import copy
import json
import re
import subprocess
import unicodedata
from html import escape, unescape
from pathlib import Path
from tempfile import TemporaryDirectory

from bs4 import Tag
from pagefind_bin import get_executable

from book.built_pages import Entry, Page, fragment, with_mathematics

_GREEK = re.compile("[Α-ω]")
_FILTER = '<meta data-pagefind-filter="name[content]" content="{}">'


def write_index(site: Path, pages: list[Page]) -> None:
    """Pagefind gets plain words. Beside its index goes each record's typeset text, for the results to show."""
    folder = site / "search"
    (folder / "entries").mkdir(parents=True, exist_ok=True)
    entries = [(page, entry) for page in pages for entry in page.entries if page.blocks[entry] or entry.place]
    with TemporaryDirectory() as records:
        for number, (page, entry) in enumerate(entries):
            title = with_mathematics(f"The symbol {entry.title}" if entry.kind == "symbol" else entry.label)
            blocks = {str(block["id"]): with_mathematics(_shown(block)) for block in page.blocks[entry]}
            Path(records, f"{number}.html").write_text(_record(entry, title, blocks), encoding="utf-8")
            shown = {
                "page": f"{page.name}.html",
                "anchor": entry.anchor,
                "title": title,
                "within": "" if entry is page.entries[0] else with_mathematics(page.entries[0].label),
                "blocks": blocks,
            }
            (folder / "entries" / f"{number}.json").write_text(json.dumps(shown, ensure_ascii=False), encoding="utf-8")
        subprocess.run([get_executable(), "--silent", "--site", records, "--output-path", folder], check=True)
    for unused in [*folder.glob("pagefind-*ui.*"), *folder.glob("pagefind-highlight.js")]:
        unused.unlink()


def _shown(block: Tag) -> str:
    """A result has one link, so its text has none."""
    block = copy.copy(block)
    for inner in block.find_all(["a", "p"]):
        inner.unwrap()
    if block.name == "tr":
        return " · ".join(filter(None, (cell.decode_contents().strip() for cell in block.find_all(["td", "th"]))))
    del block["id"]
    return block.decode_contents() if block.name == "p" else str(block)


def _record(entry: Entry, title: str, blocks: dict[str, str]) -> str:
    """A query that is an entry's very name, such as "Section 3.2", finds it by a filter and comes first."""
    names = [_plain(entry.title), *map(_plain, [str(entry.place), entry.place.number] if entry.place else [])]
    if entry.kind == "symbol":
        names = [_plain(with_mathematics(str(symbol))) for symbol in fragment(entry.title).find_all(class_="tex")]
        # A lone Greek letter has two names.
        names += [word for name in names if _GREEK.match(name) and name.count(" ") == 1 for word in name.split()]
    filters = "".join(_FILTER.format(escape(name.lower())) for name in names if name)
    text = "".join(f'<p id="{anchor}">{escape(_plain(block))}</p>' for anchor, block in blocks.items())
    return f'<html lang="en"><head>{filters}</head><body><h1>{escape(_plain(title))}</h1>{text}</body></html>'


def _plain(markup: str) -> str:
    """Each symbol of a formula becomes a word, and a Greek letter is also spelt out.

    Pagefind drops full stops, so 1.3 is written 1p3, to keep it from 13.
    """
    text = unescape(re.sub(r"<[^>]*>", "", re.sub(r"</m[a-z]+>", " ", markup)))
    text = re.sub(r"(?<=\d)\.(?=\d)", "p", re.sub(r"[{}()[\]|,=∣]", " ", unicodedata.normalize("NFKC", text)))
    return " ".join(_GREEK.sub(lambda letter: f" {letter[0]} {_spelt(letter[0])} ", text).split())


def _spelt(letter: str) -> str:
    return unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")

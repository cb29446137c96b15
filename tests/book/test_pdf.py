"""The printed book, read back and held against the notebooks and the sheets."""

import re
import unicodedata
from collections import Counter

import pytest
from pypdf import PdfReader
from pypdfium2 import PdfDocument

from bdt_course.text.book import Book
from bdt_course.text.wording import on_paper
from book.paths import ROOT, SHEETS
from book.printed.volume import FILE
from tests.book.published_text import running_text

BOOK = Book(ROOT)
MENTION = r"(?:Definition|Theorem|Lemma|Corollary|Proposition|Exercise|Problem|Section|Chapter) \d+(?:\.\d+)?"


def letters(text):
    """What survives being hyphenated, kerned and broken into lines."""
    return re.sub(r"[^a-z0-9]", "", unicodedata.normalize("NFKC", text).lower())


@pytest.fixture(scope="module")
def reader(site):
    assert (site / FILE).stat().st_size < 15e6
    return PdfReader(site / FILE)


@pytest.fixture(scope="module")
def layers(site):
    """pypdf takes twenty times as long over the text."""
    return [page.get_textpage() for page in PdfDocument(site / FILE)]


@pytest.fixture(scope="module")
def pages(layers):
    return [layer.get_text_range() for layer in layers]


def plain_runs(markdown):
    """Stretches of eight words or more, with no formula or markup in them."""
    prose = re.sub(r"\$\$.*?\$\$|\$.*?\$|`.*?`|<.*?>|^#[^\n]*", "|", markdown, flags=re.DOTALL | re.MULTILINE)
    return [letters(run) for run in re.findall(r"(?:[A-Za-z]+,? ){7,}[A-Za-z]+", prose)]


def test_the_text_is_all_there_and_no_answer_is(site, pages):
    text = letters(running_text(site / FILE))
    cells = [cell.source for each in BOOK.notebooks.values() for cell in each.cells if cell.cell_type == "markdown"]
    sheets = [path.read_text(encoding="utf-8") for path in SHEETS.glob("*.md")]
    runs = {run for source in cells + sheets for run in plain_runs(on_paper(source))}
    assert len(runs) > 3000
    assert [run for run in runs if run not in text] == []
    for words in ("my_numbers", "the next cell", "bdt.practice", "YOUR ANSWER HERE", "login", "check("):
        assert not [page for page in pages if words in page]
    for chapter in map(BOOK.solutions, BOOK.notebooks):
        secrets = [*chapter.ideas.values(), *(each.model_answer for each in chapter.written_questions.values())]
        for secret in filter(None, map(plain_runs, secrets)):
            assert not all(run in text for run in secret), secret


def links(reader, layers):
    """The words under each link inside the book, and the page that it leads to."""
    numbers = {page.indirect_reference.idnum: number for number, page in enumerate(reader.pages)}
    named = reader.named_destinations
    for page, layer in zip(reader.pages, layers, strict=True):
        for link in (each.get_object() for each in page.get("/Annots", ())):
            if "/Dest" in link:
                left, bottom, right, top = map(float, link["/Rect"])
                target = named[link["/Dest"]].page if isinstance(link["/Dest"], str) else link["/Dest"][0]
                words = layer.get_text_bounded(left + 0.5, bottom + 2, right - 0.5, top - 2)
                yield " ".join(words.split()), numbers[target.idnum]


def test_mentions_are_links_to_the_page_of_what_they_name(reader, layers, pages):
    named = [(words, target) for words, target in links(reader, layers) if re.fullmatch(MENTION, words)]
    for words, target in named:
        opening = words.removeprefix("Section ").replace("Chapter", "CHAPTER")
        assert re.search(rf"^{re.escape(opening)}(?!\d)", pages[target], re.MULTILINE), words
    cells = [cell.source for each in BOOK.notebooks.values() for cell in each.cells if cell.cell_type == "markdown"]
    text = "\n".join(cell.partition("## Further reading")[0] for cell in cells)
    mentioned = Counter(re.findall(rf"(?<!\*\*)(?<!# ){MENTION}", text))
    assert len(mentioned) > 80
    assert mentioned - Counter(words for words, _ in named) == Counter()


def test_nothing_runs_into_a_margin(layers):
    # The narrower margin is 61 points, and punctuation hangs a little way into it.
    for number, layer in enumerate(layers, 1):
        assert not (layer.get_text_bounded(right=56) + layer.get_text_bounded(left=540 - 56)).strip(), number


def test_bookmarks_and_the_contents_agree_with_the_pages(reader, pages):
    chapters = [each for each in reader.outline if not isinstance(each, list)]
    assert len(chapters) == len(BOOK.notebooks) + 7
    contents, labels = letters("".join(pages[2:7])), reader.page_labels
    for bookmark in chapters[1:]:
        number = reader.get_destination_page_number(bookmark)
        assert letters(bookmark.title) in letters(pages[number])
        assert letters(bookmark.title + labels[number]) in contents

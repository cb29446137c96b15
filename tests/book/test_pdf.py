"""The printed book, read back with pypdf and held against the notebooks and the sheets."""

import re
import unicodedata

import pytest
from pypdf import PdfReader

from bdt_course.text.book import Book
from book.paths import ROOT, SHEETS
from book.printed.volume import FILE

BOOK = Book(ROOT)
MENTION = r"(?:Definition|Theorem|Lemma|Corollary|Proposition|Exercise|Problem)\s\d+\.\d+"


def letters(text):
    """What survives being hyphenated, kerned and broken into lines."""
    return re.sub(r"[^a-z0-9]", "", unicodedata.normalize("NFKC", text).lower())


@pytest.fixture(scope="module")
def reader(site):
    assert (site / FILE).stat().st_size < 15e6
    return PdfReader(site / FILE)


@pytest.fixture(scope="module")
def pages(reader):
    return [page.extract_text() for page in reader.pages]


def plain_runs(markdown):
    """Stretches of eight words or more, with no formula or markup in them."""
    prose = re.sub(r"\$\$.*?\$\$|\$.*?\$|`.*?`|<.*?>|^#[^\n]*", "|", markdown, flags=re.DOTALL | re.MULTILINE)
    return [letters(run) for run in re.findall(r"(?:[A-Za-z]+,? ){7,}[A-Za-z]+", prose)]


def test_the_text_is_all_there_and_no_answer_is(pages):
    # Without each page's running head, which would interrupt a sentence.
    text = letters("".join(page.partition("\n")[2] for page in pages))
    cells = [cell.source for each in BOOK.notebooks.values() for cell in each.cells if cell.cell_type == "markdown"]
    sheets = [path.read_text(encoding="utf-8") for path in SHEETS.glob("*.md")]
    runs = {run for source in cells + sheets for run in plain_runs(source)}
    assert len(runs) > 3000
    of_the_notebook = "cell|login|onyourown|numbers|workedout|threesignificant"
    assert [run for run in runs if run not in text and not re.search(of_the_notebook, run)] == []
    for words in ("my_numbers", "the next cell", "bdt.practice", "YOUR ANSWER HERE", "your login", "check("):
        assert not [page for page in pages if words in page]
    for chapter in map(BOOK.solutions, BOOK.notebooks):
        secrets = [*chapter.ideas.values(), *(each.model_answer for each in chapter.written_questions.values())]
        for secret in filter(None, map(plain_runs, secrets)):
            assert not all(run in text for run in secret), secret


def test_links_lead_to_the_page_of_what_they_name(reader, pages):
    numbers = {page.indirect_reference.idnum: number for number, page in enumerate(reader.pages)}
    targets = set()
    for page in reader.pages:
        for link in (each.get_object() for each in page.get("/Annots", ())):
            if "/Dest" in link:
                targets.add(numbers[link["/Dest"].get_object()[0].idnum])
    sources = [cell.source for each in BOOK.notebooks.values() for cell in each.cells]
    mentioned = {name for source in sources for name in re.findall(rf"(?<!\*\*)(?<!# ){MENTION}", source)}
    assert len(mentioned) > 60
    for name in mentioned:
        opens = re.compile(rf"^{re.escape(name)}(?!\d)", re.MULTILINE)
        assert any(opens.search(pages[number]) for number in targets), name


def test_bookmarks_and_the_contents_agree_with_the_pages(reader, pages):
    chapters = [each for each in reader.outline if not isinstance(each, list)]
    assert len(chapters) == len(BOOK.notebooks) + 7
    contents, labels = letters("".join(pages[2:7])), reader.page_labels
    for bookmark in chapters[1:]:
        number = reader.get_destination_page_number(bookmark)
        assert letters(bookmark.title) in letters(pages[number])
        assert letters(bookmark.title + labels[number]) in contents

"""The chapters between their front and back matter."""

import re
from collections.abc import Container, Iterator
from pathlib import Path

from bdt_course import __version__
from bdt_course.text.passages import markdown_passages
from bdt_course.text.places import Place
from bdt_course.typesetting.literals import call, content, string
from bdt_course.typesetting.markdown import markup, phrase
from bdt_course.typesetting.passages import passage_markup
from bdt_course.typesetting.pdf import pdf
from book.chapters import BuiltChapter
from book.fonts import FACES, packaged
from book.paths import BOOK
from book.printed.chapters import PrintedChapter

FILE = "bayesian-decision-theory.pdf"
_HERE = Path(__file__).parent
_ENTRY = re.compile(r"^(\S.*)\n((?:  .*\n)+)", re.MULTILINE)
# The site's own tools and type, and the lists that it gathers from the chapters.
_OF_THE_SITE = re.compile(r"This site is built.*| and further reading", re.DOTALL)
_COLOPHON = (
    "This edition is set by Typst, in Adobe's Source Serif, Source Sans and Source Code Pro and the STIX Fonts "
    "Project's STIX Two Math, all under the SIL Open Font License."
)


def write_pdf(site: Path, built: list[BuiltChapter]) -> None:
    chapters = [PrintedChapter(each) for each in built]
    text = "".join(_parts(chapters, {place for chapter in chapters for place in chapter.places}))
    pictures = {name: path for chapter in chapters for name, path in chapter.pictures.items()}
    fonts = {Path(packaged(package, file)).parent for package, file, _ in FACES.values() if package != "matplotlib"}
    (site / FILE).write_bytes(pdf(_HERE / "book.typ", text, pictures, sorted(fonts)))


def _parts(chapters: list[PrintedChapter], linked: Container[Place]) -> Iterator[str]:
    yield f"#show: book.with({string(__version__)})\n"
    yield from _page((_HERE / "preface.md").read_text(encoding="utf-8"), linked)
    yield "#show: main-matter\n"
    for chapter in chapters:
        yield from chapter.text(linked)
    for title in ("Hint", "Solution"):
        yield call("chapter", "none", phrase(f"{title}s for the problems"))
        yield from (part for chapter in chapters if chapter.problems for part in chapter.folded(title, linked))
    yield from _page(_read("notation"), linked)
    yield call("chapter", "none", phrase("Glossary"))
    entries = sorted(_ENTRY.findall(_read("glossary")), key=lambda entry: entry[0].casefold())
    yield call("glossary", *(f"({phrase(term)}, {content(markup(text.strip(), linked))})" for term, text in entries))
    yield from _page(_OF_THE_SITE.sub("", _read("credits")) + _COLOPHON, linked)


def _read(page: str) -> str:
    return (BOOK / "pages" / f"{page}.md").read_text(encoding="utf-8")


def _page(markdown: str, linked: Container[Place]) -> Iterator[str]:
    for passage in markdown_passages(markdown):
        if passage.role != "heading":
            yield passage_markup(passage, linked)
        elif passage.level == 1:
            yield call("chapter", "none", phrase(passage.title))
        else:
            yield call("section", "none", phrase(passage.title))

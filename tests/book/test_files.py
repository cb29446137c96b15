"""The site's files: links, alt text, frames and sheets."""

import doctest
import re
from functools import cache
from urllib.parse import unquote, urlsplit

import pytest
from bs4 import BeautifulSoup
from fontTools.ttLib import TTFont

import bdt_course
from book.paths import SHEETS
from tests.chapter_tools import CHAPTERS, chapter

every_chapter = pytest.mark.parametrize("chapter_id", CHAPTERS)


@cache
def parsed(path):
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")


@cache
def by_id(path):
    return {element["id"]: element for element in parsed(path).select("[id]")}


def test_no_link_is_broken_and_nothing_is_loaded_from_elsewhere(site):
    for path in site.rglob("*.html"):
        for element in parsed(path).select("[href], [src]"):
            link = urlsplit(element.get("href") or element.get("src"))
            if link.scheme or link.netloc:
                assert element.name == "a" or link.scheme == "data", (path, element)
                continue
            target = (path.parent / unquote(link.path)).resolve() if link.path else path
            assert target.is_file() and target.is_relative_to(site), (path, element)
            assert not link.fragment or unquote(link.fragment) in by_id(target), (path, element)


@every_chapter
def test_a_chapter_has_its_exercises_its_alt_text_and_every_frame(site, chapter_id):
    page = parsed(site / "chapters" / f"{chapter_id}.html")
    exercises = len(chapter(chapter_id).exercises) + len(chapter(chapter_id).written_questions)
    assert len(page.select("section[id^=exercise-] > h3 + .exercise-size")) == exercises
    assert len(page.select("section[id^=exercise-] > .answer")) == exercises
    assert not page.select(".bdt-card")
    assert all(len(picture["aria-label"]) > 60 for picture in page.select(".picture"))
    for explorer in page.select(".explorer"):
        settings = 1
        for control in explorer.select("input, select"):
            settings *= len(control.select("option")) or int(control["max"]) + 1
        assert len(list((site / "chapters" / explorer["data-frames"]).iterdir())) == settings


@every_chapter
def test_a_sheet_follows_its_chapter_with_hints_and_solutions_folded(site, chapter_id):
    before, sheet = (parsed(site / folder / f"{chapter_id}.html") for folder in ("chapters", "problems"))
    address = f"../problems/{chapter_id}.html"
    assert before.select_one("a.next-page")["href"] == before.select("article p a")[-1]["href"] == address
    assert sheet.select_one("article p a")["href"].startswith(f"../chapters/{chapter_id}.html")
    problems = sheet.select("section[id^=problem-]")
    assert len(problems) == (SHEETS / f"{chapter_id}.md").read_text(encoding="utf-8").count("\n## Problem ")
    for problem in problems:
        assert [fold.summary.get_text() for fold in problem.select("details:not([open])")] == ["Hint", "Solution"]


def test_each_example_of_the_reference_runs_as_it_is_shown(site):
    runner = doctest.DocTestRunner()
    for path in [site / "library.html", *(site / "library").glob("*.html")]:
        for entry in parsed(path).select("dd, #using-it"):
            shown = "\n".join(example.get_text() for example in entry.select(":scope > div > .highlight > pre"))
            runner.run(doctest.DocTestParser().get_doctest(shown, {}, path.name, None, 0))
    assert runner.tries > 100 and runner.failures == 0


def test_the_reference_covers_the_library(site):
    pages = [parsed(path) for path in (site / "library").glob("*.html")]
    documented = {name.get_text() for page in pages for name in page.select(".sig-name")}
    assert set(dir(bdt_course)) <= documented


@pytest.mark.parametrize("name", ["glossary", "notation"])
def test_the_glossary_and_the_notation_draw_on_every_chapter(site, name):
    links = {link["href"].partition("#")[0] for link in parsed(site / f"{name}.html").select("article a")}
    assert {f"chapters/{chapter_id}.html" for chapter_id in CHAPTERS} <= links


def landing(path, link):
    address = urlsplit(link["href"])
    return by_id((path.parent / address.path).resolve())[address.fragment]


@pytest.mark.parametrize("name", ["glossary", "notation"])
def test_the_glossary_and_the_notation_land_on_the_paragraph(site, name):
    path = site / f"{name}.html"
    links = parsed(path).select("dd a.mention, td a.mention")
    # A definition may also speak of a chapter as a whole.
    links = [link for link in links if not link.get_text().startswith("Chapter")]
    assert len(links) > 90
    assert [link.parent.get_text() for link in links if landing(path, link).name == "section"] == []


def test_every_definition_is_in_the_glossary(site):
    linked = {link["href"].partition("#")[2] for link in parsed(site / "glossary.html").select("dd a")}
    pages = [parsed(site / "chapters" / f"{chapter_id}.html") for chapter_id in CHAPTERS]
    definitions = {box["id"] for page in pages for box in page.select("[data-kind=definition]")}
    assert len(definitions) > 25 and definitions - linked == set()


@every_chapter
@pytest.mark.parametrize("folder", ["chapters", "problems"])
def test_every_mention_of_ours_is_a_link_to_what_bears_its_number(site, folder, chapter_id):
    path = site / folder / f"{chapter_id}.html"
    mention = re.compile(
        r"(Chapter|Section|Theorem|Lemma|Corollary|Proposition|Definition|Exercise|Problem)\s(\d[\d.]*\d|\d)"
    )
    texts = [text for text in parsed(path).article.find_all(string=mention) if text.find_parent(["p", "td"])]
    assert texts
    for text in texts:
        if text.find_parent(id="further-reading"):
            assert text.parent.name != "a"
        elif text.parent.name == "a":
            kind, number = mention.fullmatch(text).groups()
            label = landing(path, text.parent).select_one(".number, .label").get_text()
            assert re.match(rf"({kind} )?{re.escape(number)}\b", label), (text, label)
        else:
            assert "label" in text.parent.get("class", ()) or text.find_parent(["a", "code"]), text


@every_chapter
def test_a_pages_contents_list_its_statements(site, chapter_id):
    page = parsed(site / "chapters" / f"{chapter_id}.html")
    stated = [box.strong.get_text().split()[:2] for box in page.select(".alert-info")]
    listed = [link.get_text().split()[:2] for link in page.select("#page-contents .statement a")]
    assert stated and [[kind, number.rstrip(".")] for kind, number in stated] == listed


def test_the_font_has_every_symbol_of_every_formula(site):
    font = TTFont(site / "_static" / "fonts" / "mathematics.woff2")
    symbols = {symbol for path in site.glob("[cp]*/*.html") for math in parsed(path)("math") for symbol in math.text}
    # The last only chooses between two forms of a letter.
    assert "MATH" in font and symbols - set(map(chr, font.getBestCmap())) <= {"\ufe00"}

"""The site as a reader meets it, in Chromium."""

import pytest

from book.paths import BOOK
from tests.book.explorer_tools import move_each_control
from tests.book.page_tools import DESKTOP, PHONE, RAW_MARKUP, serious_faults
from tests.chapter_tools import CHAPTERS

FIRST_LOAD_BYTES = 1_500_000
PAGES = [
    *(path.stem for path in sorted((BOOK / "pages").glob("*.md"))),
    *(f"chapters/{chapter_id}" for chapter_id in CHAPTERS),
    *(f"problems/{chapter_id}" for chapter_id in CHAPTERS),
    "search",
    "library/bayes",
    "library/sequential",
]

PROSE = """() => {
    const copy = document.querySelector("article").cloneNode(true);
    copy.querySelectorAll("pre, code, math, .sig").forEach((element) => element.remove());
    return copy.textContent;
}"""
TWO_FRAMES = "() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"
# What scrolls with no cue, formulas that have shrunk, and punctuation that is not on its formula's line.
BADLY_SET = """() => {
    const all = (selector) => [...document.querySelectorAll(`article ${selector}`)];
    const size = (element) => parseFloat(getComputedStyle(element).fontSize);
    const isStranded = (formula) => {
        const range = new Range(), last = [...formula.querySelectorAll("math")].at(-1);
        const text = last.nextSibling ?? formula.nextSibling;
        if (!/^[.,;:)]/.test(text?.data ?? "")) return false;
        range.setStart(text, 0);
        range.setEnd(text, 1);
        return range.getBoundingClientRect().left < last.getBoundingClientRect().right - 2;
    };
    return [
        ...all(":is(.displayed > .formula, .table-wrapper)").filter((box) =>
            box.scrollWidth > box.clientWidth + 1 && !(box.dataset.more?.includes("right") && box.tabIndex === 0)),
        ...all("math").filter((math) => size(math) < size(math.closest(".formula").parentNode)),
        ...all(":not(.displayed) > .formula").filter(isStranded),
    ].map((element) => element.textContent);
}"""


@pytest.mark.parametrize("name", PAGES)
def test_page(visit, name):
    """One test for all of a page's checks, because loading it again for each would take minutes."""
    dark_phone = PAGES.index(name) % 2 == 1
    seen = visit(f"{name}.html", color_scheme="dark" if dark_phone else "light")
    page = seen.page

    sizes = {r.url: int(r.headers["content-length"]) for r in seen.responses}
    assert sum(sizes.values()) < FIRST_LOAD_BYTES
    assert not [url for url in sizes if "/figures/" in url]

    assert RAW_MARKUP.findall(page.evaluate(PROSE)) == []

    if name.startswith("chapters/"):
        assert page.locator(".explorer").count() >= 2
    move_each_control(page)

    page.evaluate("() => document.querySelectorAll('details').forEach((answer) => { answer.open = true })")
    page.set_viewport_size(PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    page.evaluate(TWO_FRAMES)
    assert page.evaluate(BADLY_SET) == []
    if not dark_phone:
        page.set_viewport_size(DESKTOP)
    page.evaluate(TWO_FRAMES)
    assert serious_faults(page) == []
    assert seen.problems == []

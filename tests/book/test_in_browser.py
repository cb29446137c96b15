"""The site as a reader meets it, in Chromium."""

import re
from dataclasses import dataclass, field
from importlib.resources import files

import pytest

from book.paths import BOOK
from tests.book.explorer_tools import move_each_control
from tests.chapter_tools import CHAPTERS

DESKTOP, PHONE = {"width": 1400, "height": 900}, {"width": 360, "height": 740}
FIRST_LOAD_BYTES = 1_500_000
PAGES = [
    *(path.stem for path in sorted((BOOK / "pages").glob("*.md"))),
    *(f"chapters/{chapter_id}" for chapter_id in CHAPTERS),
    *(f"problems/{chapter_id}" for chapter_id in CHAPTERS),
    "library/bayes",
    "library/sequential",
]

# The insides of formulas are most of a chapter's elements, and no rule applies to them.
AXE = """async () => {
    document.querySelectorAll("math").forEach((math) => math.replaceChildren(math.textContent));
    const results = await axe.run(document, {resultTypes: ["violations"]});
    return results.violations.filter((rule) => ["serious", "critical"].includes(rule.impact))
        .map((rule) => `${rule.id}: ${rule.nodes[0].html} ${rule.nodes[0].failureSummary}`);
}"""
PROSE = """() => {
    const copy = document.querySelector("article").cloneNode(true);
    copy.querySelectorAll("pre, code, math, .sig").forEach((element) => element.remove());
    return copy.textContent;
}"""
TWO_FRAMES = "() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"
RAW_MARKUP = re.compile(r".{0,30}(?:\$|\\[A-Za-z(\[]|\*\*|`|</?[a-z]+[ >]|\]\(|\|:?--|^#+ \w|YOUR ANSWER).{0,30}", re.M)


@dataclass
class Visit:
    page: object
    problems: list = field(default_factory=list)
    responses: list = field(default_factory=list)


@pytest.fixture
def visit(browser, address):
    """Opens a page with an empty cache. A request for anything outside the site is stopped, and is a problem."""
    contexts = []

    def open_page(name, **options):
        contexts.append(browser.new_context(viewport=DESKTOP, reduced_motion="reduce", **options))
        page = contexts[-1].new_page()
        seen = Visit(page)

        def refuse(route):
            seen.problems.append(f"asked for {route.request.url}")
            route.abort()

        page.route(re.compile(f"^(?!{re.escape(address)})"), refuse)
        page.on("console", lambda message: message.type in ("error", "warning") and seen.problems.append(message.text))
        page.on("pageerror", lambda error: seen.problems.append(str(error)))
        page.on("response", lambda response: seen.responses.append(response))
        page.goto(address + name)
        page.evaluate("async () => { await document.fonts.ready }")
        return seen

    yield open_page
    for context in contexts:
        context.close()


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
    if not dark_phone:
        page.set_viewport_size(DESKTOP)
    page.evaluate(TWO_FRAMES)
    page.evaluate(files("axe_playwright_python").joinpath("axe.min.js").read_text(encoding="utf-8"))
    assert page.evaluate(AXE) == []
    assert seen.problems == []

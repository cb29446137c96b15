"""The site as a reader meets it, in Chromium."""

import io
import re
from dataclasses import dataclass, field
from importlib.resources import files

import pytest
from PIL import Image

from bdt_course.figures.bayes_risk import prior_to_posterior
from book.paths import BOOK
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


def move_each_control(page):
    """From the keyboard, until the picture changes. Some settings may rightly look the same as others."""
    for explorer in page.locator(".explorer").all():
        image = explorer.locator("img")
        for control in explorer.locator("input, select").all():
            before = page.request.get(image.evaluate("image => image.src")).body()
            start = control.input_value()
            for key in ("Home", "End", "ArrowUp" if control.get_attribute("type") is None else "ArrowLeft"):
                control.press(key)
                if shown_frame(page, explorer) != before:
                    break
            else:
                pytest.fail(f"{control.evaluate('c => c.parentNode.firstChild.textContent')} changes nothing")
            control.evaluate("(c, start) => { c.value = start; c.dispatchEvent(new Event('input')) }", start)
            assert shown_frame(page, explorer) == before


def shown_frame(page, explorer):
    """The picture's bytes, once it has caught up with the controls."""
    source = page.wait_for_function(
        """explorer => {
            const setting = [...explorer.querySelectorAll("input, select")].map((c) => c.value).join("-");
            const image = explorer.querySelector("img");
            return image.src.endsWith(`/${setting}.webp`) && image.complete && image.naturalWidth && image.src;
        }""",
        arg=explorer.element_handle(),
        timeout=10_000,
    )
    return page.request.get(source.json_value()).body()


@pytest.mark.parametrize("name", PAGES)
def test_page(visit, name):
    """One test for all of a page's checks, because loading it again for each would take minutes."""
    dark_phone = PAGES.index(name) % 2 == 1
    seen = visit(f"{name}.html", color_scheme="dark" if dark_phone else "light")
    page = seen.page

    # Every picture counts, as though the reader had scrolled to the end.
    page.evaluate("() => Promise.all([...document.images].map((i) => { i.loading = 'eager'; return i.decode() }))")
    sizes = {r.url: int(r.headers["content-length"]) for r in seen.responses}
    assert sum(sizes.values()) < FIRST_LOAD_BYTES
    assert sum("/figures/" in url for url in sizes) == page.locator(".picture img").count()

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


def test_a_frame_is_the_notebooks_picture_for_the_value_shown(visit):
    page = visit("chapters/01_bayes_risk.html").page
    explorer = page.locator(".explorer").first
    slider = page.get_by_role("slider", name="prior p(sick)")
    for key in ("Home", "ArrowRight", "ArrowRight", "ArrowRight"):
        slider.press(key)
    assert explorer.locator(".value").inner_text() == slider.get_attribute("aria-valuetext") == "0.01"
    frame = Image.open(io.BytesIO(shown_frame(page, explorer))).convert("RGB")
    assert frame.tobytes() == prior_to_posterior().stage.frame(prior=0.01).tobytes()
    assert explorer.locator("img").get_attribute("alt").endswith("dense: 0.168.")


def test_a_frame_that_fails_to_load_is_reported_and_tried_again(visit):
    page = visit("index.html").page
    page.route("**/*.webp", lambda route: route.abort(), times=1)
    menu = page.locator(".explorer select").first
    menu.select_option(index=1)
    page.get_by_text("did not load").wait_for()
    menu.select_option(index=2)
    shown_frame(page, page.locator(".explorer"))
    assert page.locator(".trouble").inner_text() == ""

"""The site's pictures and explorers, measured as Chromium draws them."""

import io

import nbformat
import numpy as np
import pytest
from PIL import Image, ImageFilter
from playwright.sync_api import expect

from bdt_course.figures.explorer import Explorer
from bdt_course.figures.picture import Picture
from book.chapters import CACHE
from tests.book.explorer_tools import shown_frame
from tests.book.page_tools import DESKTOP, PHONE
from tests.chapter_tools import CHAPTERS, run_text

FIRST_CHAPTER = "chapters/01_bayes_risk.html"

# Every label on view, in each picture and at each corner of each explorer's controls.
LABELS = """async () => {
    const labels = (picture) => {
        const drawing = [...picture.children].find((each) => each.checkVisibility());
        const page = drawing.getBoundingClientRect(), scale = drawing.getScreenCTM().a;
        return {name: picture.ariaLabel.slice(0, 50), layout: drawing.classList[0], page: [page.width, page.height],
            labels: [...drawing.querySelectorAll("text")].map((text) => {
                const box = text.getBoundingClientRect(), size = scale * parseFloat(getComputedStyle(text).fontSize);
                // A line's box has room for accents, which the letters do not fill.
                const [x, y] = text.hasAttribute("transform") ? [0.14 * size, 0] : [0, 0.14 * size];
                const [left, top] = [box.x - page.x, box.y - page.y];
                const inked = [left + x, top + y, left + box.width - x, top + box.height - y];
                return {text: text.textContent, size, box: inked};
            })};
    };
    const seen = [...document.querySelectorAll(".picture")].map(labels);
    for (const explorer of document.querySelectorAll(".explorer")) {
        const controls = [...explorer.querySelectorAll("input, select")];
        for (let corner = 0; corner < 2 ** controls.length; corner++) {
            controls.forEach((each, place) => { each.value = corner >> place & 1 ? each.max ?? each.length - 1 : 0 });
            controls[0].dispatchEvent(new Event("input"));
            while (explorer.classList.contains("loading")) await new Promise((done) => setTimeout(done));
            seen.push(labels(explorer.querySelector(".picture")));
        }
    }
    return seen;
}"""
UNTHEMED = """() => ["fill", "stroke"].flatMap((paint) => {
    const light = (part) => Object.assign(new Option().style, {color: part.getAttribute(paint)}).color;
    const parts = [...document.querySelectorAll(`.picture [${paint}^="#"]`)];
    return parts.filter((part) => getComputedStyle(part)[paint] === light(part)).map(light);
})"""
ON_WHOLE_PIXELS = "position: fixed; inset: 0 auto auto 0; z-index: 99; width: var(--drawn-width); background: white"
SIGN = "picture => ['content', 'visibility'].map((name) => getComputedStyle(picture, '::after')[name])"
SIZES = "all => all.map((each) => [each.getBoundingClientRect().width, parseFloat(getComputedStyle(each).fontSize)])"


def faults(drawing):
    width, height = drawing["page"]
    for place, label in enumerate(drawing["labels"]):
        left, top, right, bottom = label["box"]
        if label["size"] < 11:
            yield f"{label['text']} is {label['size']:.1f} pixels"
        if min(left, top, width - right, height - bottom) < -0.5:
            yield f"{label['text']} is clipped"
        for other in drawing["labels"][:place]:
            a, b, c, d = other["box"]
            if min(right, c) > max(left, a) and min(bottom, d) > max(top, b):
                yield f"{label['text']} overlaps {other['text']}"


@pytest.mark.parametrize("chapter_id", CHAPTERS)
def test_figures_can_be_read_on_a_phone_and_a_desktop_in_the_dark(visit, chapter_id):
    page = visit(f"chapters/{chapter_id}.html", color_scheme="dark").page
    for viewport, layout in ((DESKTOP, "wide"), (PHONE, "narrow")):
        page.set_viewport_size(viewport)
        assert page.evaluate("""async () => (await document.fonts.load("1em 'Figure Sans'")).length""") == 1
        drawings = page.evaluate(LABELS)
        assert len(drawings) >= 8 and {drawing["layout"] for drawing in drawings} == {layout}
        assert all(len(drawing["labels"]) >= 3 for drawing in drawings)
        assert sorted({f"{each['name']} ({layout}): {fault}" for each in drawings for fault in faults(each)}) == []
    for width, size in page.eval_on_selector_all(".explorer :is(label, input, .words)", SIZES):
        assert width >= 290 and size >= 11
    assert set(page.evaluate(UNTHEMED)) == set()


def drawn(figure, values):
    """By matplotlib, at twice the size. A notebook's frame is coarser, and rounds each edge to a whole pixel."""
    if isinstance(figure, Picture):
        return figure.png()
    return Picture(lambda page: figure.build(page)(**figure.initial | values), figure.alt, figure.size).png()


def differing_share(screenshot, png):
    """Of the inked pixels. Both are blurred, since the two place text and thin lines a pixel apart."""
    first, second = (Image.open(io.BytesIO(each)).convert("RGB") for each in (screenshot, png))
    pair = first, second.resize(first.size, Image.Resampling.BOX)
    first, second = (np.asarray(each.filter(ImageFilter.GaussianBlur(2.5)), float) for each in pair)
    return (np.abs(first - second).max(axis=2) > 40).sum() / (second.min(axis=2) < 235).sum()


# This chapter has all that the renderer draws: paths, hatches, markers, text and images.
@pytest.mark.parametrize("chapter_id", ["08_reject_option"])
def test_the_page_and_the_files_for_paper_show_the_notebooks_pictures(visit, address, chapter_id):
    figures = [value for value in run_text(chapter_id)[1] if isinstance(value, Picture | Explorer)]
    page = visit(f"chapters/{chapter_id}.html").page
    for figure, picture in zip(figures, page.locator(".picture").all(), strict=True):
        values = {}
        if isinstance(figure, Explorer):
            explorer = picture.locator("..")
            for control in explorer.locator("input, select").all():
                control.press("End")
            shown_frame(page, explorer)
            values = {name: control.values[-1] for name, control in figure.controls.items()}
        picture.locator(".wide").evaluate("(drawing, style) => { drawing.style = style }", ON_WHOLE_PIXELS)
        shot = picture.locator(".wide").screenshot()
        assert differing_share(shot, drawn(figure, values)) < 0.01, figure.alt

    (executed,) = CACHE.glob(f"{chapter_id}-*/executed.ipynb")
    outputs = [output for cell in nbformat.read(executed, 4).cells for output in cell.get("outputs", ())]
    files = [output.metadata.figure.file for output in outputs if "figure" in output.get("metadata", ())]
    for figure, file in zip(figures, files, strict=True):
        page.goto(address + file)
        assert page.locator("text").count() == 0
        assert differing_share(page.locator("svg").screenshot(), drawn(figure, {})) < 0.01, file


def test_a_phone_shows_the_readouts_as_text_even_from_a_disk(browser, site):
    page = browser.new_page(viewport=PHONE)
    page.goto((site / FIRST_CHAPTER).as_uri())
    explorer = page.locator(".explorer").first
    slider = page.get_by_role("slider", name="prior p(sick)")
    for key in ("Home", "ArrowRight", "ArrowRight", "ArrowRight"):
        slider.press(key)
    assert explorer.locator(".value").inner_text() == slider.get_attribute("aria-valuetext") == "0.01"
    # By Bayes' rule, with likelihoods of 0.5 and 0.025.
    expect(explorer.locator(".words")).to_contain_text("dense: 0.168")
    expect(explorer.get_by_role("img", name="dense: 0.168.").locator(".narrow").get_by_text("0.168")).to_be_visible()

    page.emulate_media(media="print")
    expect(explorer.locator(".wide").get_by_text("0.168")).to_be_visible()
    expect(explorer.locator(".value")).to_be_visible()
    page.close()


def test_a_frame_that_is_slow_or_lost_says_so_and_is_tried_again(visit):
    page = visit(FIRST_CHAPTER).page
    explorer, held = page.locator(".explorer").first, []
    slider, drawing = explorer.locator("input"), explorer.locator(".wide")
    page.route("**/figures/**", lambda route: held.append(route), times=1)
    slider.press("Home")
    expect(drawing).to_have_css("opacity", "0.3")
    assert explorer.locator(".picture").evaluate(SIGN) == ['"Loading…"', "visible"]

    held[0].abort()
    expect(explorer.get_by_text("did not load")).to_be_visible()
    expect(drawing).to_have_css("opacity", "0.3")

    slider.press("End")
    shown_frame(page, explorer)
    expect(drawing).to_have_css("opacity", "1")
    assert explorer.locator(".trouble").inner_text() == ""

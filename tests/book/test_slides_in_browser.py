"""The decks as a lecturer and a hall meet them, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from tests.book.explorer_tools import move_each_control, shown_frame
from tests.book.page_tools import RAW_MARKUP, serious_faults
from tests.chapter_tools import CHAPTERS, ROOT

SCREEN = {"width": 1280, "height": 720}
LEAST_TEXT, LEAST_LABEL = 24, 17

# Each slide's faults, with all its steps out. Scripts in formulas and labels are rightly smaller than their line.
FAULTS = """async ([leastText, leastLabel]) => {
    const faults = [];
    await Promise.all([...document.fonts].map((font) => font.load()));
    for (const slide of document.querySelectorAll(".slide")) {
        document.querySelector(".current").classList.remove("current");
        slide.classList.add("current");
        const report = (fault, element) => faults.push(`${slide.id}: ${fault}: ${element.textContent.slice(0, 50)}`);
        const content = slide.querySelector(".content");
        const room = content.getBoundingClientRect();
        for (const element of content.querySelectorAll("p, li, table, pre, math, .statement, label, .picture")) {
            const box = element.getBoundingClientRect();
            const over = Math.max(box.bottom - room.bottom, box.right - room.right, room.left - box.left);
            if (over > 1 && box.width > 1) report(`${Math.ceil(over)} px outside`, element);
        }
        for (const element of slide.querySelectorAll(".slide:not(.explorer-slide) h2, pre, .statement, label")) {
            if (element.scrollWidth > element.clientWidth + 1) report("too wide", element);
        }
        const texts = document.createTreeWalker(slide, NodeFilter.SHOW_TEXT);
        while (texts.nextNode()) {
            const parent = texts.currentNode.parentElement;
            const element = parent.closest("math, text") ?? parent;
            if (!texts.currentNode.data.trim() || !element.getClientRects().length) continue;
            const matrix = element.getScreenCTM?.();
            const size = parseFloat(getComputedStyle(element).fontSize) * (matrix ? Math.hypot(matrix.a, matrix.b) : 1);
            if (size < (matrix ? leastLabel : leastText)) report(`${size.toFixed(1)} px high`, element);
        }
    }
    return faults;
}"""

WORDS = """() => {
    const copy = document.querySelector("main").cloneNode(true);
    copy.querySelectorAll("pre, code, math, svg").forEach((element) => element.remove());
    return copy.textContent;
}"""
ALL_IN_A_COLUMN = "document.body.classList.remove('presenting', 'resting')"


@pytest.fixture
def present(visit):
    def open_deck(address="01_bayes_risk.html", **options):
        return visit(f"slides/{address}", **{"viewport": SCREEN, **options}).page

    return open_deck


def number(page):
    """Of the slide in view, which the address must have too."""
    shown = page.locator(".slide:visible .number").inner_text()
    assert page.evaluate("location.hash") == f"#{shown}"
    return int(shown)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
    return number(page)


def go_to_first(page, selector):
    return press(page, *page.locator(selector).first.get_attribute("id"), "Enter")


@pytest.mark.parametrize("chapter_id", CHAPTERS)
def test_every_slide_reads_from_the_back_of_a_hall(visit, chapter_id):
    seen = visit(f"slides/{chapter_id}.html", viewport=SCREEN)
    page = seen.page
    assert page.evaluate(FAULTS, [LEAST_TEXT, LEAST_LABEL]) == []
    assert RAW_MARKUP.findall(page.evaluate(WORDS)) == []
    assert seen.problems == []


def test_the_measuring_sees_overflow_and_small_type(present):
    page = present()
    page.evaluate("document.getElementById('2').querySelector('.content').style.fontSize = '80px'")
    page.evaluate("document.getElementById('3').querySelector('li').style.fontSize = '23px'")
    page.evaluate("document.querySelector('.explorer .picture').style.maxHeight = '300px'")
    faults = "\n".join(page.evaluate(FAULTS, [LEAST_TEXT, LEAST_LABEL]))
    for fault in (r"^2: \d+ px outside", r"^3: 23.0 px high", r"px high: prior p\(sick\)"):
        assert re.search(fault, faults, re.MULTILINE)


def test_axe_finds_nothing_serious_and_explorers_move(present):
    """This deck has a slide of every kind."""
    page = present("02_randomized_strategies.html")
    page.keyboard.press("c")
    assert serious_faults(page) == []
    page.keyboard.press("Escape")
    page.evaluate(ALL_IN_A_COLUMN)
    assert serious_faults(page) == []
    move_each_control(page)


def test_a_slider_stays_put_while_its_value_changes(present):
    page = present("02_randomized_strategies.html")
    go_to_first(page, ".explorer-slide")
    slider = page.get_by_role("slider", name="weak")
    before = slider.bounding_box()
    slider.press("Home")
    assert slider.bounding_box() == before


def test_keys_and_the_address(present):
    page = present("01_bayes_risk.html#3")
    assert [press(page, key) for key in ("ArrowRight", "PageDown", "Space", "PageUp", "ArrowLeft")] == [4, 5, 6, 5, 4]
    assert press(page, "1", "2", "Enter") == 12
    page.reload()
    assert number(page) == 12
    assert press(page, "End", "PageDown") == page.locator(".slide").count()
    assert press(page, "Home", "PageUp") == 1
    page.keyboard.press("b")
    assert page.locator(".slide:visible").count() == 0
    assert press(page, "PageDown") == 1
    page.keyboard.press("c")
    page.get_by_role("dialog").get_by_role("link", name="Theorem 1.3").click()
    expect(page.locator(".slide:visible h2")).to_contain_text("Theorem 1.3")
    page.keyboard.press("f")
    page.wait_for_function("document.fullscreenElement")


@pytest.mark.parametrize(("fragment", "expected"), [("", 1), ("#nothing", 1), ("#0", 1), ("#999", -1)])
def test_an_address_with_no_such_slide(present, fragment, expected):
    page = present(f"01_bayes_risk.html{fragment}")
    assert number(page) == expected % (page.locator(".slide").count() + 1)


def test_a_proof_appears_a_step_at_a_time_under_its_claim(present):
    page = present()
    start = go_to_first(page, ".proof-slide")
    steps, out = page.locator(".current .step").count(), page.locator(".step:visible")
    for count in range(steps + 1):
        assert (number(page), out.count()) == (start, count)
        assert "is a Bayes strategy if and only if" in page.locator(".statement:visible").inner_text()
        page.keyboard.press("PageDown")
    assert (number(page), out.count()) == (start + 1, 1)
    assert (press(page, "PageUp"), out.count()) == (start, steps)


def test_a_slider_keeps_its_arrows_but_not_the_clicker(present):
    page = present()
    start = go_to_first(page, ".explorer-slide")
    explorer = page.locator(".current .explorer")
    before = shown_frame(page, explorer)
    assert press(page, "Tab", "Home", "ArrowRight", "ArrowRight", "ArrowRight") == start
    assert shown_frame(page, explorer) != before and "dense: 0.168" in explorer.locator(".words").text_content()
    assert press(page, "PageDown") == start + 1
    assert press(page, "ArrowLeft") == start
    assert explorer.locator(".value").inner_text() == "0.01"
    explorer.get_by_role("slider").focus()
    assert press(page, "Escape", "ArrowRight") == start + 1


def test_a_swipe_turns_the_slide_unless_it_drags_a_slider(present):
    page = present(viewport={"width": 740, "height": 360}, has_touch=True, is_mobile=True)
    screen = page.context.new_cdp_session(page)

    def swipe(x, y, across):
        for kind, moved in [("touchStart", 0), ("touchMove", across / 2), ("touchMove", across)]:
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x + moved, "y": y}]})
        screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        page.evaluate("new Promise(requestAnimationFrame)")
        return number(page)

    assert page.locator(".current").bounding_box() == pytest.approx({"x": 50, "y": 0, "width": 640, "height": 360})
    assert [swipe(400, 200, across) for across in (-150, -150, 150, 20)] == [2, 3, 2, 2]
    start = go_to_first(page, ".explorer-slide")
    slider = page.get_by_role("slider").bounding_box()
    assert swipe(slider["x"] + slider["width"] / 2, slider["y"] + slider["height"] / 2, -100) == start
    assert page.locator(".current .value").inner_text() != "0.2"


def test_the_lecture_is_the_slides_that_the_syllabus_lists(present):
    row = re.search(r"^\| 12 \| \d+ \| (.*?) \|", (ROOT / "docs/syllabus.md").read_text(encoding="utf-8"), re.MULTILINE)
    runs = [[*map(int, run.split("–"))] for run in row[1].split(", ")]
    assert len(runs) > 1
    page = present(f"12_minimax_neyman_pearson.html?lecture#{runs[0][-1]}")
    planned = page.eval_on_selector_all("[data-minute]", "all => all.map((slide) => +slide.id)")
    assert planned == [each for run in runs for each in range(run[0], run[-1] + 1)]
    assert [press(page, "PageDown"), press(page, "PageUp")] == [runs[1][0], runs[0][-1]]
    page.mouse.move(600, 300)
    page.get_by_label("90 minutes").uncheck()
    assert press(page, "PageDown") == runs[0][-1] + 1


def test_the_speakers_window_follows_the_deck_and_drives_it(present):
    page = present("01_bayes_risk.html#2")
    with page.expect_popup() as opened:
        page.keyboard.press("n")
    speaker = opened.value
    expect(speaker.locator(".script")).to_contain_text("The probabilities cannot tell her.")
    assert "cannot tell her" not in page.locator("body").inner_text()
    speaker.keyboard.press("PageDown")
    expect(speaker.locator(".clock")).to_contain_text("Slide 3 of")
    assert number(page) == 3
    assert speaker.locator(".slide .number").all_inner_texts() == ["3", "4"]


def test_a_handout_has_a_page_for_each_slide(present):
    page = present()
    assert len(re.findall(rb"/Type /Page\b", page.pdf(prefer_css_page_size=True))) == page.locator(".slide").count()

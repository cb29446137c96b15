"""Finding one's way in the site, and printing it, in Chromium."""

import pytest

CHAPTER, SHEET = "chapters/03_likelihood_ratio.html", "problems/03_likelihood_ratio.html"
# The width of A4 between the margins of print.css, in pixels.
PAPER = {"width": 657, "height": 960}
FOCUS_IS_SEEN = """() => {
    const box = document.activeElement.getClientRects()[0];
    return document.activeElement.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
}"""


def search(page, query):
    page.locator("form.search input").fill(query)
    page.locator("#search-status").get_by_text(f"“{query}”").wait_for()
    return page.locator("#search-results > li > a").evaluate_all("all => all.map((a) => a.getAttribute('href'))")


def test_search_lands_at_the_place_and_typesets_its_results(visit):
    seen = visit(SHEET)
    page = seen.page
    page.get_by_role("searchbox").fill("Section 3.2")
    page.keyboard.press("Enter")
    assert page.locator("#search-results a").first.get_attribute("href") == f"{CHAPTER}#section-3-2"

    assert search(page, "theorem 1.3")[0] == "chapters/01_bayes_risk.html#theorem-1-3"
    assert "Theorem 13." not in page.locator("#search-results").inner_text()
    assert search(page, "convex cone")[0] == "glossary.html#term-convex-cone"
    assert search(page, "minkowski_estimate")[0].startswith("library/minkowski.html#")
    assert search(page, "zzyzx") == search(page, "<img src=x onerror=alert(1)> qqqq") == []
    for query in ("ε", "epsilon", r"\varepsilon"):
        assert "chapters/08_reject_option.html" in {link.partition("#")[0] for link in search(page, query)}
        assert page.locator("#search-results math").count() > 5
        assert not set("\\$") & set(page.locator("#search-results").inner_text())

    assert search(page, "photocopy")
    page.locator(f"#search-results a[href^='{CHAPTER}']").click()
    assert "a photocopy of the first image" in page.locator("p:target").inner_text()
    assert seen.problems == []


@pytest.mark.parametrize(("width", "drawers"), [(360, 2), (960, 2), (1280, 1), (1400, 0)])
def test_the_keyboard_opens_drawers_and_stops_only_where_it_is_seen(visit, width, drawers):
    page = visit(SHEET).page
    page.set_viewport_size({"width": width, "height": 800})
    assert page.locator("nav[popover]:visible").count() == 2 - drawers
    openers = page.locator("[popovertarget]:visible").all()
    assert len(openers) == drawers
    while not page.evaluate("() => document.activeElement.closest('article')"):
        page.keyboard.press("Tab")
        assert page.evaluate(FOCUS_IS_SEEN)
    for opener in openers:
        opener.press("Enter")
        page.keyboard.press("Tab")
        assert page.locator("nav:popover-open a:focus").count() == 1 and page.evaluate(FOCUS_IS_SEEN)
        page.keyboard.press("Escape")
        assert page.locator(":popover-open").count() == 0


def test_the_chosen_theme_is_kept(visit):
    page = visit(SHEET, color_scheme="dark").page
    assert page.locator("body").get_attribute("data-theme") == "dark"
    page.get_by_role("button", name="Dark theme").click()
    page.reload()
    assert page.locator("body").get_attribute("data-theme") == "light"


def as_printed(page):
    page.set_viewport_size(PAPER)
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    text = page.locator("body").inner_text()
    cut_off_or_floating = page.evaluate(
        """() => [...document.querySelectorAll("body *:not(math *, svg *, .visually-hidden)")].filter((each) =>
            each.checkVisibility() && (["fixed", "sticky"].includes(getComputedStyle(each).position)
                || each.scrollWidth > each.clientWidth + 2 && each.matches("pre, .formula, .table-wrapper, article"))
        ).map((each) => each.outerHTML.slice(0, 200))"""
    )
    assert cut_off_or_floating == []
    assert page.locator("body").get_attribute("data-theme") == "light"
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    page.emulate_media(media="screen")
    return text


def test_a_chapter_prints_with_its_answers_open_and_nothing_cut_off(visit):
    page = visit(CHAPTER, color_scheme="dark").page
    text = as_printed(page)
    assert "Skip to" not in text and "On this page" not in text
    answer = page.locator("article details p").first
    assert answer.text_content()[:15] in text and not answer.is_visible()


def test_a_sheet_prints_with_or_without_its_solutions(visit):
    page = visit(SHEET).page
    problem, solution = "A sack of seed is stale", "Only the count appears"
    page.get_by_text("Solution", exact=True).first.click()
    text = as_printed(page)
    assert problem in text and solution not in text
    page.get_by_text("Solution", exact=True).first.click()
    page.get_by_label("with hints and solutions").check()
    text = as_printed(page)
    assert problem in text and solution in text

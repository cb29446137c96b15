"""Explorers in real JupyterLab: live, and then saved and opened without their kernel."""

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbconvert import HTMLExporter
from nbformat.v4 import new_code_cell, new_notebook
from playwright.sync_api import expect

from tests.browser_tools import open_notebook, run_all

SOURCES = ["import bdt_course.figures.bayes_risk as show", "show.prior_to_posterior()", "show.edit_a_strategy()"]
KERNEL = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
# By Bayes' rule, with likelihoods of 0.5 and 0.025, at priors of 0.2 and 0.18.
FIRST, MOVED = "dense: 0.833.", "dense: 0.814."


def expect_stills(page):
    expect(page.get_by_text("A still picture (prior p(sick): 0.2)")).to_be_visible()
    expect(page.get_by_role("img", name=FIRST)).to_be_visible()
    expect(page.get_by_role("img", name="risk 2.50, rank 19 of 81")).to_be_visible()


@pytest.mark.long
def test_explorers_keep_their_keys_speak_and_outlive_the_kernel(chromium, tmp_path):
    path = tmp_path / "explorers.ipynb"
    nbformat.write(new_notebook(cells=[*map(new_code_cell, SOURCES)], metadata=KERNEL), path)
    with open_notebook(chromium, path) as page:
        run_all(page)
        slider, picture = page.get_by_role("slider", name="prior p(sick)"), page.locator(".widget-image").first
        expect(slider).to_have_attribute("aria-valuetext", "0.2")
        expect(page.get_by_role("img", name=FIRST)).to_have_count(1)
        pixels = picture.screenshot()
        for key in ("x", "ArrowDown"):
            slider.press(key)
        expect(slider).to_have_attribute("aria-valuetext", "0.18")
        expect(page.get_by_role("status").filter(has_text=MOVED)).to_have_count(1)
        page.get_by_role("img", name=MOVED).evaluate("image => image.decode()")
        assert picture.screenshot() != pixels

        menu = page.get_by_role("combobox", name="if the image is clear")
        for key in ("x", "ArrowDown"):
            menu.press(key)
        # Weak medicine at a clear image adds 0.01 × (2 − 10) + 0.56 × 5 to the risk of 2.5.
        expect(page.get_by_role("img", name="risk 5.22")).to_be_visible()
        expect(menu).to_be_focused()
        expect(page.locator(".jp-CodeCell")).to_have_count(len(SOURCES))

        page.set_viewport_size({"width": 700, "height": 1000})
        expect(picture).to_have_js_property("width", 640)
        page.set_viewport_size({"width": 1400, "height": 1000})

        menu.press("ControlOrMeta+s")
        expect(page.locator(".lm-TabBar-tab.jp-mod-dirty")).to_have_count(0)
        page.get_by_role("menuitem", name="Kernel", exact=True).click()
        page.locator(".lm-Menu").get_by_text("Restart Kernel…", exact=True).click()
        with page.expect_response("**/restart*"):
            page.locator(".jp-Dialog .jp-mod-accept").click()
        page.reload()
        expect_stills(page)
        errors = page.get_by_text("model not found")
        expect(errors).to_have_count(2)
        expect(errors.filter(visible=True)).to_have_count(0)

        # A notebook that was changed outside Jupyter is no longer trusted.
        saved = nbformat.read(path, 4)
        saved.cells[0].source += "  # changed"
        nbformat.write(saved, path)
        page.reload()
        expect(page.get_by_text("# changed")).to_be_visible()
        expect_stills(page)
        expect(errors).to_have_count(0)

    exported = BeautifulSoup(HTMLExporter(template_name="basic").from_notebook_node(saved)[0], "html.parser")
    assert [image["src"][:22] for image in exported.select("img")] == ["data:image/png;base64,"] * 2

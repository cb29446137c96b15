"""Chapter 1 as a reader meets it: in real JupyterLab, in a browser."""

import shutil

import pytest
from playwright.sync_api import expect

from bdt_course.materials import materials_root, notebook_path
from tests.browser_tools import open_notebook, run_all
from tests.course_tools import CHAPTER

ANSWER = "def posterior_table(likelihood, prior): j = np.array(likelihood) * prior; return j / j.sum(1)[:, None]"


@pytest.mark.long
def test_a_reader_runs_the_chapter_checks_an_answer_and_opens_a_solution(chromium, tmp_path):
    notebook = tmp_path / f"{CHAPTER}.ipynb"
    shutil.copy(notebook_path(materials_root(), CHAPTER), notebook)
    with open_notebook(chromium, notebook) as page:
        run_all(page)
        expect(page.locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_have_count(0)

        card = page.locator(".bdt-card", has_text="Exercise 1.1").first
        expect(card).to_contain_text("not started")
        page.locator(".jp-CodeCell", has_text="def posterior_table").get_by_role("textbox").click()
        page.keyboard.press("ControlOrMeta+a")
        page.keyboard.insert_text(ANSWER)
        page.keyboard.press("Shift+Enter")
        page.locator(".jp-CodeCell", has_text='check("posterior_table"').get_by_role("textbox").click()
        page.keyboard.press("Shift+Enter")
        expect(card).to_contain_text("1 of 1 point")

        cell = page.locator(".jp-CodeCell", has_text='check("screening"')
        cell.get_by_role("textbox").click()
        page.keyboard.press("ControlOrMeta+a")
        page.keyboard.insert_text('bdt.solution("1.3", "reader")')
        page.keyboard.press("Shift+Enter")
        worked = page.locator(".jp-OutputArea .jp-RenderedMarkdown", has_text="Worked solution")
        expect(worked.locator("table mjx-container")).to_have_count(1)
        expect(worked).not_to_contain_text("$")

"""``bdt mark`` as an assistant meets it: in real JupyterLab, in a browser."""

import sys

import psutil
import pytest
from playwright.sync_api import expect

from bdt_course.classroom.release.assembly import filled_in
from tests.browser_tools import browser_page, serving
from tests.course_tools import CHAPTER, bdt, hand_in, marks, released

ACTIVE = r"""The risk is $\sum_x p_q(x, k)$, and

$$R(q) = \frac{1}{2} \sum_x \sum_k p_q(x, k)\, W(k, q(x)).$$

<img src=x onerror="window.ran = 1"> <script>window.ran = 1</script> [link](javascript:window.ran=1)
$\href{javascript:window.ran=1}{x}$ \$\href{javascript:window.ran=1}{x}\$"""


@pytest.mark.long
def test_two_markers_on_one_address_and_a_kernel_that_dies(chromium, course):
    notebook = filled_in(released(course, CHAPTER), {"what_is_left_out": ACTIVE})
    hand_in(course, "student_a", CHAPTER, notebook)
    bdt(course, "grade", CHAPTER)
    command = [sys.executable, "-m", "bdt_course", "mark", CHAPTER, "--no-browser"]
    with serving(command, course) as url, browser_page(chromium, url()) as page:
        view = page.locator(".bdt-marking")
        answer = view.locator(".written").first
        expect(answer.locator("mjx-mfrac")).to_be_visible()
        expect(answer).to_contain_text("<script>")
        expect(answer.locator("img, script, [href]")).to_have_count(0)
        expect(view).to_contain_text("The model assumes that")
        expect(page.locator("body")).not_to_contain_text("student_a")
        # This would wait for ever if marking held the course's lock.
        assert marks(course, CHAPTER)["student_a"]["status"] == "needs_marking"

        # A second marker, at the very address that the first one's browser shows.
        second = page.context.browser.new_page()
        second.goto(f"{page.url.partition('?')[0]}?{url().partition('?')[2]}")
        other = second.locator(".bdt-marking")
        expect(other).to_contain_text("Other markers have the remaining answers open")
        other.get_by_label("Answer no.").fill("1")
        second.keyboard.press("Enter")
        other.get_by_role("button", name="Full marks").click()
        expect(other.get_by_label("Points")).to_have_value("4")

        view.get_by_label("Names the assumption").check()
        view.get_by_label("Computes both risks").check()
        expect(view.get_by_label("Points")).to_have_value("2")
        view.get_by_label("Comment", exact=True).press_sequentially("Say which step fails.")
        view.get_by_role("button", name="Save and next").click()
        expect(view).to_contain_text("Every graded answer has a mark")
        other.get_by_role("button", name="Save and next").dblclick()
        expect(other).to_contain_text("Saved mark: 2 of 4")

        page.reload()
        view.get_by_role("button", name="Back").click()
        expect(view.get_by_label("Names the assumption")).to_be_checked()
        expect(view.get_by_label("Locates the step")).not_to_be_checked()
        expect(view.locator(".preview")).to_have_text("Say which step fails.")
        assert page.evaluate("window.ran") is None

        expect(view.get_by_text("is not answering")).to_be_hidden()
        for process in psutil.Process().children(recursive=True):
            if any(str(course) in part for part in process.cmdline()):
                # Other users could join such a connection. The port that takes in a child's output sends nothing.
                assert not any(each.raddr for each in process.net_connections("tcp"))
                process.kill()
        expect(view.get_by_text("is not answering")).to_be_visible()
    row = marks(course, CHAPTER)["student_a"]
    assert (row["status"], row["score"]) == ("graded", "2")
    assert "Say which step fails." in (course / f"feedback/student_a/{CHAPTER}/{CHAPTER}.html").read_text()

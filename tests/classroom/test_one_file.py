"""The released notebook runs alone, and no grader runs what it carries."""

import json
import subprocess
import sys

import nbformat
import pytest
from nbclient import NotebookClient
from playwright.sync_api import expect

from bdt_course.classroom.course.folder import Course
from bdt_course.classroom.course.library import library_folder
from bdt_course.classroom.gradebook.opening import open_gradebook
from bdt_course.classroom.release.assembly import filled_in, student_notebook
from bdt_course.classroom.release.loading import load_assignment
from bdt_course.classroom.simulation import simulated_answers
from bdt_course.exercises.key import Key, read_key
from bdt_course.grading.carrier import carrier_source, without_carrier
from bdt_course.grading.notebook_file import read_notebook
from bdt_course.grading.program import as_it_stands
from bdt_course.grading.pruning import without_idle_text
from bdt_course.grading.reading import read_against
from bdt_course.materials import key_path
from tests.browser_tools import open_notebook, run_all
from tests.chapter_tools import CHAPTERS, bundle_zip, chapter, notebook, opened_bundle
from tests.course_tools import CHAPTER, bdt, hand_in, marks, released, with_cell

BROKEN = {"bdt_course/__init__.py": b"raise SystemError"}


def test_the_notebook_runs_alone_and_says_where_the_student_stands(released_course, tmp_path):
    questions = read_key(key_path(released_course, CHAPTER)).for_students().questions
    exercises = chapter(CHAPTER).exercises
    mistake, hint = exercises["strategy_risk"].wrong_answers(questions["strategy_risk"], "")[0]
    right = simulated_answers(read_key(key_path(released_course, CHAPTER)), "me", skill=1.0)
    answers = {name: right[name] for name in ("login", "posterior_table-answer", "screening-answer")}
    answers |= {"strategy_risk-answer": mistake, "best_strategy-answer": "def renamed(joint, loss): ..."}
    book = filled_in(released(released_course, CHAPTER), answers | {"what_is_left_out": "The senders adapt."})
    nbformat.write(book, tmp_path / "any name (1).ipynb")
    # Another version lies beside it, and has even been imported.
    (tmp_path / "bdt_course").mkdir()
    (tmp_path / "bdt_course/__init__.py").write_text("")
    book.cells.insert(0, nbformat.v4.new_code_cell("import bdt_course"))
    book.cells.append(nbformat.v4.new_code_cell("print(bdt.__file__)"))
    NotebookClient(book, resources={"metadata": {"path": tmp_path}}).execute()

    assert book.cells[-1].outputs[0].text.startswith(str(tmp_path / "bdt_library"))
    cards = {c.id: c.outputs[0].data for c in book.cells if c.cell_type == "code" and c.source.startswith("check(")}
    for name, text, words in [
        ("posterior_table", f"{float(questions['posterior_table'].points)}", "Exercise 1.1 · Bayes"),
        ("strategy_risk", "0.0", hint),
        ("screening", "form checked: to be judged at grading", "login <code>me</code>"),
        ("best_strategy", "0.0", "change its name back"),
        ("bakery_loss", "0.0", "not started"),
    ]:
        assert cards[name]["text/plain"] == text and words in cards[name]["text/html"]
    total, *rows, _, note = book.cells[-2].outputs[0].data["text/plain"].splitlines()
    assert total.startswith(f"{questions['posterior_table'].points:g} of ") and "any name (1).ipynb" in note
    assert {row.split()[1]: row.split("): ")[1].partition(":")[0] for row in rows} == {
        **dict.fromkeys(["1.4", "1.6", "1.7", "1.8"], "not started"),
        **dict.fromkeys(["1.3", "1.9"], "to be judged at grading"),
        **{"1.1": "passed", "1.2": "not passed", "1.5": "not checked"},
    }


def test_a_chapter_carries_its_own_figures_and_data_and_no_others():
    first, tenth = (opened_bundle(bundle_zip(notebook(name), Key(name, {}))) for name in (CHAPTERS[0], CHAPTERS[9]))
    assert "bdt_course/figures/bayes_risk.py" in first.keys() - tenth.keys()
    assert {"bdt_course/figures/squared_loss.py", "bdt_course/data/el_nino.csv"} <= tenth.keys() - first.keys()


def test_two_releases_in_one_folder_each_get_their_own_library(tmp_path):
    cells = [carrier_source(CHAPTER, {"bdt_course/__init__.py": b"print(%d)" % number}) for number in (1, 2, 2, 1)]
    script = "".join(f"{cell}\nimport bdt_course\n" for cell in cells)
    printed = subprocess.check_output([sys.executable], input=script, cwd=tmp_path, text=True)
    assert [line for line in printed.splitlines() if line.isdigit()] == ["1", "2", "1"]


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\n\n"),
        lambda text: "  " + text.replace("\n", "\n  "),
        lambda text: text.replace('("bdt_library', '(\n    "bdt_library').removesuffix(")") + ",\n)",
    ],
)
def test_what_a_student_writes_around_the_carrier_is_kept(edit):
    source = f"before = 1\n{edit(carrier_source(CHAPTER, BROKEN))}\nafter = 2"
    (cell,) = read_notebook(json.dumps({"cells": [{"cell_type": "code", "source": source}]}).encode(), 1).cells
    assert cell.source.split() == ["before", "=", "1", "after", "=", "2"]


def test_no_piece_of_a_split_carrier_can_unpack():
    lines = carrier_source(CHAPTER, BROKEN).splitlines()
    for at in range(len(lines)):
        assert not any("_unpack" in without_carrier("\n".join(piece)) for piece in (lines[:at], lines[at:]))


def test_the_grader_neither_runs_nor_keeps_a_carried_library(course):
    key, blank = read_key(key_path(course, CHAPTER)), released(course, CHAPTER)
    books = {name: filled_in(blank, simulated_answers(key, name, skill=1.0)) for name in ("other", "without", "third")}
    books["other"].cells[1].source = carrier_source(CHAPTER, BROKEN).replace('"autograde"', '"never"')
    del books["without"].cells[1]
    # In Jupyter the library, the set-up and this cell have the numbers 1, 2 and 3.
    books["counting"] = filled_in(with_cell(books.pop("third"), "login", "'third'"), {"login": "login = Out[3]"})
    for student, book in books.items():
        hand_in(course, student, CHAPTER, book)
    hand_in(course, "other", CHAPTER, b"raise SystemError", "bdt_library/any/bdt_course/__init__.py")
    bdt(course, "grade", CHAPTER, "--jobs", 1)
    table = marks(course, CHAPTER)
    assert {row["score"] for row in table.values()} == {table["without"]["score"]} != {"0"}
    kept = [path for folder in ("autograded", "feedback") for path in (course / folder).rglob("*") if path.is_file()]
    assert kept and not [path for path in kept if b"_unpack" in path.read_bytes() or "bdt_library" in path.parts]


def test_the_first_and_last_cells_cost_the_grader_no_step(released_course):
    course = Course(released_course)
    with open_gradebook(course) as gradebook:
        (book,) = load_assignment(course, gradebook, CHAPTER).assignment.notebooks
    handed_in = read_notebook(json.dumps(released(released_course, CHAPTER)).encode(), 1000)
    reading = read_against(handed_in, book)
    steps = without_idle_text(as_it_stands(reading, is_chapter=True).steps)
    assert not reading.work and steps and all(step.placed.slot.name for step in steps)


def test_the_set_up_refuses_to_import_another_copy_of_the_package(released_course):
    with pytest.raises(AssertionError, match="Run the folded cell above first"):
        exec(released(released_course, CHAPTER).cells[2].source, {})


def test_a_released_copy_can_be_edited_into_the_next_release(released_course):
    again = student_notebook(released(released_course, CHAPTER), read_key(key_path(released_course, CHAPTER)))
    assert [cell.source for cell in again.cells] == [cell.source for cell in notebook(CHAPTER).cells]


def test_the_search_for_answers_sees_what_is_carried(course):
    answer = chapter(CHAPTER).written_questions["what_is_left_out"].model_answer
    with (library_folder(course, CHAPTER) / "figures/bayes_risk.py").open("a") as module:
        module.write(f'r"""{answer}"""')
    # A release keeps its library once work has been handed in.
    hand_in(course, "a", CHAPTER, released(course, CHAPTER))
    assert "figures/bayes_risk.py holds the model answer" in bdt(course, "release", CHAPTER, ok=False).err


@pytest.mark.long
def test_in_jupyterlab_through_a_save_a_restart_and_a_reopening(chromium, released_course, tmp_path):
    book = released(released_course, CHAPTER)
    # The text's cells take most of the time, and are tested elsewhere.
    book.cells = [c for c in book.cells if "nbgrader" in c.metadata or c.id in ("bdt-library", "where-i-stand")]
    nbformat.write(book, path := tmp_path / "my work.ipynb")
    with open_notebook(chromium, path) as page:

        def run(text, new_text=None):
            cell = page.locator(".jp-Cell").filter(has=page.locator(".jp-InputArea", has_text=text)).first
            cell.locator(".jp-InputArea-editor:visible, .jp-RenderedMarkdown:visible").dblclick()
            cell.get_by_role("textbox").click()
            if new_text:
                page.keyboard.press("ControlOrMeta+a")
                page.keyboard.insert_text(new_text)
            page.keyboard.press("ControlOrMeta+Enter")

        expect(page.locator(".jp-Cell").first).to_contain_text("The course's library")
        expect(page.get_by_text("zlib")).to_be_hidden()
        run_all(page)
        card, standing = (page.locator(".bdt-card", has_text=text).first for text in ("Exercise 1.1", "so far"))
        for name, words in [("posterior_table", "✓"), ("posterior_tab", "no longer does"), ("posterior_table", "✓")]:
            run("def posterior_tab", f"def {name}(p, q): return p * q / (p @ q)[:, None]")
            run('check("posterior_table"')
            expect(card).to_contain_text(words)
        run("YOUR ANSWER HERE", "The senders adapt.")
        page.keyboard.press("ControlOrMeta+s")
        expect(page.locator("#jp-main-statusbar")).to_contain_text("Saving completed")
        page.get_by_role("menuitem", name="Kernel", exact=True).click()
        page.locator(".lm-Menu").get_by_text("Restart Kernel…", exact=True).click()
        with page.expect_response("**/restart*"):
            page.locator(".jp-Dialog .jp-mod-accept").click()
        page.reload()
        expect(card).to_contain_text("✓")
        expect(page.locator("#jp-main-statusbar")).to_contain_text("| Idle")
        run_all(page)
        expect(standing.locator("tr").last).to_contain_text("to be judged at grading")
        expect(standing.locator("tr").first).to_contain_text("✓ passed")

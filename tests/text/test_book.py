"""Chapter files that an instructor has damaged, or only seems to have."""

import pytest

from bdt_course.errors import CourseError
from bdt_course.text.book import read_notebook, read_solutions
from bdt_course.text.conflicts import conflict

SOLUTIONS = "from bdt_course.exercises.authoring import Chapter\n\nchapter = Chapter('own')\n"


def read(folder, more):
    (folder / "solutions").mkdir(exist_ok=True)
    (folder / "solutions/chown.py").write_text(SOLUTIONS + more, encoding="utf-8")
    return read_solutions(folder, "own")


@pytest.mark.parametrize("text", ["", "[]", "{}", '{"nbformat": 4}'])
def test_a_file_that_is_no_notebook_is_named(tmp_path, text):
    (path := tmp_path / "own.ipynb").write_text(text)
    with pytest.raises(CourseError, match=r"own\.ipynb is not a notebook"):
        read_notebook(path)


def test_an_authors_own_rule_is_no_conflict(tmp_path):
    assert read(tmp_path, "# ======= ordering =======\n# ======= or else\n").id == "own"
    with pytest.raises(CourseError, match="has a conflict"):
        read(tmp_path, conflict("a = 1\n", "a = 2\n").partition("\n")[2].partition(">")[0])

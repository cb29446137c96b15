"""The course folder is an ordinary nbgrader course, and the two graders agree."""

import html
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

import nbgrader as nbgrader_package
import pytest

from bdt_course.classroom.course.folder import Course
from bdt_course.classroom.release.assembly import filled_in
from bdt_course.classroom.simulation import simulate_class
from tests.course_tools import (
    ALL_RIGHT,
    AUTOMATIC,
    CHAPTER,
    TOTAL,
    bdt,
    cell_scores,
    generate,
    hand_in,
    marks,
    nbgrader,
    released,
    with_cell,
)


@pytest.fixture(scope="module")
def both(released_course, tmp_path_factory):
    """One simulated class, graded by us and, in a copy, by stock nbgrader."""
    ours = shutil.copytree(released_course, tmp_path_factory.mktemp("ours") / "course")
    simulate_class(Course(ours), CHAPTER, 4)
    hand_in(ours, "simulated-1", CHAPTER, b"raise SystemError", "bdt_course/__init__.py")
    stock = shutil.copytree(ours, tmp_path_factory.mktemp("stock") / "course")
    bdt(ours, "grade", CHAPTER)
    nbgrader(stock, "autograde", CHAPTER)
    return ours, stock


def test_autograde_gives_the_same_marks(both):
    ours, stock = both
    assert cell_scores(ours, CHAPTER) == cell_scores(stock, CHAPTER)
    # Only work that bdt has graded is compared with other work.
    assert {student: row | {"similar_to": ""} for student, row in marks(ours, CHAPTER).items()} == marks(stock, CHAPTER)
    assert [marks(stock, CHAPTER)[f"simulated-{n}"]["score"] for n in (1, 2)] == [ALL_RIGHT, "0"]


def test_generate_feedback_reads_our_autograded_notebooks(both, tmp_path):
    folder = shutil.copytree(both[0], tmp_path / "course")
    nbgrader(folder, "generate_feedback", CHAPTER, "--student", "simulated-1", "--force")
    page = (folder / f"feedback/simulated-1/{CHAPTER}/{CHAPTER}.html").read_text()
    assert f"Score: {AUTOMATIC:.1f} / {TOTAL:.1f}" in page


def test_validate_passes_the_master_and_a_worked_bundle_but_not_a_blank(both, tmp_path):
    ours = both[0]
    bundle = shutil.copytree(ours / "release" / CHAPTER, tmp_path / "bundle")
    shutil.copy(ours / f"submitted/simulated-1/{CHAPTER}/{CHAPTER}.ipynb", bundle / "worked.ipynb")
    notebooks = [ours / f"source/{CHAPTER}/{CHAPTER}.ipynb", bundle / "worked.ipynb", bundle / f"{CHAPTER}.ipynb"]
    verdicts = re.findall(r"Success!|VALIDATION FAILED ON \d+", nbgrader(ours, "validate", *notebooks))
    assert verdicts == ["Success!", "Success!", "VALIDATION FAILED ON 9"]


def test_formgrader_shows_a_submission_inert_and_its_marks_reach_the_export(course):
    answer = "<script>alert('written')</script> <img src=x onerror=alert(1)>"
    book = filled_in(released(course, CHAPTER), {"what_is_left_out": answer})
    book = with_cell(book, "login", "from IPython.display import HTML\nHTML('<scr' + 'ipt>alert(2)</script>')")
    hand_in(course, "a", CHAPTER, book)
    bdt(course, "grade", CHAPTER)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = [f"--port={port}", "--ip=127.0.0.1", "--IdentityProvider.token=test", "--allow-root", "--no-browser"]
    exchange = {"JUPYTER_RUNTIME_DIR": str(course.parent)}
    command = [sys.executable, "-m", "jupyterlab", *options]
    server = subprocess.Popen(command, cwd=course, stderr=subprocess.DEVNULL, env=os.environ | exchange)

    def request(path, body=None):
        url, data = f"http://127.0.0.1:{port}/formgrader/{path}", body and json.dumps(body).encode()
        call = urllib.request.Request(url, data, {"Authorization": "token test"}, method="PUT" if body else "GET")
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(call, timeout=60) as reply:
            return reply.read().decode()

    try:
        for _ in range(600):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.1)
        (submission,) = json.loads(request(f"api/submitted_notebooks/{CHAPTER}/{CHAPTER}"))
        page = request(f"submissions/{submission['id']}/")
        grades = json.loads(request(f"api/grades?submission_id={submission['id']}"))
        (written,) = [grade for grade in grades if grade["name"] == "what_is_left_out"]
        request(f"api/grade/{written['id']}", {"manual_score": 1.5})
    finally:
        server.terminate(), server.wait()
    assert "alert('written')" in html.unescape(page) and not re.search(r"<script>alert|<img src=x", page)
    row = marks(course, CHAPTER)["a"]
    assert (row["status"], row["score"]) == ("graded", "1.5")


def test_the_example_course_of_nbgraders_user_guide(tmp_path):
    guide = Path(nbgrader_package.__file__).parent / "docs/source/user_guide"
    if not (guide / "submitted").is_dir():
        pytest.skip("this build of nbgrader does not ship its user guide")
    ours = tmp_path / "ours"
    shutil.copytree(guide / "source/ps1", ours / "source/ps1")
    shutil.copytree(guide / "submitted", ours / "submitted")
    (ours / "nbgrader_config.py").write_text("c = get_config()\n")
    generate(ours, "ps1")
    stock = shutil.copytree(ours, tmp_path / "stock")
    bdt(ours, "grade", "ps1")
    nbgrader(stock, "autograde", "ps1")
    scores = cell_scores(ours, "ps1")
    assert scores == cell_scores(stock, "ps1") and any(scores.values())

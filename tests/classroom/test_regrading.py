"""Nothing is lost and nothing is stale, whatever happens between and during runs."""

import hashlib
import os
import re
import shutil
import signal
import subprocess
import sys
import threading
import time

import nbformat
import psutil
import pytest
from nbgrader.api import Gradebook

from bdt_course.classroom.course.folder import Course
from bdt_course.classroom.release.assembly import filled_in
from bdt_course.classroom.simulation import simulate_class
from tests.course_tools import (
    CHAPTER,
    RIGHT,
    WRONG,
    bdt,
    cell_scores,
    generate,
    hand_in,
    homework,
    marks,
    own_course,
    released,
)


def contents(folder, *parts):
    paths = [path for part in parts for path in (folder / part).rglob("*") if path.is_file()]
    return {path.relative_to(folder): hashlib.sha256(path.read_bytes()).digest() for path in paths}


def start_grading(folder, *options, **environment):
    command = [sys.executable, "-m", "bdt_course", "grade", CHAPTER, *options]
    return subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True, env=os.environ | environment)


def mark_by_hand(folder, student, score, comment=None):
    with Gradebook(f"sqlite:///{folder}/gradebook.db") as gradebook:
        grade = gradebook.find_grade("why", "hw", "hw", student)
        grade.manual_score, grade.needs_manual_grade = score, False
        gradebook.find_comment("why", "hw", "hw", student).manual_comment = comment
        gradebook.db.commit()


@pytest.fixture(scope="module")
def unbroken(released_course, tmp_path_factory):
    """A simulated class before grading, and a copy of it after one undisturbed run on one core."""
    before = shutil.copytree(released_course, tmp_path_factory.mktemp("before") / "course")
    simulate_class(Course(before), CHAPTER, 24)
    after = shutil.copytree(before, tmp_path_factory.mktemp("after") / "course")
    bdt(after, "grade", CHAPTER, "--jobs", 1)
    return before, after


def assert_same(folder, other):
    assert marks(folder, CHAPTER) == marks(other, CHAPTER)
    assert cell_scores(folder, CHAPTER) == cell_scores(other, CHAPTER)
    parts = ("submitted", "autograded", "feedback")
    assert contents(folder, *parts) == contents(other, *parts)


@pytest.mark.long
def test_killed_again_and_again_it_ends_as_an_unbroken_run(unbroken, tmp_path):
    folder, scratch = shutil.copytree(unbroken[0], tmp_path / "course"), tmp_path / "tmp"
    scratch.mkdir()
    for pages in (1, 7, 14):
        grader = start_grading(folder, "--jobs", "2", TMPDIR=str(scratch))
        while len(list(folder.glob("autograded/*"))) < pages and grader.poll() is None:
            time.sleep(0.002)
        family = psutil.Process(grader.pid).children(recursive=True)
        grader.send_signal(signal.SIGKILL)
        grader.communicate()
        survivors = wait_until_gone(family)
        assert not survivors and not list(scratch.glob("bdt-*"))
        final = marks(unbroken[1], CHAPTER)
        assert all(row["score"] in ("", final[student]["score"]) for student, row in marks(folder, CHAPTER).items())
    bdt(folder, "grade", CHAPTER)
    assert_same(folder, unbroken[1])


def wait_until_gone(processes):
    for _ in range(2000):
        living = {p.pid for p in psutil.process_iter(["status"]) if p.info["status"] != psutil.STATUS_ZOMBIE}
        if not (survivors := [process for process in processes if process.pid in living]):
            break
        time.sleep(0.01)
    return survivors


def test_two_graders_at_once_with_formgrader_writing(unbroken, tmp_path):
    folder = shutil.copytree(unbroken[0], tmp_path / "course")
    graders = [start_grading(folder, "--jobs", jobs) for jobs in ("2", "5")]
    with Gradebook(f"sqlite:///{folder}/gradebook.db", "bdt") as gradebook:
        while any(grader.poll() is None for grader in graders):
            gradebook.update_or_create_assignment(CHAPTER, duedate=None)
            gradebook.submission_dicts(CHAPTER)
            time.sleep(0.1)
    counts = sorted(re.search(r"Graded (\d+)", grader.communicate()[0])[1] for grader in graders)
    assert counts == ["0", "24"]
    assert_same(folder, unbroken[1])


def test_a_cluster_that_loses_a_worker_gives_the_same_marks(unbroken, tmp_path):
    from distributed import LocalCluster

    folder = shutil.copytree(unbroken[0], tmp_path / "course")
    with LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None, processes=True) as cluster:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address, "--no-nanny"]
        options = ["--nthreads", "1", "--host", "127.0.0.1", "--no-dashboard"]
        workers = [subprocess.Popen([*command, *options], cwd=tmp_path, stderr=subprocess.DEVNULL) for _ in range(2)]
        graded_at_the_kill = []

        def kill_midway():
            while (count := len(list(folder.glob("autograded/*")))) < 5 and workers[0].poll() is None:
                time.sleep(0.005)
            workers[0].kill()
            graded_at_the_kill.append(count)

        try:
            cluster.wait_for_workers(2, timeout=120)
            threading.Thread(target=kill_midway, daemon=True).start()
            bdt(folder, "grade", CHAPTER, "--scheduler", cluster.scheduler_address)
        finally:
            for worker in workers:
                worker.kill(), worker.wait()
    assert 5 <= graded_at_the_kill[0] < 24
    assert_same(folder, unbroken[1])


def test_a_busy_machine_is_not_charged_to_the_student(tmp_path):
    folder = own_course(tmp_path, config="c.Execute.timeout = 0.5")
    work = "import time\nstart = time.process_time()\nwhile time.process_time() - start < 0.3: pass\n"
    hand_in(folder, "a", "hw", filled_in(released(folder, "hw"), RIGHT | {"double": work + RIGHT["double"]}))
    cores, rivals, finished = os.sched_getaffinity(0), [], threading.Event()

    def crowd_out_the_submission():
        """Ten rivals on one core stretch its 0.3 s of work far past the limit on the clock."""
        while not finished.wait(0.005) and not rivals:
            if any(len(child.children()) for child in psutil.Process().children() if child.is_running()):
                rivals.extend(subprocess.Popen(["sh", "-c", "while :; do :; done"]) for _ in range(10))

    os.sched_setaffinity(0, {min(cores)})
    crowd = threading.Thread(target=crowd_out_the_submission)
    crowd.start()
    try:
        bdt(folder, "grade", "hw")
    finally:
        finished.set(), crowd.join()
        os.sched_setaffinity(0, cores)
        for rival in rivals:
            rival.kill(), rival.wait()
    assert rivals and marks(folder, "hw")["a"]["score"] == "7"


def test_a_resubmission_leaves_no_stale_mark_and_keeps_manual_work(tmp_path):
    folder = own_course(tmp_path)
    blank = released(folder, "hw")
    for student in ("same", "recoded", "rewritten", "broken"):
        hand_in(folder, student, "hw", filled_in(blank, RIGHT))
    bdt(folder, "grade", "hw")
    for student in ("same", "recoded", "rewritten", "broken"):
        mark_by_hand(folder, student, 2.5, "Say *why*. <b>")
    hand_in(folder, "recoded", "hw", filled_in(blank, RIGHT | WRONG))
    hand_in(folder, "rewritten", "hw", filled_in(blank, RIGHT | {"why": "Something else."}))
    hand_in(folder, "broken", "hw", b'{"cells": [')
    assert marks(folder, "hw")["recoded"]["status"] == "needs_attention"

    ran = bdt(folder, "grade", "hw")
    assert "Graded 3 submissions" in ran.out and "recoded: the mark changed from 9.5 to 2.5" in ran.out
    table = marks(folder, "hw")
    assert {student: (row["status"], row["score"]) for student, row in table.items()} == {
        "same": ("graded", "9.5"),
        "recoded": ("graded", "2.5"),
        "rewritten": ("needs_marking", "9.5"),
        "broken": ("needs_attention", ""),
    }
    assert "has changed" in table["rewritten"]["note"]
    assert cell_scores(folder, "hw")["broken", "hw", "test_double"] is None
    assert "Say <em>why</em>. &lt;b&gt;" in (folder / "feedback/same/hw/hw.html").read_text()
    assert "9.5" not in (folder / "feedback/broken/hw/hw.html").read_text()

    hand_in(folder, "broken", "hw", filled_in(blank, RIGHT))
    bdt(folder, "grade", "hw", "--force")
    assert marks(folder, "hw") == table | {"broken": table["same"] | {"student": "broken"}}
    mark_by_hand(folder, "rewritten", 1)
    assert marks(folder, "hw")["rewritten"]["status"] == "graded"
    shutil.rmtree(folder / "submitted/same")
    assert marks(folder, "hw")["same"]["status"] == "missing"


def test_changed_tests_are_regraded_without_force(tmp_path):
    folder = own_course(tmp_path)
    hand_in(folder, "a", "hw", filled_in(released(folder, "hw"), RIGHT | {"spread": "def spread(v):\n    return 3"}))
    bdt(folder, "grade", "hw")
    source = filled_in(homework(), {"test_spread": "assert spread([1, 4]) == 3\nassert spread([0, 9]) == 9"})
    nbformat.write(source, folder / "source/hw/hw.ipynb")
    assert "bdt release hw" in bdt(folder, "grade", "hw", ok=False).err
    generate(folder, "hw")
    assert "a: the mark changed from 7 to 5" in bdt(folder, "grade", "hw").out


def test_nothing_is_graded_if_the_sandbox_breaks_the_instructors_own_answers(tmp_path):
    data = tmp_path / "data.txt"
    data.write_text("4")
    source = filled_in(homework(), {"test_double": f"assert double(2) == int(open('{data}').read())"})
    folder = own_course(tmp_path / "course", source)
    hand_in(folder, "a", "hw", filled_in(released(folder, "hw"), RIGHT))
    assert "PermissionError" in bdt(folder, "grade", "hw", ok=False).err
    assert marks(folder, "hw")["a"]["score"] == ""
    own_course(folder, source, f"c.BdtLimits.readable = ['{data}']")
    bdt(folder, "grade", "hw")
    assert marks(folder, "hw")["a"]["score"] == "7"

"""Gradescope's export of submissions: its authors, teams and times."""

import pytest

from tests.course_tools import bdt
from tests.lms_tools import class_list, collect, give_mark, read_list, read_table, scores, simulated_class, work

METADATA = """---
submission_1001:
  :submitters:
  - :name: Simulé Student3
    :sid: 00000003
    :email: S3@example.org
  :created_at: 2030-01-31 20:58:00.861687000 -08:00
  :results:
    output: |
      ...
...
submission_1002:
  :submitters:
  - :name: Simulated Student5
    :sid: '00000005'
    :email: s5@example.org
  - :name: Simulated Student4
    :sid: '00000004'
    :email:
  :created_at: 2030-02-01 05:00:00.000000000 Z
"""


def export(metadata=METADATA, earned=(30, 50)):
    files = {f"submission_{number}/hw.ipynb": work(points) for number, points in zip((1001, 1002), earned, strict=True)}
    files |= {"submission_1001/submission_metadata.yml": b"Not Gradescope's", "submission_metadata.yml": metadata}
    return {f"assignment_555_export/{name}": data for name, data in files.items() if data}


@pytest.fixture
def due(tiny):
    bdt(tiny, "timezone", "America/New_York")
    bdt(tiny, "due", "hw", "2030-01-31 23:59")
    bdt(tiny, "late-policy", "10%")
    return tiny


@pytest.mark.parametrize("roster_first", [True, False])
def test_marks_reach_each_author_in_the_lms(due, roster_first):
    listed = class_list("canvas", simulated_class(6)[2:])
    if roster_first:
        read_list(due, listed)
    said = collect(due, export()).out
    assert "2 submissions from Gradescope" in said and "0 files not collected" in said
    if not roster_first:
        assert scores(due) == {"s3@example.org": 30, "00000004": 45, "s5@example.org": 45}
        read_list(due, listed)
    assert scores(due) == {"sim_0003": 30, "sim_0004": 45, "sim_0005": 45, "sim_0006": "missing"}
    bdt(due, "export", "hw", "--format", "canvas")
    assert [row["hw (555)"] for row in read_table(due / "export/hw-canvas.csv")[1:]] == ["30", "45", "45"]


def test_a_teams_late_attempt_after_one_on_time(due):
    collect(due, export(METADATA.replace("05:00:00.0", "04:00:00.0"), (30, 48)))
    collect(due, export())
    assert list(scores(due).values()) == [48, 30, 48]


def test_a_member_whom_the_roster_lacks_is_named(due):
    read_list(due, "login,id\na,00000003\nb,00000004\nc,\n")
    assert "bdt link s5@example.org STUDENT" in collect(due, export()).out
    bdt(due, "link", "s5@example.org", "c")
    assert scores(due) == {"a": 30, "b": 45, "c": 45}


@pytest.mark.parametrize(("metadata", "cause"), [("", "lacks submission_metadata.yml"), (METADATA[:34], "is damaged")])
def test_folders_are_not_taken_for_students(tiny, metadata, cause):
    assert cause in collect(tiny, export(metadata), ok=False).err


def teams(*submissions, why=""):
    """An export, from each submission's hour, points, and authors' letters."""
    metadata, files = "", {}
    for number, (hour, points, authors) in enumerate(submissions):
        listed = "".join(f"  - :email: {each}@example.org\n" for each in authors)
        metadata += f"submission_{number}:\n  :submitters:\n{listed}  :created_at: 2030-01-30 {hour}:00:00.0 Z\n"
        files[f"submission_{number}/hw.ipynb"] = work(points, why=why)
    return files | {"submission_metadata.yml": metadata}


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        ([(12, 50, "b")], ["missing", 50, "missing"]),
        ([(12, 50, "c")], ["missing", "needs_attention", 50]),
        ([(14, 70, "c")], ["missing", "needs_attention", 70]),
        ([(12, 50, "a")], [50, "needs_attention", "missing"]),
        ([(12, 50, "ab")], [50, 50, "missing"]),
        ([(12, 50, "c"), (14, 20, "b")], ["missing", 20, 50]),
        ([(10, 20, "c")], ["missing", "needs_attention", "needs_attention"]),
    ],
)
def test_a_member_who_leaves_a_team_does_not_keep_its_mark(tiny, later, expected):
    read_list(tiny, "login,email\n" + "".join(f"{each},{each}@example.org\n" for each in "abc"))
    collect(tiny, teams((12, 50, "bc")))
    collect(tiny, teams(*later))
    assert list(scores(tiny).values()) == expected


def test_a_member_is_held_only_while_left_out(tiny):
    for authors in ("ab", "b", "ab"):
        collect(tiny, teams((12, 50, authors)))
    assert list(scores(tiny).values()) == [50, 50]
    collect(tiny, teams((12, 50, "a")))
    assert list(scores(tiny).values()) == [50, "needs_attention"]


def test_a_team_keeps_its_marks_when_its_first_member_leaves(tiny):
    collect(tiny, teams((12, 50, "ab"), why="Simulated."))
    scores(tiny)
    give_mark(tiny, "a@example.org", 7)
    collect(tiny, teams((14, 20, "a"), (12, 50, "b"), why="Simulated."))
    assert scores(tiny)["b@example.org"] == 57


def test_an_attempt_on_time_stays_with_the_team(due):
    bdt(due, "due", "hw", "2030-01-30 11:00 UTC")
    for submissions in ([(10, 60, "ab")], [(12, 50, "ab")], [(14, 20, "a"), (12, 50, "b")]):
        collect(due, teams(*submissions))
    assert list(scores(due).values()) == [18, 60]


def test_joining_earlier_work_does_not_pass_for_an_old_download(tiny):
    collect(tiny, teams((12, 20, "a"), (10, 50, "b")))
    collect(tiny, teams((10, 50, "ab")))
    assert list(scores(tiny).values()) == ["needs_attention", 50]
    collect(tiny, teams((10, 50, "ab")), "--force")
    assert list(scores(tiny).values()) == [50, 50]

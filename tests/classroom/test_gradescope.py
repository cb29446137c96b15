"""Gradescope's export of submissions: its authors, teams and times."""

import pytest

from tests.course_tools import bdt
from tests.lms_tools import class_list, collect, read_list, read_table, scores, simulated_class, work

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

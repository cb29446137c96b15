"""Teams change between one download and the next.

After an export from Gradescope is collected and graded, each student in it has the mark of the submission that it
gives them, or of their own better attempt on time. Anyone else of that section is held or missing.
"""

import os
import random

import pytest

from bdt_course.classroom.course.folder import Course
from bdt_course.classroom.gradebook.opening import open_gradebook
from bdt_course.classroom.marking.desk import Desk
from tests.classroom.test_teams import CLASS, canvas_groups, moodle_download, moodle_teams
from tests.course_tools import bdt
from tests.lms_tools import collect, give_mark, read_list, saved, scores, work

HELD, MISSING = "needs_attention", "missing"
SEQUENCES = int(os.environ.get("BDT_SEQUENCES", "6"))


@pytest.fixture
def course(tiny):
    """Work is late after 11:00, and then loses a tenth."""
    read_list(tiny, "login,email\n" + "".join(f"{each},{each}@example.org\n" for each in "abcd"))
    bdt(tiny, "timezone", "UTC")
    bdt(tiny, "due", "hw", "2030-01-30 11:30")
    bdt(tiny, "late-policy", "10%")
    return tiny


def export(*submissions, section=555, why=""):
    """From each submission's hour, points, and authors' letters. With no section, its folder has been renamed."""
    metadata, files = "", {}
    for hour, points, authors in submissions:
        listed = "".join(f"  - :email: {each}@example.org\n" for each in authors)
        folder = f"submission_{hour}{points}"
        metadata += f"{folder}:\n  :submitters:\n{listed}  :created_at: 2030-01-30 {hour:02}:00:00.0 Z\n"
        files[f"{folder}/hw.ipynb"] = work(points, why=why)
    top = f"assignment_{section}_export" if section else "renamed"
    return {f"{top}/{name}": data for name, data in (files | {"submission_metadata.yml": metadata}).items()}


def marks_of(course, students="abcd"):
    found = scores(course)
    assert list(found) == list("abcd")
    return [found[each] for each in students]


def simulated_exports(rng):
    """Three exports, between which students hand in, leave their team and join another. Each gives authors by hour."""
    teams, hour = {}, 8
    for _ in range(3):
        for _ in range(rng.randint(1, 4)):
            student, act = rng.choice("abcd"), rng.choice(["hand in", "hand in", "leave", "join", "join"])
            own = next((each for each, authors in teams.items() if student in authors), None)
            if act == "hand in" or not teams:
                hour += 1
                teams[hour] = teams.pop(own) if own else {student}
                continue
            if own and (act == "join" or len(teams[own]) > 1):
                teams[own].remove(student)
            if act == "join":
                teams[rng.choice(list(teams))].add(student)
            teams = {each: authors for each, authors in teams.items() if authors}
        yield {each: "".join(sorted(authors)) for each, authors in teams.items()}


@pytest.mark.parametrize("seed", range(SEQUENCES))
def test_the_last_export_gives_each_student_their_mark(course, seed):
    rng = random.Random(seed)
    points = dict(enumerate(rng.sample(range(20, 90), 24)))
    on_time, newest = {each: set() for each in "abcd"}, 0
    for teams in simulated_exports(rng):
        download = export(*((hour, points[hour], authors) for hour, authors in teams.items()))
        if max(teams) < newest:
            assert "add --force" in collect(course, download, ok=False).err
        collect(course, download, *["--force"] * (max(teams) < newest))
        newest, given = max(teams), {each: hour for hour, authors in teams.items() for each in authors}
        for student, mark in scores(course).items():
            if (hour := given.get(student)) is None:
                assert mark in (HELD, MISSING)
            elif hour <= 11:
                assert mark == points[hour]
                on_time[student].add(mark)
            else:
                late = round(0.9 * points[hour], 1)
                assert mark == late or (mark in on_time[student] and mark > late)


@pytest.mark.parametrize("section", [555, None])
@pytest.mark.parametrize(
    ("later", "expected"),
    [
        ([(9, 50, "c")], [MISSING, MISSING, 50]),
        ([(9, 50, "a")], [50, MISSING, MISSING]),
        ([(10, 70, "b")], [MISSING, 70, HELD]),
        ([(9, 50, "c"), (10, 20, "b")], [MISSING, 20, 50]),
    ],
)
def test_a_member_who_leaves_a_team_does_not_keep_its_mark(course, section, later, expected):
    collect(course, export((9, 50, "bc"), section=section))
    collect(course, export(*later, section=section))
    assert marks_of(course, "abc") == expected


def test_work_that_its_section_no_longer_has_is_held_until_it_is_back(course):
    both = export((9, 20, "a"), (10, 50, "b"))
    collect(course, both)
    collect(course, export((10, 50, "b")))
    assert marks_of(course, "ab") == [HELD, 50]
    collect(course, both)
    assert marks_of(course, "ab") == [20, 50]


def test_marks_and_repairs_stay_with_the_work_when_two_teams_swap_members(course):
    collect(course, export((9, 50, "ac"), (10, 20, "bd"), why="Simulated."))
    (course / "submitted/a/hw/hw.ipynb").write_bytes(work(60, why="Simulated."))
    scores(course)
    give_mark(course, "a", 7)
    give_mark(course, "b", 3)
    bdt(course, "adjust", "hw", "a", "1", "--reason", "Simulated.")
    assert "2 unchanged" in collect(course, export((9, 50, "bc"), (10, 20, "ad"), why="Simulated.")).out
    assert marks_of(course) == [24, 67, 67, 23]


def test_an_attempt_on_time_stays_with_the_team_and_counts_for_its_authors_only(course):
    for submission in ((10, 60, "bc"), (12, 50, "bc")):
        collect(course, export(submission, why="Simulated."))
        scores(course)
        give_mark(course, "b", 10 if submission[0] == 12 else 5)
    collect(course, export((12, 50, "ac"), (14, 20, "b"), why="Simulated."))
    assert marks_of(course, "abc") == [54, "needs_marking", 65]


def test_a_newcomer_has_the_late_work_marked_though_it_cannot_win_for_the_others(course):
    for submission in ((10, 80, "b"), (12, 20, "ab")):
        collect(course, export(submission, why=f"Simulated at {submission[0]}."))
        scores(course)
    with open_gradebook(Course(course)) as gradebook:
        desk = Desk(Course(course), gradebook, "hw")
        for attempt in ("a", "a@example.org~attempt-1"):
            assert desk.queue.waiting()
            desk.save(desk.sheet(desk.questions[0], attempt), 10)
        assert not desk.queue.waiting()
    assert marks_of(course, "ab") == [27, 90]


def test_a_former_member_is_forgotten_as_the_author_of_an_earlier_attempt(course):
    for submission in ((10, 60, "abc"), (12, 50, "abc"), (12, 50, "b")):
        collect(course, export(submission))
    scores(course)
    for student in "ac":
        bdt(course, "forget", student, "--yes")
        assert f"{student}@example.org".encode() not in (course / "gradebook.db").read_bytes()
    assert scores(course) == {"b": 60, "d": MISSING}


def test_joining_earlier_work_is_no_old_download_but_an_old_download_is_refused(course):
    collect(course, export((10, 20, "a"), (9, 50, "b"), (11, 30, "c")))
    collect(course, export((9, 50, "ab"), (11, 30, "c")))
    assert "older than the work of c" in collect(course, export((10, 20, "a"), (9, 50, "b")), ok=False).err
    assert marks_of(course, "abc") == [50, 50, 30]
    assert (course / "attempts/a/hw/1/hw.ipynb").read_bytes() == work(20)


@pytest.mark.parametrize("sections", [(1, 2), (None, None)])
def test_each_section_has_its_own_export(course, sections):
    for hour, points, authors, section in ((10, 50, "ab", 0), (8, 20, "cd", 1), (9, 30, "cd", 1), (10, 50, "ab", 0)):
        collect(course, export((hour, points, authors), section=sections[section]))
    assert marks_of(course) == [50, 50, 30, 30]


@pytest.mark.parametrize("order", [(0, 1), (1, 0, 1, 0)])
def test_a_student_who_changed_sections_has_the_newer_work(course, order):
    exports = [export((9, 50, "ab"), section=1), export((10, 20, "a"), (8, 30, "c"), section=2)]
    for each in order:
        collect(course, exports[each])
    assert marks_of(course, "abc") == [20, 50, 30]


def test_canvas_members_who_no_longer_share_an_attachment_are_no_team(tiny):
    for attachments in ((9050, 9050, 9030), (9050, 9060, 9060)):
        collect(tiny, {f"sim{user}_{user}_{n}_hw.ipynb": work(n % 100) for user, n in enumerate(attachments, 101)})
    assert list(scores(tiny).values()) == [50, 60, 60]


def test_a_canvas_group_does_not_keep_its_old_mark_when_a_newcomer_stands_for_it(tiny, tmp_path):
    first, second, third, _ = (each.account for each in CLASS)
    read_list(tiny, canvas_groups(["Red", "Red", "Blue", "Blue"]))
    collect(tiny, {f"red_{first}_9001_hw.ipynb": work(10), f"blue_{third}_9002_hw.ipynb": work(20)})
    collect(tiny, {f"red_{second}_9001_hw.ipynb": work(10), f"blue_{first}_9003_hw.ipynb": work(30)})
    assert list(scores(tiny).values())[2:] == [HELD, HELD]
    groups = saved(tmp_path / "groups.csv", canvas_groups(["Blue", "Red", "Blue", "Blue"]))
    bdt(tiny, "group", "hw", "--from", groups, "--use", CLASS[0].login)
    assert list(scores(tiny).values()) == [30, 10, 30, 30]


def test_a_moodle_group_that_has_been_emptied_gives_no_mark(tiny):
    read_list(tiny, moodle_teams())
    collect(tiny, moodle_download())
    read_list(tiny, moodle_teams().replace("Team_B", "Team C"))
    assert list(scores(tiny).values()) == [HELD, 30, 30, 70, MISSING]
    read_list(tiny, moodle_teams())
    assert list(scores(tiny).values()) == [50, 30, 30, 70, MISSING]

"""One submission, graded and marked once, reaches each member of its team and nobody else."""

import pytest

from tests.course_tools import bdt, marks
from tests.lms_tools import (
    class_list,
    collect,
    give_mark,
    read_list,
    saved,
    scores,
    simulated_class,
    table,
    upload,
    work,
    worksheet,
)

CLASS = simulated_class(6)[2:]
A, B, C, D = (each.login for each in CLASS)
PLAIN = "login\na\nb\nc\nd\n"
# Team A's id is the number of a participant who is in Team B, and the other way round.
TEAMS = {1: "Team_B", 2: "Team A", 3: "Team A", 4: "Default group", 5: "Team C"}
FOLDERS = {"Team A_1": 30, "Team B_2": 50, "Default group": 70}


def moodle_teams(blind=False, first=0):
    person = {} if blind else {"Full name": "Sim {}", "Email address": "s{}@example.org"}
    rows = [(first + n, {k: v.format(n) for k, v in person.items()} | {"Group": team}) for n, team in TEAMS.items()]
    return worksheet(*rows)


def moodle_download(extra=0):
    return {f"{folder}_assignsubmission_file/hw.ipynb": work(earned + extra) for folder, earned in FOLDERS.items()}


def page(course, student):
    return (course / "feedback" / student / "hw/hw.html").read_text()


@pytest.mark.parametrize(("blind", "roster_first"), [(True, True), (True, False), (False, True), (False, False)])
def test_moodle_teams(tiny, blind, roster_first):
    bdt(tiny, "due", "hw", "2030-01-31 08:00")
    bdt(tiny, "late-policy", "10%")
    steps = [lambda: read_list(tiny, moodle_teams(blind)), lambda: collect(tiny, moodle_download())]
    said = "".join(step().out for step in (steps if roster_first else steps[::-1]))
    assert "Not collected" not in said and "not on the roster" not in said
    assert said.count("Missing: ") == (roster_first and not blind)
    assert "Graded 3 submissions" in bdt(tiny, "grade", "hw", "--jobs", 1).out
    rows, files, said = upload(tiny, "moodle")
    assert {row["Identifier"][-1]: row["Grade"] for row in rows} == {"1": "45", "2": "27", "3": "27", "4": "63"}
    assert {name.split("_assign")[0]: b"27 of 100" in data for name, data in files.items()} == {
        "Team A_1": True,
        "Team B_2": False,
    }
    assert said.count("yourself") == 1 and ("member-4." if blind else "s4@example.org.") in said
    assert not any(student.startswith("moodle") for student in marks(tiny, "hw"))


def test_a_teams_number_is_not_a_participants_in_an_earlier_blind_worksheet(tiny):
    read_list(tiny, worksheet((1, {}), (2, {})))
    collect(tiny, moodle_download())
    scores(tiny)
    assert "Wrote 0 marks" in bdt(tiny, "export", "hw", "--format", "moodle").out


def test_which_of_two_team_worksheets_is_meant_is_asked(tiny, tmp_path):
    read_list(tiny, moodle_teams(first=10))
    read_list(tiny, moodle_teams(first=20))
    assert "bdt group hw --from FILE" in collect(tiny, moodle_download()).out
    bdt(tiny, "group", "hw", "--from", saved(tmp_path / "right.csv", moodle_teams(first=10)))
    read_list(tiny, moodle_teams(first=30))
    scores(tiny)
    assert [row["Identifier"][-2:] for row in upload(tiny, "moodle")[0]] == ["11", "12", "13", "14"]


def test_several_students_in_no_moodle_group_are_held(tiny):
    read_list(tiny, moodle_teams().replace("Team C", "Default group"))
    collect(tiny, moodle_download())
    assert scores(tiny)["s5@example.org"] == "needs_attention"
    bdt(tiny, "group", "hw", "--undo", "s5@example.org")
    assert list(scores(tiny).values())[3:] == [70, "missing"]


def canvas_groups(names):
    header = ["name", "canvas_user_id", "user_id", "login_id", "sections", "group_name", "canvas_group_id", "group_id"]
    rows = [
        [f"{s.last}, {s.first}", s.account, s.card, s.login, "A", name, 70 + len(name) if name else "", ""]
        for s, name in zip(CLASS, names, strict=True)
    ]
    return table([header, *rows])


def test_canvas_groups(tiny):
    read_list(tiny, class_list("canvas", CLASS))
    files = {f"team_1_{CLASS[1].account}_90001_hw.ipynb": work(30, why="Simulated.")}
    assert "group set's CSV" in collect(tiny, files | {f"thepriors_{CLASS[2].account}_90002_hw.ipynb": work(50)}).out
    read_list(tiny, canvas_groups(["team_1", "team_1", "The Priors", "The Priors"]))
    assert "wait in 1 submission," in bdt(tiny, "grade", "hw", "--jobs", 1).out
    assert scores(tiny, grade=False) == {A: "needs_marking", B: "needs_marking", C: 50, D: 50}
    give_mark(tiny, B, 4, "Marked once.")
    bdt(tiny, "adjust", "hw", B, "-2", "--reason", "A private matter.")
    # Next month's groups leave this homework's alone.
    assert "It names teams" in read_list(tiny, canvas_groups(["team_1", "The Priors", "The Priors", "team_1"])).out
    rows, files, said = upload(tiny, "canvas")
    assert [row["hw (555)"] for row in rows[1:]] == ["34", "32", "50", "50"]
    assert "Marked once." in page(tiny, A) and "private" not in page(tiny, A) and "private" in page(tiny, B)
    # Canvas shows a comment to the whole group.
    assert len(files) == 2 and b"private" not in b"".join(files.values()) and f"does not show: {B}." in said


def test_canvas_members_who_are_graded_one_by_one_share_an_attachment(tiny):
    collect(tiny, {f"sim{user}_{user}_{9000 + user // 2}_hw.ipynb": work(user // 2) for user in (100, 101, 102)})
    assert "Graded 2 submissions" in bdt(tiny, "grade", "hw", "--jobs", 1).out
    assert scores(tiny) == {"canvas-100": 50, "canvas-101": 50, "canvas-102": 51}


def test_a_team_by_hand_and_its_undoing(tiny):
    read_list(tiny, PLAIN)
    bdt(tiny, "due", "hw", "2030-01-31 23:59")
    bdt(tiny, "late-policy", "50%")
    assert "needs two students" in bdt(tiny, "group", "hw", "a", ok=False).err
    bdt(tiny, "group", "hw", "a", "b", "c")
    said = collect(tiny, {"b/hw.ipynb": work(40), "b/timestamp.txt": b"2030-02-02 10:00"}).out
    assert "Missing: d" in said and said.count("Missing") == 1
    assert scores(tiny) == {"a": 20, "b": 20, "c": 20, "d": "missing"}
    bdt(tiny, "extend", "hw", "c", "3days")
    bdt(tiny, "adjust", "hw", "a", "1", "--reason", "Simulated.")
    assert scores(tiny, grade=False) == {"a": 41, "b": 40, "c": 40, "d": "missing"}
    assert "41 of 100" in page(tiny, "a") and "40 of 100" in page(tiny, "c")
    bdt(tiny, "group", "hw", "--undo", "c")
    assert not (tiny / "feedback/c/hw").exists() and "20 of 100" in page(tiny, "b")
    assert scores(tiny, grade=False) == {"a": 21, "b": 20, "c": "missing", "d": "missing"}
    assert bdt(tiny, "group", "hw").out.startswith("a, b: The work under b counts.")


def test_two_members_both_hand_in(tiny, tmp_path):
    bdt(tiny, "group", "hw", "--from", saved(tmp_path / "teams.csv", "login,Team\na,x\nb,X\nc,2\nd,２.0\ne,-\n"))
    collect(tiny, {"a.ipynb": work(10), "b.ipynb": work(10), "c.ipynb": work(30), "d.ipynb": work(40)})
    assert "Graded 3 submissions" in bdt(tiny, "grade", "hw", "--jobs", 1).out
    assert scores(tiny) == {"a": 10, "b": 10, "c": "needs_attention", "d": "needs_attention", "e": "missing"}
    assert "bdt group hw --use d" in marks(tiny, "hw")["c"]["note"]
    bdt(tiny, "group", "hw", "--use", "c")
    assert scores(tiny, grade=False)["d"] == 30
    collect(tiny, {"d.ipynb": work(50)})
    assert scores(tiny)["c"] == "needs_attention"
    bdt(tiny, "group", "hw", "--undo", "c", "d")
    assert list(scores(tiny).values())[2:4] == [30, 50]


def test_a_team_survives_its_work_being_joined_to_the_roster(tiny):
    read_list(tiny, "login,name\na,Sim Twin\nb,Sim B\nc,Sim Twin\n")
    bdt(tiny, "group", "hw", "a", "b")
    collect(tiny, {"11-5 - Sim Twin - Jan 31, 2030 959 AM/hw.ipynb": work(11)})
    bdt(tiny, "link", "brightspace-11", "a")
    assert scores(tiny) == {"a": 11, "b": 11, "c": "missing"}


def test_moodle_gets_feedback_for_a_member_who_handed_in_nothing(tiny):
    read_list(tiny, worksheet(*((n, {"Full name": f"Sim_{n}", "Email address": f"s{n}@example.org"}) for n in (1, 2))))
    collect(tiny, {"Sim 1_1_assignsubmission_file/hw.ipynb": work(30)})
    bdt(tiny, "group", "hw", "s1", "s2")
    scores(tiny)
    rows, files, _ = upload(tiny, "moodle")
    assert [row["Grade"] for row in rows] == ["30", "30"]
    assert [name.split("_assign")[0] for name in files] == ["Sim 1_1", "Sim 2_2"]


def test_link_does_not_merge_two_students(tiny):
    read_list(tiny, PLAIN)
    collect(tiny, {"a.ipynb": work(10)})
    assert "bdt group hw a b" in bdt(tiny, "link", "a", "b", ok=False).err
    collect(tiny, {"a.ipynb": work(10), "b.ipynb": work(20)})
    assert list(scores(tiny).values())[:2] == [10, 20]


def test_a_stored_link_between_two_students_can_be_undone(tiny):
    read_list(tiny, "login\nb\n")
    collect(tiny, {"a.ipynb": work(10)})
    bdt(tiny, "link", "a", "b")
    read_list(tiny, PLAIN)
    bdt(tiny, "link", "a", "a")
    assert list(scores(tiny).values())[:2] == [10, "missing"]

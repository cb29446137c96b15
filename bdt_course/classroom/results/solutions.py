"""Giving out an assignment's solutions: one page to post, and the right answers on each feedback page."""

from dataclasses import dataclass
from pathlib import Path

from bdt_course.classroom.course.digests import Digests
from bdt_course.classroom.course.files import remove, update_file
from bdt_course.classroom.course.folder import Course
from bdt_course.classroom.course.settings import course_zone
from bdt_course.classroom.course.times import time_text
from bdt_course.classroom.deadlines.dates import read_deadlines
from bdt_course.classroom.deadlines.penalties import FURTHEST_ZONE
from bdt_course.classroom.deadlines.policy import LatePolicy
from bdt_course.classroom.exam.records import Wording
from bdt_course.classroom.gradebook.transactions import Gradebook
from bdt_course.classroom.release.loading import Loaded, graded_cells, load_assignment
from bdt_course.classroom.results import publication
from bdt_course.classroom.results.class_table import class_table
from bdt_course.classroom.results.feedback import Feedback
from bdt_course.classroom.results.lines import Line
from bdt_course.classroom.results.publication import Publication, publication_path, read_publication, still_to_come
from bdt_course.classroom.results.right_answers import RightAnswers
from bdt_course.classroom.results.shared_exercises import in_exams, in_releases, in_unreleased_lists, releases_of
from bdt_course.errors import CourseError
from bdt_course.grading.feedback import PAGES, page_title, statement_html
from bdt_course.text.wording import WITHOUT_CELLS, reworded


@dataclass
class Given:
    """``withheld`` has the title of each exercise that is left out, with why, and the way on."""

    page: Path
    lines: list[Line]
    withheld: dict[str, str]


def solutions_page_path(course: Course, name: str) -> Path:
    return course.root / "export" / f"{name}-solutions.html"


def give_solutions(course: Course, gradebook: Gradebook, name: str, *, despite_late_work: bool = False) -> Given:
    loaded, earlier = load_assignment(course, gradebook, name), read_publication(course, name)
    if reason := _why_open(course, gradebook, loaded, despite_late_work or earlier is not None):
        raise CourseError(f"No solutions were written. {reason}")
    titles = {slot.name: title for _, slot, title in graded_cells(loaded.assignment)}
    waits = in_unreleased_lists(course, loaded)
    for other, shared in in_releases(course, gradebook, loaded):
        if _why_open(course, gradebook, other, despite_late_work or bool(read_publication(course, other.name))):
            waits |= dict.fromkeys(shared, other.name)
    withheld = {each: f"also in {other}. Run this again when that has closed." for each, other in waits.items()}
    for each, exam in in_exams(course, loaded).items():
        withheld[each] = f"also in the exam {exam}. Once that is over, run bdt exam {exam} --sat, then this."
    for each in earlier.shown if earlier else ():
        withheld.pop(each, None)
    shown = [each for each in titles if each not in withheld]
    if withheld and not shown:
        first = next(iter(titles))
        raise CourseError(f"No solutions were written, as each must wait. {titles[first]} is {withheld[first]}")
    if earlier:
        Publication(earlier.time, shown, earlier.work).store(course, name)
    else:
        work = frozenset(map(Digests(course, name).of, course.students_who_submitted(name)))
        Publication(publication.now(), shown, work).store(course, name)
    write_solutions_page(course, loaded, shown)
    lines = class_table(course, gradebook, loaded)
    Feedback(course, loaded).refresh_class(lines)
    return Given(solutions_page_path(course, name), lines, {titles[each]: withheld[each] for each in sorted(withheld)})


def take_back_solutions(course: Course, gradebook: Gradebook, name: str) -> None:
    if not publication_path(course, name).is_file():
        raise CourseError(f"The solutions of {name} have not been given out.")
    loaded = load_assignment(course, gradebook, name)
    remove(publication_path(course, name))
    remove(solutions_page_path(course, name))
    Feedback(course, loaded).refresh_class(class_table(course, gradebook, loaded))


def solved_in(course: Course, gradebook: Gradebook, exercise: Wording) -> list[str]:
    """The assignments with whose solutions students have been given this one's."""
    found = releases_of(course, gradebook, exercise)
    return [other for other, name in found if (theirs := read_publication(course, other)) and name in theirs.shown]


def after_release(course: Course, gradebook: Gradebook, name: str) -> list[str]:
    """Bring the page of solutions into line with a new release. Returns what the instructor should know."""
    if own := read_publication(course, name):
        changed = write_solutions_page(course, load_assignment(course, gradebook, name), own.shown)
        return [f"The solutions have changed. Post them again: {solutions_page_path(course, name)}"] * changed
    if not course.is_chapter(name) or not any(publication_path(course, name).parent.glob("*.json")):
        return []
    said = []
    for other, shared in in_releases(course, gradebook, load_assignment(course, gradebook, name)):
        theirs = read_publication(course, other.name)
        if theirs and (out := sorted(each for each in shared if shared[each] in theirs.shown)):
            said.append(f"Students have the solutions of {', '.join(out)} already, from {other.name}.")
    return said


def write_solutions_page(course: Course, loaded: Loaded, shown: list[str]) -> bool:
    """Returns whether the page is other than it was."""
    assignment, right, sections = loaded.assignment, RightAnswers(course, loaded.assignment), []
    for book, slot, title in graded_cells(assignment):
        given = right.nobodys_variant(slot.name) if slot.name in shown else {}
        answer = right.html(book, slot, given) if slot.name in shown else None
        asked, statement = right.asked(slot.name), statement_html(reworded(book.statement(slot), WITHOUT_CELLS))
        sections.append((title, slot.points, statement, bool(asked and asked.givens), given, answer))
    # In source/, the files that students write are the solution.
    sources = {} if assignment.key_text else course.support_files(loaded.name)
    files = {name: sources[name].decode(errors="replace") for name in assignment.student_owned if name in sources}
    title = loaded.name if assignment.notebooks[1:] else page_title(assignment.notebooks[0])
    page = PAGES.get_template("solutions.html").render(title=title, sections=sections, files=files).encode()
    return update_file(solutions_page_path(course, loaded.name), page)


def _why_open(course: Course, gradebook: Gradebook, loaded: Loaded, despite_late_work: bool) -> str:
    name, zone, policy = loaded.name, course_zone(course), LatePolicy(course)
    with gradebook.connect() as database:
        deadlines = read_deadlines(course, database, name)
    if (last := deadlines.last()) is None:
        return f"{name} has no due date, so it is still open. Set one with: bdt due {name} TIME"
    until, student = last
    if still_to_come(deadlines):
        return f"{name} is open{f' for {student}' * bool(student)} until {time_text(until, zone)}."
    if deadlines.zone_doubts is not None and still_to_come(deadlines, FURTHEST_ZONE):
        return f"Whether {name} is still open depends on the time zone, which is not set. Run: bdt timezone ZONE"
    if despite_late_work:
        return ""
    anyway = f"To give them out now, and have any work that comes later held, run: bdt solutions {name} --anyway"
    if policy.applies and not policy.penalty(student, loaded.points, publication.now() - until):
        return f"Work that is handed in now still loses nothing. {anyway}"
    missing = [line.student for line in class_table(course, gradebook, loaded) if line.status == "missing"]
    late = {each: publication.now() - (deadlines.due_for(each) or until) for each in missing}
    earning = [each for each in missing if policy.penalty(each, loaded.points, late[each]) < loaded.points]
    who = ", ".join(earning[:5]) + f" and {len(earning) - 5} more" * (len(earning) > 5)
    return f"Late work would still earn marks, and there is none yet from {who}. {anyway}" if earning else ""

"""Finding an assignment's exercises in the course's other assignments, and in its exams."""

import re
from collections.abc import Iterable, Iterator

from bdt_course.classroom.compose.choices import choices_of
from bdt_course.classroom.compose.lists import read_list
from bdt_course.classroom.course.folder import Course
from bdt_course.classroom.exam.records import Wording, read_exams
from bdt_course.classroom.gradebook.transactions import Gradebook
from bdt_course.classroom.release.loading import Loaded, graded_cells, load_assignment, released_assignments
from bdt_course.errors import CourseError
from bdt_course.exercises.key import read_key
from bdt_course.materials import composed_ids, key_path
from bdt_course.text.book import Book

_Traits = dict[tuple[str, str], str]


def in_releases(course: Course, gradebook: Gradebook, loaded: Loaded) -> Iterator[tuple[Loaded, dict[str, str]]]:
    """Each other release that has some of them, with their names here and there."""
    return _releases_with(course, gradebook, _traits_of(loaded), loaded.name)


def releases_of(course: Course, gradebook: Gradebook, exercise: Wording) -> Iterator[tuple[str, str]]:
    """Each release that has this one, with its name there."""
    for other, shared in _releases_with(course, gradebook, _traits([exercise])):
        yield from ((other.name, name) for name in shared.values())


def _releases_with(
    course: Course, gradebook: Gradebook, ours: _Traits, but: str = ""
) -> Iterator[tuple[Loaded, dict[str, str]]]:
    for name in released_assignments(course, gradebook) if ours else ():
        if name != but and (path := key_path(course.root, name)).is_file():
            key = read_key(path)
            if {stem for stem, _ in ours}.intersection(map(_stem, [*key.questions, *key.written])):
                theirs = _traits_of(other := load_assignment(course, gradebook, name))
                yield other, {ours[each]: theirs[each] for each in ours.keys() & theirs.keys()}


def in_unreleased_lists(course: Course, loaded: Loaded) -> dict[str, str]:
    """The name of a list for each of them that is homework still to be set."""
    ours, found = _traits_of(loaded), dict[str, str]()
    for name in composed_ids(course.root) if ours else ():
        if not key_path(course.root, name).is_file():
            try:
                choices = choices_of(Book(course.root), read_list(course.root, name))
            except CourseError as error:
                unknown = f"{name} is still to be set and may have the same exercises, but it cannot be read."
                raise CourseError(f"No solutions were written. {unknown} {error}") from None
            theirs = _traits((each.name, each.title, each.statement) for each in choices)
            found |= {ours[each]: name for each in ours.keys() & theirs.keys()}
    return found


def in_exams(course: Course, loaded: Loaded) -> dict[str, str]:
    """The name of an exam, printed and not yet sat, for each of them whose solution would answer it."""
    ours = _traits_of(loaded)
    exams = read_exams(course) if ours else {}
    return {ours[each]: name for name, exam in exams.items() for each in ours.keys() & _traits(exam.to_keep_secret)}


def _traits_of(loaded: Loaded) -> _Traits:
    return _traits(
        (slot.name, re.sub(r"^Exercise \S+\W*", "", title), book.statement(slot).partition("\n")[2])
        for book, slot, title in graded_cells(loaded.assignment)
        if loaded.assignment.key_text
    )


def _traits(exercises: Iterable[Wording]) -> _Traits:
    """From names, titles and statements. Two authors may choose one name, but a copy keeps one of the others too."""
    return {(_stem(name), text.strip()): name for name, *texts in exercises for text in texts if text.strip()}


def _stem(name: str) -> str:
    """In a list, an exercise with the name of an earlier chapter's has its own chapter's number added."""
    return re.sub(r"_\d+$", "", name)

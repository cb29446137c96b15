"""Making next term's course. Only what is known to be the instructor's is carried over, and the rest is listed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from bdt_course.classroom.course.files import write_file
from bdt_course.classroom.course.folder import CONFIG_FILE, Course
from bdt_course.classroom.creation import add_chapter, chapter_files, new_folder, package_chapters
from bdt_course.classroom.gradebook.opening import open_gradebook
from bdt_course.classroom.gradebook.transactions import Gradebook
from bdt_course.classroom.new_term.chapters import Chapters, merge_chapters
from bdt_course.classroom.new_term.settings import carry_settings
from bdt_course.classroom.new_term.students import Students
from bdt_course.classroom.release.loading import student_owned
from bdt_course.classroom.release.master import master_path, refuse_hand_edits
from bdt_course.errors import CourseError
from bdt_course.materials import LISTS, assignment_ids, chapter_ids
from bdt_course.text.conflicts import has_conflict

_LITTER = re.compile(r"(?:^|/)(?:\.|__pycache__)")


@dataclass
class NewTerm:
    """``own`` are the other files that were carried over. ``left`` and ``to_settle`` have a sentence for each case."""

    chapters: Chapters
    own: list[str] = field(default_factory=list)
    left: list[str] = field(default_factory=list)
    to_settle: list[str] = field(default_factory=list)


def start_new_term(old: Course, gradebook: Gradebook, folder: Path) -> NewTerm:
    if any(folder.resolve().is_relative_to(each.resolve()) for each in (old.root, old.config_file.parent)):
        raise CourseError(f"{folder} is inside this term's folder. Name one beside it, such as ../next-term")
    with gradebook.connect() as database:
        students = Students(old, database)
    package = package_chapters()
    term = NewTerm(merge_chapters(old.root, package))
    with new_folder(folder, package):
        for name, data in term.chapters.files.items():
            write_file(folder / name, data)
        for name in term.chapters.edited:
            if (who := students.named_in(term.chapters.files[name])) and not students.named_in(package.get(name, b"")):
                term.to_settle.append(f'{name} has the words "{who}", which may name a student.')
        for path in _modules(old):
            _carry(term, students, path, folder, folder / path.name)
        course, left = carry_settings(old, folder, students)
        term.left += left
        for path, target in _own_files(old, course, term):
            _carry(term, students, path, folder, target)
        for name, data in term.chapters.lists.items():
            if name in term.own:
                write_file(folder / name, data)
        term.left += [f"{name}: not part of a chapter or an assignment" for name in _others(old)]
        _add_assignments(course, term)
    return term


def _carry(term: NewTerm, students: Students, path: Path, folder: Path, target: Path) -> None:
    name, data = target.resolve().relative_to(folder.resolve()).as_posix(), path.read_bytes()
    is_setting = name == path.name and students.named_in_settings(data.decode(errors="replace"))
    if (who := students.named_in(name.encode()) or students.named_in(data)) or is_setting:
        term.left.append(f"{name}: it names a student{f' ({who})' * bool(who)}")
    else:
        write_file(target, data)
        target.chmod(path.stat().st_mode)
        term.own.append(name)


def _modules(old: Course) -> list[Path]:
    """Those that the settings name, such as a late policy."""
    words = re.findall(r"\w+", old.config_file.read_text(errors="replace")) if old.config_file.is_file() else []
    return [path for path in sorted(old.root.glob("*.py")) if path.stem in words and path.name != CONFIG_FILE]


def _own_files(old: Course, new: Course, term: NewTerm) -> Iterator[tuple[Path, Path]]:
    """Lists, exercises, and all of ``source/`` that is not generated, each with its place in the new course."""
    for path in _files_in(old.root / LISTS):
        yield path, new.root / path.relative_to(old.root)
    for name in sorted(each.name for each in old.source("*").parent.glob("[!.]*/")):
        generated = master_path(old, name) if name in assignment_ids(old.root) or _is_master(old, name) else None
        if generated and not _is_master(old, name) and generated.exists():
            term.left.append(f"{generated}: it is generated, and has been edited by hand")
        books = [path for path in _files_in(old.source(name)) if path.suffix == ".ipynb" and path != generated]
        for path in (*books, *(old.source(name) / file for file in old.support_files(name))):
            yield path, new.source(name) / path.relative_to(old.source(name))
        # The start that students get for a file of their own is kept nowhere else.
        for file in () if generated else student_owned(old, name):
            if (old.release(name) / file).is_file():
                yield old.release(name) / file, new.release(name) / file


def _is_master(course: Course, name: str) -> bool:
    """Whether it is as it was generated. Its chapter may have been deleted since."""
    try:
        refuse_hand_edits(course, name)
    except CourseError:
        return False
    return master_path(course, name).exists()


def _files_in(folder: Path) -> list[Path]:
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    return [path for path in paths if not _LITTER.search(path.relative_to(folder).as_posix())]


def _others(old: Course) -> list[str]:
    """What bdt does not know. It may be a class list as well as a syllabus."""
    places = [locate("any", "any") for locate in (old.submitted, old.autograded, old.feedback)]
    places += [old.source("any"), old.release("any"), *_modules(old)]
    ours = {path.relative_to(old.root).parts[0] for path in places if path.is_relative_to(old.root)}
    ours |= {"notebooks", "solutions", "attempts", "export", "gradebook.db", LISTS, CONFIG_FILE}
    beside = [path for name in ("notebooks", "solutions") for path in _files_in(old.root / name)]
    names = {path.relative_to(old.root).as_posix() for path in (*old.root.iterdir(), *beside)}
    names -= {*ours, *chapter_files(old.root)}
    return sorted(name for name in names if not _LITTER.search(name) and not name.endswith("-report.html"))


def _add_assignments(course: Course, term: NewTerm) -> None:
    """A merge with no conflict may still leave a chapter's two files at odds."""
    merged = term.chapters.files | term.chapters.lists
    conflicts = [name for name, data in merged.items() if has_conflict(data.decode())]
    term.to_settle += [f"Conflict: {name}" for name in conflicts]
    with open_gradebook(course, may_be_new=True) as gradebook, gradebook.begin():
        for name in chapter_ids(course.root):
            try:
                add_chapter(course, gradebook, name)
            except CourseError as error:
                if not has_conflict(str(error)):
                    term.to_settle.append(f"It cannot be released as it is: {error}")

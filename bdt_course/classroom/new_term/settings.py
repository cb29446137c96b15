"""Next term's nbgrader_config.py: this term's, without what is about its people, its dates or its folder."""

import ast
import re
from pathlib import Path

from bdt_course.classroom.course.files import write_file
from bdt_course.classroom.course.folder import CONFIG_FILE, Course
from bdt_course.classroom.course.layout import CourseDirectory
from bdt_course.classroom.course.settings import store_settings
from bdt_course.classroom.new_term.students import Students
from bdt_course.errors import CourseError

_OF_THIS_TERM = re.compile(r"\.(?:student_id\w*|db_students|db_assignments|db_url|CourseDirectory\.root) \+?= ")
_COMMAND = "new-term"
_BY_COMMAND = "# set by: bdt "


def carry_settings(old: Course, folder: Path, students: Students) -> tuple[Course, list[str]]:
    """``folder`` has a new course's settings to start from. Returns it as a course, and what was left behind."""
    path, said = folder / CONFIG_FILE, []
    fresh = path.read_text(encoding="utf-8")
    text = old.config_file.read_text(encoding="utf-8-sig", errors="replace") if old.config_file.is_file() else fresh
    lines, dropped = dict(enumerate(text.split("\n"), 1)), set()
    for statement in ast.parse(text).body:
        if _OF_THIS_TERM.search(code := ast.unparse(statement)) or students.named_in_settings(code):
            dropped |= set(range(statement.lineno, (statement.end_lineno or statement.lineno) + 1))
    dropped |= {number for number, line in lines.items() if students.named_in_settings(line)}
    dropped -= {number for number, line in lines.items() if _BY_COMMAND in line}
    kept = [line for number, line in lines.items() if number not in dropped]
    if dropped:
        numbers = f"line{'s' * (len(dropped) > 1)} {', '.join(map(str, sorted(dropped)))}"
        said.append(f"{CONFIG_FILE}, {numbers}: about this term's people, dates or folder")
    write_file(path, "\n".join(kept).encode())
    try:
        course = Course(folder, being_made=True)
    except CourseError as error:
        said.append(f"{CONFIG_FILE}, but for what commands had set. In the new folder, {error}")
        write_file(path, "\n".join([fresh, *(line for line in kept if _BY_COMMAND in line)]).encode())
        course = Course(folder, being_made=True)
    earlier = [
        str(old.config_file.parent),
        *(str(old.root / each) for each in old.config.BdtCourse.get("earlier_terms", [])),
    ]
    store_settings(course, _COMMAND, {**_brought_home(course, folder), "BdtCourse.earlier_terms": earlier})
    return Course(folder, being_made=True), said


def _brought_home(course: Course, folder: Path) -> dict[str, object]:
    """Settings that undo any which would have the new course share this term's files, such as the user's own."""
    home, settings = folder.resolve(), dict[str, object]()
    if course.root.resolve() != home:
        settings["CourseDirectory.root"] = "."
    if course.config.CourseDirectory.get("db_url"):
        settings["CourseDirectory.db_url"] = "sqlite:///gradebook.db"
    for name, trait in CourseDirectory.class_traits().items():
        if name.endswith("_directory") and not (home / getattr(course.layout, name)).resolve().is_relative_to(home):
            settings[f"CourseDirectory.{name}"] = trait.default()
    return settings

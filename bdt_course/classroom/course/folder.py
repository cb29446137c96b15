"""A course folder: an ordinary nbgrader course, with its settings read from nbgrader's configuration."""

import dataclasses
import glob
import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager, redirect_stdout
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

from filelock import FileLock, Timeout
from jupyter_core.paths import jupyter_config_path
from sqlalchemy import URL, make_url
from traitlets import TraitError
from traitlets.config import Config
from traitlets.config.loader import load_pyconfig_files

from bdt_course.classroom.course.files import write_file
from bdt_course.classroom.course.layout import read_layout
from bdt_course.errors import CourseError
from bdt_course.grading.limits import Limits
from bdt_course.materials import assignment_ids, refuse_half_a_chapter

FORMAT = 2
CONFIG_FILE = "nbgrader_config.py"
UNFINISHED = ".bdt-unfinished"


@contextmanager
def _as_nbgrader_loads_it(folder: Path) -> Iterator[None]:
    """A configuration may import and read the files beside it. What it prints must stay out of an exported table."""
    sys.path.insert(0, str(folder))
    try:
        with chdir(folder), redirect_stdout(sys.stderr):
            yield
    finally:
        sys.path.remove(str(folder))


class Course:
    def __init__(self, folder: Path, *, being_made: bool = False) -> None:
        folder = folder.resolve()
        if (folder / UNFINISHED).exists() and not being_made:
            raise CourseError(f"The making of {folder} was interrupted. Run the command that began it again.")
        if not (folder / CONFIG_FILE).is_file() and not (folder / "source").is_dir():
            raise CourseError(f"{folder} is not a course folder. Go to one, or make one with: bdt init DIR")
        self.config_file = folder / CONFIG_FILE
        self.read_config()
        self.root = Path(self.layout.root)
        self.private = self.root / ".bdt"
        self._lock = FileLock(self.private / "lock")
        if (found := self._stored().get("format", FORMAT)) > FORMAT:
            raise CourseError(f"{self.root} has format {found}, from a newer bdt-course. Upgrade bdt-course.")

    def read_config(self) -> None:
        folder = self.config_file.parent
        self.config = Config({"CourseDirectory": {"root": str(folder)}})
        # The folder is not named but gone to, since traitlets would expand a $ in its name.
        for place in [*reversed(jupyter_config_path()), ""]:
            try:
                with _as_nbgrader_loads_it(folder):
                    self.config.merge(load_pyconfig_files([CONFIG_FILE], place))
            except Exception as error:
                raise CourseError(f"{folder / place / CONFIG_FILE} failed: {type(error).__name__}: {error}") from None
        self.config.CourseDirectory.root = os.path.normpath(folder / self.config.CourseDirectory.root)
        try:
            self.layout = read_layout(self.config)
        except TraitError as error:
            raise CourseError(f"{CONFIG_FILE} has a bad setting. {error}") from None

    @property
    def database(self) -> URL:
        """Not nbgrader's default, in which a ``?`` or ``%`` of the folder's name has a meaning."""
        if not (text := self.layout.db_url):
            return URL.create("sqlite", database=str(self.root / "gradebook.db"))
        url = make_url(text)
        is_file = url.get_backend_name() == "sqlite" and url.database
        return url.set(database=str(self.config_file.parent / str(url.database))) if is_file else url

    def has_been_used(self) -> bool:
        return bool(self._stored()) or (self.root / self.layout.autograded_directory).is_dir()

    def store_format(self) -> None:
        if (stored := self._stored()).get("format", FORMAT) < FORMAT:
            write_file(self.private / "course.json", json.dumps(stored | {"format": FORMAT}).encode())

    def _stored(self) -> dict:
        path = self.private / "course.json"
        try:
            return dict(json.loads(path.read_bytes())) if path.is_file() else {}
        except (ValueError, TypeError):
            raise CourseError(f"{path} is damaged. Restore it from a backup: it holds the secret seed.") from None

    @property
    def secret(self) -> str:
        if "secret" not in (stored := self._stored()):
            raise CourseError(f"{self.private / 'course.json'} is missing. Restore it: it holds the secret seed.")
        return str(stored["secret"])

    @cached_property
    def limits(self) -> Limits:
        settings = dict(self.config.BdtLimits)
        defaults = dataclasses.asdict(Limits())
        for name, value in settings.items():
            if name not in defaults or name == "cell_seconds":
                raise CourseError(f"{CONFIG_FILE} sets BdtLimits.{name}, which is not a setting.")
            if isinstance(defaults[name], tuple):
                if not isinstance(value, list | tuple):
                    items = "folders" if name == "readable" else "names of variables"
                    raise CourseError(f"BdtLimits.{name} in {CONFIG_FILE} must be a list of {items}.")
                settings[name] = tuple(str(self.root / each if name == "readable" else each) for each in value)
            elif isinstance(value, int | float) and value > 0:
                settings[name] = type(defaults[name])(value)
            else:
                raise CourseError(f"BdtLimits.{name} in {CONFIG_FILE} must be a positive number.")
        limits = Limits(**settings)
        timeout = self.config.Execute.get("timeout", self.config.ExecutePreprocessor.get("timeout", 30))
        if not isinstance(timeout, int | float | None):
            raise CourseError(f"Execute.timeout in {CONFIG_FILE} must be a number of seconds.")
        # nbgrader takes None or -1 for no limit on a cell.
        return dataclasses.replace(
            limits, cell_seconds=timeout if timeout and timeout > 0 else limits.submission_seconds
        )

    def environment(self) -> dict[str, str]:
        """The variables that notebooks are given, with their values now."""
        if unset := [name for name in self.limits.environment if name not in os.environ]:
            raise CourseError(f"BdtLimits.environment in {CONFIG_FILE} names {unset[0]}, which is not set. Set it.")
        return {name: os.environ[name] for name in self.limits.environment}

    @contextmanager
    def locked(self, on_wait: Callable[[str], None] = lambda message: None) -> Iterator[None]:
        """Be the only command that changes this course. The lock goes when its process does, however that ends."""
        self.private.mkdir(exist_ok=True)
        try:
            self._lock.acquire(blocking=False)
        except Timeout:
            on_wait("Waiting for another bdt command in this course to finish.")
            self._lock.acquire()
        try:
            yield
        finally:
            self._lock.release()

    def is_chapter(self, assignment: str) -> bool:
        return assignment in assignment_ids(self.root)

    def require(self, assignment: str) -> None:
        """By its very name: ``hw/`` leads to the same folders, but the gradebook would take it for another."""
        if assignment not in (known := sorted({*assignment_ids(self.root), *_names_that_fit(self.source)})):
            refuse_half_a_chapter(self.root, assignment)
            raise CourseError(f"There is no assignment {assignment!r} here. There are: {', '.join(known) or 'none'}.")

    def source(self, assignment: str) -> Path:
        return self._path(self.layout.source_directory, ".", assignment)

    def release(self, assignment: str) -> Path:
        return self._path(self.layout.release_directory, ".", assignment)

    def submitted(self, student: str, assignment: str) -> Path:
        return self._path(self.layout.submitted_directory, student, assignment)

    def autograded(self, student: str, assignment: str) -> Path:
        return self._path(self.layout.autograded_directory, student, assignment)

    def feedback(self, student: str, assignment: str) -> Path:
        return self._path(self.layout.feedback_directory, student, assignment)

    def _path(self, step: str, student: str, assignment: str) -> Path:
        fields = {"nbgrader_step": step, "student_id": student, "assignment_id": assignment}
        return self.root / self.layout.directory_structure.format(**fields)

    def students_who_submitted(self, assignment: str) -> list[str]:
        return self._students_with(self.submitted, assignment)

    def students_with_feedback(self, assignment: str) -> list[str]:
        return self._students_with(self.feedback, assignment)

    def _students_with(self, locate: Callable[[str, str], Path], assignment: str) -> list[str]:
        students = _names_that_fit(lambda student: locate(student, assignment))
        return sorted(students - set(self.layout.student_id_exclude.split(",")))

    def support_files(self, assignment: str) -> dict[str, bytes]:
        """The files that the instructor has put beside an assignment's notebooks."""
        source = self.source(assignment)
        patterns = [*self.layout.ignore, "*.ipynb", ".*.partial"]
        names = sorted(path.relative_to(source).as_posix() for path in source.rglob("*") if path.is_file())
        return {name: (source / name).read_bytes() for name in names if not _is_ignored(name, patterns)}


def _names_that_fit(locate: Callable[[str], Path]) -> set[str]:
    """Those for which this path is a folder, wherever in it the course's layout puts the name."""
    before, after = str(locate("\0")).split("\0")
    folders = glob.glob(f"{glob.escape(before)}*{glob.escape(after)}{os.sep}")  # noqa: PTH207
    return {folder[len(before) : -len(after) - 1] for folder in folders}


def _is_ignored(name: str, patterns: list[str]) -> bool:
    """As in nbgrader, whose own test takes the course's path for a part of the pattern."""
    return any(fnmatchcase(part, pattern) for part in name.split("/") for pattern in patterns)

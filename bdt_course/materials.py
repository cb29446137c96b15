"""Where the chapters and their solutions are."""

from pathlib import Path

from bdt_course.errors import CourseError

PACKAGE = Path(__file__).resolve().parent

# The parts of the package that notebooks compute and draw with.
LIBRARY = ("theory", "figures", "data")
# The folder of a course that holds its lists of exercises, and the instructor's own exercises.
LISTS = "assignments"


def materials_root() -> Path:
    """The folder that holds ``notebooks/`` and ``solutions/``: the checkout, or else the wheel's copy."""
    checkout = PACKAGE.parent
    if (checkout / "pyproject.toml").is_file() and (checkout / "solutions").is_dir():
        return checkout
    return PACKAGE / "course"


def notebook_path(root: Path, chapter: str) -> Path:
    return root / "notebooks" / f"{chapter}.ipynb"


def solutions_path(root: Path, chapter: str) -> Path:
    return root / "solutions" / f"ch{chapter}.py"


def list_path(root: Path, assignment: str) -> Path:
    return root / LISTS / f"{assignment}.txt"


def key_path(course: Path, chapter: str) -> Path:
    """A released chapter's hidden cases. Not under ``source/``, whose files nbgrader gives to students."""
    return course / ".bdt" / "releases" / chapter / "key.json"


def frozen_path(course: Path, chapter: str) -> Path:
    """A chapter's notebook as it was released."""
    return key_path(course, chapter).with_name("notebook.json")


def frozen_ids(course: Path) -> list[str]:
    """The chapters and lists that have been released."""
    return sorted(path.parent.name for path in course.glob(key_path(Path(), "*").as_posix()))


def python_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise CourseError(f"{path} is not in UTF-8, as Python must be. Save it so.") from None


def cases_name(chapter: str) -> str:
    """The name of the file of visible cases, which a student's notebook unpacks beside its library."""
    return f"{chapter}.cases.json"


def chapter_ids(root: Path) -> list[str]:
    notebooks = sorted((root / "notebooks").glob("*.ipynb"))
    return [path.stem for path in notebooks if solutions_path(root, path.stem).is_file()]


def composed_ids(root: Path) -> list[str]:
    return sorted(path.stem for path in (root / LISTS).glob("[!.]*.txt"))


def assignment_ids(root: Path) -> list[str]:
    """Those that are released as chapters: the chapters themselves, and the lists."""
    return [*chapter_ids(root), *composed_ids(root)]


def made_from(root: Path, chapter: str) -> str:
    """What an instructor edits to change it, in words."""
    if list_path(root, chapter).is_file():
        return f"{LISTS}/{chapter}.txt or the files of its exercises"
    return f"notebooks/{chapter}.ipynb or solutions/ch{chapter}.py"


def refuse_half_a_chapter(root: Path, chapter: str) -> None:
    notebook, solutions = notebook_path(root, chapter), solutions_path(root, chapter)
    if notebook.is_file() != solutions.is_file():
        found, missing = (notebook, solutions) if notebook.is_file() else (solutions, notebook)
        misnamed = solutions.with_name(f"{chapter}.py")
        advice = f" Rename {misnamed.name} to that." if missing == solutions and misnamed.is_file() else ""
        raise CourseError(f"{found.relative_to(root)} needs {missing.relative_to(root)}, which is missing.{advice}")


def require_chapter(root: Path, chapter: str) -> None:
    if chapter not in (known := assignment_ids(root)):
        refuse_half_a_chapter(root, chapter)
        raise CourseError(f"There is no chapter {chapter!r}. The chapters are: {', '.join(known)}.")

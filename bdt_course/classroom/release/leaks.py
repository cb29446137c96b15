"""Searching what students are about to get for the answers. It finds copies, not the same answer in other words."""

import ast
import html
import io
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from mmap import mmap

from nbformat import NotebookNode

from bdt_course.classroom.course.folder import Course
from bdt_course.errors import CourseError
from bdt_course.exercises.authoring import Chapter
from bdt_course.exercises.key import Key

# Anything shorter may well occur in the text too, and counts only under the name that it answers.
_TELLING = 40
# Room between two lines of an answer, for comments and a file format's own marks.
_GAP = 200
# What saving as JSON or HTML, wrapping, or a code formatter adds or changes.
_ESCAPES = re.compile(rb"\\[nrt]|\\u[0-9a-f]{4}|</?span[^>]{0,200}>")
_ENTITY = re.compile(rb"&#?\w{2,6};")
_IGNORED = bytes([*range(33), *range(127, 256)]) + b"\\\"'"


@dataclass(frozen=True)
class Secret:
    """``what`` completes "holds"."""

    what: str
    lines: list[bytes]

    @classmethod
    def of(cls, what: str, text: str, is_code: bool = False) -> "Secret":
        lines = (re.sub(r"(?m)#.*", "", text) if is_code else text).splitlines()
        return cls(what, [line for each in lines if (line := _squeezed(each.encode(errors="ignore")))])

    @property
    def telling(self) -> bool:
        return sum(map(len, self.lines)) >= _TELLING

    def is_in(self, text: bytes) -> bool:
        start = -1
        while (start := text.find(self.lines[0], start + 1)) >= 0:
            end = start
            for line in self.lines:
                if (found := text.find(line, end, end + _GAP + len(line))) < 0:
                    break
                end = found + len(line)
            else:
                return True
        return False


def chapter_secrets(course: Course, chapter: Chapter, key: Key) -> Iterator[Secret]:
    yield Secret.of("the course's secret seed", course.secret)
    for name, question in key.questions.items():
        code, what = chapter.exercises[name].reference_answer(question), f"the answer to {name}"
        statements, lines = ast.parse(code).body, code.split("\n")
        # The helpers that an answer uses may have been given to students on purpose.
        last = next((each for each in statements[:-3:-1] if isinstance(each, ast.FunctionDef)), statements[-1])
        whole = Secret.of(what, "\n".join(lines[last.lineno - 1 : last.end_lineno]), is_code=True)
        body = Secret(what, whole.lines[1:])
        yield body if isinstance(last, ast.FunctionDef) and body.telling else whole
    for name, written in key.written.items():
        if (model := Secret.of(f"the model answer to {name}", written.model_answer)).telling:
            yield model


def solved_cells(master: NotebookNode, released: NotebookNode) -> Iterator[Secret]:
    """The answer cells of an instructor's own notebook, as they stand in ``source/``."""
    stubs = {cell.metadata.get("nbgrader", {}).get("grade_id"): cell.source for cell in released.cells}
    for cell in master.cells:
        if (role := cell.metadata.get("nbgrader", {})).get("solution"):
            what, is_code = f"the answer to {role.grade_id}", cell.cell_type == "code"
            solved, stub = Secret.of(what, cell.source, is_code), stubs.get(role.grade_id, "")
            named = is_code and re.search(r"(?m)^def ", cell.source)
            # Where a solution adds only comments or an ellipsis to its stub, there is nothing to give away.
            if (solved.telling or named) and not solved.is_in(_squeezed(stub.encode(errors="ignore"))):
                yield solved


def delimiters(course: Course) -> list[tuple[str, str]]:
    """The lines between which nbgrader removes something."""
    # Only here, so that a search for students' names does not wait for it.
    from nbgrader.preprocessors import ClearHiddenTests, ClearMarkScheme, ClearSolutions

    solution, tests = ClearSolutions(config=course.config), ClearHiddenTests(config=course.config)
    scheme = ClearMarkScheme(config=course.config)
    return [
        (solution.begin_solution_delimeter, solution.end_solution_delimeter),
        (tests.begin_test_delimeter, tests.end_test_delimeter),
        (scheme.begin_mark_scheme_delimeter, scheme.end_mark_scheme_delimeter),
    ]


def refuse_leaks(
    course: Course,
    name: str,
    secrets: Iterable[Secret],
    notebooks: Mapping[str, NotebookNode],
    files: Mapping[str, bytes],
) -> None:
    """``notebooks`` and ``files`` are by the name under which the instructor will find them."""
    secrets, regions = list(secrets), delimiters(course)
    for file, notebook in notebooks.items():
        for number, cell in enumerate(notebook.cells, 1):
            if found := _leak(cell.source.encode(errors="ignore"), secrets, regions):
                opening = cell.source.strip().partition("\n")[0][:50]
                place = f"The cell of {file} that starts {opening!r} (cell {number})"
                raise CourseError(f"{name} was not released. {place} holds {found}. Take that out.")
    for file, data in files.items():
        for content in contents_of(data):
            if found := _leak(bytes(content), secrets, regions):
                advice = "Students would get this file: move it elsewhere, or take that out"
                raise CourseError(f"{name} was not released. {file} holds {found}. {advice}.")


def _leak(data: bytes, secrets: Sequence[Secret], regions: list[tuple[str, str]]) -> str | None:
    text = _squeezed(data)
    if found := next((secret.what for secret in secrets if secret.is_in(text)), None):
        return found
    for begin, end in regions:
        # At the end of a line: in a sentence, the words only speak of such a region.
        line_end = rb"[ #=*-]*(?:\r|\n|\\n|</span>)"
        if re.search(re.escape(begin.lower().encode()) + line_end, lower := data.lower()) and (
            end.lower().encode() in lower
        ):
            return f"a region marked {begin}"
    return None


def contents_of(data: bytes | mmap) -> Iterator[bytes | mmap]:
    yield data
    # An archive that cannot be opened here is passed on as it is.
    if data[:2] == b"PK":
        with (
            suppress(zipfile.BadZipFile, zlib.error, RuntimeError, EOFError),
            zipfile.ZipFile(io.BytesIO(data)) as archive,
        ):
            yield from map(archive.read, archive.infolist())


def _squeezed(data: bytes) -> bytes:
    plain = _ENTITY.sub(lambda entity: html.unescape(entity[0].decode()).encode(), _ESCAPES.sub(b"", data))
    return plain.translate(None, _IGNORED)

"""The papers and their keys, as PDF. exam.typ lays them out."""

import base64
import hashlib
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from io import BytesIO
from pathlib import Path

from pypdf import PdfWriter

from bdt_course.classroom.exam.versions import ExamQuestion, Variant, fingerprint
from bdt_course.errors import CourseError
from bdt_course.exercises.card import points_text
from bdt_course.text.background import Quotation, background
from bdt_course.text.book import Book
from bdt_course.typesetting.literals import array, call, content, string
from bdt_course.typesetting.markdown import markup, phrase
from bdt_course.typesetting.passages import passage_markup, statement_markup, text_markup
from bdt_course.typesetting.pdf import pdf

_TEMPLATE = Path(__file__).with_name("exam.typ")
# Typst needs about 15 MB for each version that it sets at once.
_AT_A_TIME = 20
_QUOTED = ("prose", "statement", "proof", "exercise")


@dataclass(frozen=True)
class Exam:
    book: Book
    title: str
    paper: str
    versions: int
    questions: Sequence[ExamQuestion]

    def code(self, version: int) -> str:
        """The letters follow from the numbers, so a key with the same code is sure to be for the same numbers."""
        asked = [(each.exercise.number, fingerprint(each.variant(version).given)) for each in self.questions]
        letters = base64.b32encode(hashlib.sha256(repr(asked).encode()).digest()).decode()
        return f"{version}-{''.join(letter for letter in letters if letter not in 'IO234567')[:3]}"

    def papers(self) -> bytes:
        return self._document("paper", self._asked)

    def keys(self) -> bytes:
        return self._document("key", self._answered)

    def _document(self, kind: str, setting: Callable[[Variant], list[str]]) -> bytes:
        opening = f"#show: exam.with({string(self.title)}, {string(self.paper)})\n#let shared = {self._shared}\n"
        versions = [self._version(kind, number, setting) for number in range(1, self.versions + 1)]
        whole, file = PdfWriter(), BytesIO()
        batches = (opening + "".join(versions[at : at + _AT_A_TIME]) for at in range(0, self.versions, _AT_A_TIME))
        with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
            for part in pool.map(partial(pdf, _TEMPLATE), batches):
                whole.append(BytesIO(part))
        whole.add_metadata({"/Title": f"{self.title}: {kind}s"})
        whole.write(file)
        return file.getvalue()

    def _version(self, kind: str, number: int, setting: Callable[[Variant], list[str]]) -> str:
        own = []
        for question in self.questions:
            with _naming(question):
                own.append(array(setting(question.variant(number))))
        return call(kind, string(self.title), string(self.code(number)), "..shared", array(own))

    @cached_property
    def _shared(self) -> str:
        """What every question leans on, and then each question with the rest of what it leans on."""
        leant_on = [
            {each for each in background(self.book, question.exercise) if each.passage.role in _QUOTED}
            for question in self.questions
        ]
        common = set.intersection(*leant_on) if len(leant_on) > 1 else set()
        questions = map(self._question, self.questions, (each - common for each in leant_on))
        return array([array(map(_quotation, sorted(common))), array(questions)])

    @staticmethod
    def _question(question: ExamQuestion, quoted: set[Quotation]) -> str:
        exercise = question.exercise
        with _naming(question):
            fields = {
                "number": string(exercise.number),
                "title": phrase(exercise.title),
                "points": f"{question.points:g}",
                "worth": string(points_text(question.points)),
                "background": array(map(_quotation, sorted(quoted))),
                "statement": content(statement_markup(exercise.statement, exercise.cells)),
            }
        return f"({', '.join(f'{name}: {value}' for name, value in fields.items())})"

    @staticmethod
    def _asked(variant: Variant) -> list[str]:
        blanks = (array([phrase(label), array(map(str, shape))]) for label, shape in variant.form.blanks.items())
        return [content(markup(variant.form.shown)), array(blanks), str(variant.form.room)]

    @staticmethod
    def _answered(variant: Variant) -> list[str]:
        idea = [f"**The idea.** {variant.idea}"] * bool(variant.idea)
        shown, marking = markup(variant.form.shown), markup("\n\n".join(variant.form.key + idea))
        return [str(variant.form.marked_against_statement).lower(), content(shown), content(marking)]


def _quotation(quotation: Quotation) -> str:
    passage = quotation.passage
    if passage.role in ("statement", "exercise"):
        label = f"**{passage.place}{f' ({passage.title})' * bool(passage.title)}.** "
        return content(text_markup(label + passage.text))
    return content(passage_markup(passage))


@contextmanager
def _naming(question: ExamQuestion) -> Iterator[None]:
    try:
        yield
    except CourseError as error:
        raise CourseError(f"Exercise {question.exercise.number}: {error}") from None

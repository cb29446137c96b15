"""A chapter's frozen questions: the grader's key, and the part of it that students get."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from bdt_course.exercises.kind import Question
from bdt_course.exercises.kinds.written import WrittenQuestion
from bdt_course.exercises.outline import Entry
from bdt_course.exercises.storing import KEY_FORMAT, dumps, loads, named_if_damaged, record, usable_key


@record("Key")
@dataclass(frozen=True)
class Key:
    """Questions with hidden cases are drawn three times: to be scored, for the bundle, and for feedback to quote.

    Only a bundle's key has ``entries``. Elsewhere the notebook itself is at hand.
    """

    chapter: str
    questions: dict[str, Question]
    visible: dict[str, Question] = field(default_factory=dict)
    quotable: dict[str, Question] = field(default_factory=dict)
    written: dict[str, WrittenQuestion] = field(default_factory=dict)
    solutions: str = ""
    entries: dict[str, Entry] = field(default_factory=dict)

    def for_students(self) -> "Key":
        drawn = {name: self.visible[name] if q.hidden_cases else q for name, q in self.questions.items()}
        return Key(self.chapter, {name: question.for_students() for name, question in drawn.items()})

    def dumps(self) -> str:
        questions = {name: question.stored() for name, question in self.questions.items()}
        # The format stands alone on the first line, so that it can be read whatever follows it.
        return f'{{"format":{KEY_FORMAT},\n"key":{dumps(replace(self, questions=questions))}}}\n'


def parse_key(text: str, origin: str | Path = "The key") -> Key:
    with named_if_damaged(origin):
        key: Key = loads(usable_key(text, origin))["key"]
    return key


def read_key(path: Path) -> Key:
    return parse_key(path.read_text(encoding="utf-8"), path)

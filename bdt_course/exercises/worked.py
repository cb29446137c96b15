"""A worked solution as Markdown, and ``fill``, with which a by-hand working is written."""

import inspect
import re
from typing import Any

from bdt_course.exercises.authoring import Chapter
from bdt_course.exercises.plain import to_plain
from bdt_course.exercises.writing import tex


def fill(template: str, **values: Any) -> str:
    """Put each value where the template has ``<<name>>``. With ``<<(name)>>``, a negative one gets brackets.

    Numbers have four significant figures, a vector is written (1, 2), a table is a TeX matrix, and text is left as
    it is. Braces mean nothing here, so TeX needs no escaping.
    """

    def written(place: re.Match[str]) -> str:
        value = values[place["name"]]
        text = value if isinstance(value, str) else tex(to_plain(value))
        return f"({text})" if place["bracket"] and text.startswith("-") else text

    return re.sub(r"<<(?P<bracket>\()?(?P<name>\w+)\)?>>", written, inspect.cleandoc(template))


def worked_solution(chapter: Chapter, name: str, given: dict[str, Any] | None = None) -> str:
    """The idea, and then the answer. An exercise with variants is worked on the numbers ``given``."""
    exercise = chapter.exercises.get(name) or chapter.written_questions[name]
    return "\n\n".join(block for block in [idea(chapter, name, given), *exercise.explain(given or {})] if block)


def idea(chapter: Chapter, name: str, given: dict[str, Any] | None) -> str:
    words = chapter.ideas.get(name, "")
    return chapter.exercises[name].in_words_of(words, given) if given else words

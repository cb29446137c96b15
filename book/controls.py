"""An exercise's place for its answer, as Markdown with HTML. page/exercise.js brings it to life."""

from html import escape
from math import prod
from typing import Any

import numpy as np

from bdt_course.exercises.authoring import Chapter
from bdt_course.exercises.kind import PageForm
from bdt_course.exercises.plain import show
from bdt_course.exercises.worked import worked_solution
from book.bdt_page.versions import LOGIN


def described(chapter: Chapter, name: str, form: PageForm) -> dict[str, Any]:
    """All that the page shows of one version, as plain data."""
    given = form.question.given(LOGIN) if form.question.givens and not form.steps else {}
    working = worked_solution(chapter, name, given) if chapter.exercises[name].public_working else ""
    # Lists, because a notebook's metadata is saved with its keys sorted.
    numbers = [[symbol, show(value)] for symbol, value in given.items()]
    return {"numbers": numbers, "fields": [*form.fields.items()], "steps": [*form.steps.items()], "working": working}


def answer_box(name: str, stub: str, versions: list[dict[str, Any]], **data: Any) -> str:
    """A template is the answer cell's text, with ``...`` for each thing that the reader gives."""
    if fields := versions[0]["fields"]:
        entries = [f'    "{part}": {np.full(shape, "...").tolist()},'.replace("'", "") for part, shape in fields]
        form, template, control = "fields", "\n".join([f"{name} = {{", *entries, "}"]), _fields(fields)
    elif steps := versions[0]["steps"]:
        form, template, control = "order", f'{name} = "..."', _steps(steps)
    else:
        form, template, control = "code", "", f'<pre class="stub">{_on_one_line(stub)}</pre>'
    numbers = [_numbers(each["numbers"], place, len(versions)) for place, each in enumerate(versions)]
    workings = [_working(each["working"]) for each in versions]
    return _box([*numbers, control, *workings], name=name, form=form, template=template, **data)


def written_box(name: str, **data: Any) -> str:
    return _box([], name=name, form="written", **data)


def _box(blocks: list[str], **data: Any) -> str:
    attributes = "".join(f' data-{key}="{_on_one_line(str(value))}"' for key, value in data.items() if value != "")
    return "\n\n".join([f'<div class="answer"{attributes} data-pagefind-ignore>', *filter(None, blocks), "</div>"])


def _on_one_line(text: str) -> str:
    """In Markdown, a blank line would end the HTML."""
    return escape(text).replace("\n", "&#10;")


def _numbers(numbers: list[list[str]], place: int, count: int) -> str:
    title = "Your numbers" + f", set {place + 1} of {count}" * (count > 1)
    rows = "".join(f"<div><dt>{escape(name)}</dt><dd>{_on_one_line(text)}</dd></div>" for name, text in numbers)
    return f'<div class="numbers"{" hidden" * bool(place)}><p>{title}</p><dl>{rows}</dl></div>' * bool(numbers)


def _fields(fields: list[tuple[str, list[int]]]) -> str:
    rows = []
    for part, shape in fields:
        labels = [f"{part}, entry {n + 1} of {prod(shape)}" if shape else part for n in range(prod(shape))]
        inputs = "".join(f'<input type="text" aria-label="{escape(label)}" placeholder="...">' for label in labels)
        rows.append(f'<div data-part="{escape(part)}"><span>{escape(part)}</span><span>{inputs}</span></div>')
    return f'<div class="fields">{"".join(rows)}</div>'


def _steps(steps: list[tuple[str, str]]) -> str:
    items = [f'<li data-letter="{letter}"><b>{letter}</b><div>\n\n{text}\n\n</div></li>' for letter, text in steps]
    return "\n".join(['<ul class="steps">', *items, "</ul>"])


def _working(markdown: str) -> str:
    summary = "<summary>The working, on these numbers</summary>"
    return f'<details class="working" hidden>{summary}\n\n{markdown}\n\n</details>' * bool(markdown)

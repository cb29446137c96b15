"""What the page's worker calls. Requests and replies are JSON."""

import json
import re
from dataclasses import replace
from typing import Any

import numpy as np

from bdt_course.exercises.card import Card
from bdt_course.exercises.diagnosis.errors import meaning_of
from bdt_course.exercises.outline import outline_of
from bdt_course.exercises.plain import show
from bdt_course.exercises.session import check_among, current_session, start
from bdt_course.exercises.verdict import Verdict

from .running import ABSENT, LACKING, Cells, Run
from .stored_data import use_stored_data_sets
from .versions import LOGIN, choose_numbers

_NOT_A_NUMBER = "`{label}` cannot be read. Type a number or an expression, such as `0.75`, `3 / 4` or `sqrt(2)`."
_COMMA = "`{label}` has a comma. Type one number in each field, as in `1500` or `1.5`."


class Page:
    def __init__(self, chapter: str, cells: list[dict[str, Any]]) -> None:
        """``cells`` are those of the chapter's notebook, without the one that carries the library."""
        start(chapter)
        use_stored_data_sets()
        code = [cell for cell in cells if cell["cell_type"] == "code"]
        sources = {cell["id"]: "".join(cell["source"]) for cell in code}
        answers = {cell["id"] for cell in code if cell["metadata"].get("nbgrader", {}).get("solution")}
        self.cells = Cells(sources, answers)
        self._entries = outline_of(cells)

    def reply(self, text: str) -> str:
        """A request names a ``cell``, and has the reader's ``sources`` by cell. To have the cell's answer judged it
        adds the ``exercise``, the number of its ``version`` if it has several, and the ``fields`` typed in.
        """
        request = json.loads(text)
        with np.printoptions(), np.errstate():
            run = self.cells.run(request["cell"], request["sources"])
            if "exercise" not in request:
                return json.dumps({"output": run.output, "error": run.error})
            card = self._card(request["exercise"], request["version"], request["fields"], run)
        marks = {"judged": card.verdict.state == "judged", "score": card.verdict.score}
        return json.dumps({"output": run.output, "card": card._repr_html_(), **marks})

    def _card(self, name: str, version: int, fields: list[list[str]], run: Run) -> Card:
        def unchecked(reason: str, trace: str = "") -> Card:
            return Card(name, Verdict(0, "not checked", reason, traceback=trace), title=self._entries[name].title)

        if faults := dict.fromkeys(filter(None, (_field_fault(*field) for field in fields))):
            return unchecked(" ".join(faults))
        if run.error:
            return unchecked(f"Your code stopped with an error. {_advice(name, run.error)}".strip(), run.error)
        if name not in run.names:
            return unchecked(f"Nothing is named `{name}`. If you have renamed your answer, change its name back.")
        if version:
            choose_numbers(name, version)
        card = check_among(run.names, name, run.names[name], LOGIN)
        # An import inside a function fails only when the function is judged, and is no mistake of the reader's.
        results = "".join(part.illustration.actual for part in card.verdict.parts if part.illustration)
        for module, library in ABSENT.items():
            if f"No module named '{module}" in results:
                return unchecked(LACKING.format(library))
        return replace(card, login="")


def _advice(exercise: str, trace: str) -> str:
    """The page shows the reader's numbers as ``gap = 0.07``, so it is natural to use them by name."""
    error = trace.rpartition("\n")[2]
    if not (unknown := re.match(r"NameError: name '(\w+)'", error)):
        meaning = meaning_of(error)
        return meaning[:1].upper() + meaning[1:]
    key, name = current_session().bundled, unknown[1]
    given = question.given(LOGIN) if key and (question := key.questions[exercise]).givens else {}
    if name not in given:
        return ""
    return f"To use one of your numbers by name, first set it: `{name} = {' '.join(show(given[name]).split())}`."


def _field_fault(label: str, expression: str) -> str:
    """The reader sees fields and not the code made of them, so a traceback would not help."""
    try:
        value = eval(f"[{expression}]", {"np": np})
    except ZeroDivisionError:
        return f"`{label}` divides by zero."
    except Exception:
        return (_COMMA if "," in expression else _NOT_A_NUMBER).format(label=label)
    return _COMMA.format(label=label) if len(value) > 1 else ""

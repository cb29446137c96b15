"""The feedback page: one file that a student can read offline."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from bdt_course.exercises.card import prose_html, verdict_html
from bdt_course.exercises.outline import EXERCISE_HEADING
from bdt_course.exercises.plain import show
from bdt_course.exercises.writing import steps_markdown
from bdt_course.grading.assignment import ReleasedNotebook
from bdt_course.grading.markup import STYLE, code_html, comment_html, markdown_html
from bdt_course.grading.result import Adjustment, Standing, score_text


def _numbers(given: dict[str, Any]) -> str:
    """A matrix keeps its rows in line."""
    return "\n".join(
        f"{name} = " + show(each).replace("\n", "\n" + " " * (len(name) + 3)) for name, each in given.items()
    )


PAGES = Environment(
    loader=PackageLoader("bdt_course.grading"), autoescape=True, undefined=StrictUndefined, auto_reload=False
)
PAGES.globals["shared_style"] = STYLE
PAGES.filters.update(
    card=lambda verdict: Markup(verdict_html(verdict)),
    code=code_html,
    comment=comment_html,
    g=score_text,
    markdown=markdown_html,
    steps=steps_markdown,
    numbers=_numbers,
    prose=lambda text: Markup(prose_html(text)),
    signed=lambda points: f"{'−' if points < 0 else '+'}{score_text(abs(points))}",
)


def feedback_page(
    student: str,
    released: ReleasedNotebook,
    standings: Sequence[Standing],
    notes: Sequence[str] = (),
    problem: str = "",
    penalty: float = 0.0,
    adjustment: Adjustment | None = None,
    right_answers: Mapping[str, Markup] | None = None,
) -> str:
    standings = [standing for standing in standings if standing.mark.notebook == released.name]
    return PAGES.get_template("feedback.html").render(
        student=student,
        title=page_title(released),
        standings=standings,
        statements={slot.name: statement_html(released.statement(slot)) for slot in released.slots if slot.graded},
        total=round(
            sum(standing.score or 0 for standing in standings) - penalty + (adjustment.points if adjustment else 0), 6
        ),
        possible=sum(standing.mark.points for standing in standings),
        waiting=sum(standing.mark.points for standing in standings if standing.score is None),
        notes=notes,
        problem=problem,
        penalty=penalty,
        adjustment=adjustment,
        right_answers=right_answers or {},
    )


def page_title(released: ReleasedNotebook) -> str:
    heading = re.match(r"# (.+)", released.slots[0].source) if not released.slots[0].is_code else None
    return heading[1] if heading else released.name


@lru_cache(maxsize=256)
def statement_html(statement: str) -> Markup:
    return markdown_html(EXERCISE_HEADING.sub("", statement))

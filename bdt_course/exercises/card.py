"""A verdict as HTML, for a notebook and for the feedback page."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape, unescape

from bdt_course.exercises.verdict import Illustration, Part, Verdict

GREEN, AMBER, RED, GREY = "#00875f", "#c77f00", "#d55e00", "#8a8a8a"
_VALUE = "margin:0;padding:0;border:0;background:none;color:inherit;white-space:pre-wrap;overflow-wrap:anywhere"


@dataclass(frozen=True, repr=False)
class Card:
    """What ``check`` returns. Its plain text is the score alone, which nbgrader reads as partial credit.

    ``login`` is the one that picked the student's variant, and ``printed`` is what the answer printed when called.
    """

    name: str
    verdict: Verdict
    score_only: bool = False
    title: str = ""
    login: str = ""
    warning: str = ""
    printed: str = ""

    def __repr__(self) -> str:
        # Good form must pass nbgrader's Validate, but is no score to save in a student's notebook.
        if self.verdict.state == "well formed" and "NBGRADER_EXECUTION" not in os.environ:
            return "form checked: to be judged at grading"
        return repr(float(self.verdict.score))

    def __str__(self) -> str:
        """For ``print``, where a bare score would pass off a check of form as full marks."""
        lines = re.sub(r"<(?:div|summary)", "\n<", (self._repr_html_() or repr(self)).replace("<pre", " <pre"))
        return re.sub(r"\n+", "\n", unescape(re.sub(r"<[^>]*>", "", lines))).strip()

    def _repr_html_(self) -> str | None:
        if self.score_only:
            return None
        extras = [f"<strong>{prose_html(self.warning)}</strong>"] * bool(self.warning)
        extras += [f"Checked for the login <code>{escape(self.login)}</code>."] * bool(self.login)
        extras += [_printed_html(self.printed)] * bool(self.printed.strip())
        return verdict_html(self.verdict, f"{escape(self.title or self.name)}: ", extras)


def unchecked(name: str, title: str, reason: str) -> Card:
    """A card that says why there was nothing to judge."""
    return Card(name, Verdict(0, "not checked", reason), title=title)


def verdict_html(verdict: Verdict, label: str = "", extras: Sequence[str] = ()) -> str:
    marks = f"{verdict.score:g} of {points_text(verdict.points)}"
    colour, heading = {
        "not started": (GREY, "not started"),
        "not checked": (AMBER, "not checked"),
        "well formed": (GREY, "form checked"),
        "refused": (RED, marks),
        "judged": (GREEN if verdict.full else AMBER if verdict.score else RED, marks),
    }[verdict.state]
    blocks = [f"<strong>{label}{heading}</strong>"]
    if verdict.message:
        blocks.append(prose_html(verdict.message))
    blocks += [f"<strong>Hint.</strong> {prose_html(hint)}" for hint in verdict.hints]
    blocks += [f"<strong>What to check.</strong> {prose_html(text)}" for text in verdict.self_checks]
    first_failure = next((part for part in verdict.parts if part.illustration), None)
    blocks += [_part_html(part, unfolded=part is first_failure) for part in verdict.parts]
    if verdict.traceback:
        blocks.append(f'<pre style="{_VALUE}">{escape(verdict.traceback)}</pre>')
    return box_html("".join(f'<div style="margin:.25em 0">{block}</div>' for block in [*blocks, *extras]), colour)


def box_html(body: str, colour: str = GREY) -> str:
    style = f"border-left:5px solid {colour};background:{colour}14;padding:.5em .9em;line-height:1.45"
    return f'<div class="bdt-card tex2jax_ignore mathjax_ignore" style="{style}">{body}</div>'


def values_html(values: dict[str, str]) -> str:
    rows = "".join(
        f'<div style="display:flex;flex-wrap:wrap;gap:0 1em;margin:.2em 0"><span style="flex:none;min-width:9em">'
        f'{escape(name)}</span><pre style="{_VALUE};white-space:pre;overflow-x:auto">{escape(text)}</pre></div>'
        for name, text in values.items()
    )
    return f'<div style="margin:.3em 0 .3em 1.2em">{rows}</div>'


def points_text(points: float) -> str:
    return f"{points:g} point{'' if points == 1 else 's'}"


def _part_html(part: Part, unfolded: bool) -> str:
    earned = part.points if part.passed else 0
    line = f"{'✓' if part.passed else '✗'} {prose_html(part.title)} ({earned:g}/{part.points:g})"
    if part.remark:
        line += f": {prose_html(part.remark)}"
    return line + (_illustration_html(part.illustration, unfolded) if part.illustration else "")


def _illustration_html(example: Illustration, unfolded: bool) -> str:
    results = {"expected": example.expected, "your result": example.actual, "to try it, run": example.code}
    values = values_html(example.inputs) + values_html({name: text for name, text in results.items() if text})
    title = "where it fails" if example.actual else "try your method on other numbers"
    summary = f'<summary style="display:list-item;cursor:pointer">{title}</summary>'
    return f'<details style="margin-left:1.2em"{" open" if unfolded else ""}>{summary}{values}</details>'


def _printed_html(text: str) -> str:
    summary = '<summary style="display:list-item;cursor:pointer">what your code printed</summary>'
    lines = f'<pre tabindex="0" style="{_VALUE};max-height:8em;overflow:auto">{escape(text)}</pre>'
    return f"<details open>{summary}{lines}</details>"


def prose_html(text: str) -> str:
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text))

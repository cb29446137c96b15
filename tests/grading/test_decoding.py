"""Whatever a run sends, the judge gets plain data, and nothing that it keeps can run in a browser."""

import json
import re

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbconvert.filters import markdown2html

from bdt_course.exercises.card import verdict_html
from bdt_course.exercises.plain import NotPlain, to_plain
from bdt_course.exercises.storing import loads
from bdt_course.grading.execution import Check, decode_outcomes
from bdt_course.grading.markup import inert_html, inert_markdown, markdown_html
from bdt_course.grading.outputs import as_saved, clean_outputs
from bdt_course.grading.sandbox.process import decode_reply
from bdt_course.grading.sandbox.watchdog import Stopped
from tests.chapter_tools import chapter

WORDS = ["output_type", "stream", "error", "data", "text", "name", "stdout", "image/png", "joint", "loss", "risk", "$"]
leaves = st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from([*WORDS, "\ud800", 10**400])
values = st.recursive(
    leaves, lambda v: st.lists(v, max_size=4) | st.dictionaries(st.sampled_from(WORDS), v), max_leaves=12
)
QUESTIONS = chapter("01_bayes_risk").outline().questions


@given(st.binary(max_size=40) | values.map(lambda value: json.dumps(value).encode()) | st.just(b"[" * 100_000))
def test_a_reply_without_its_ticket_is_refused(data):
    with pytest.raises(Stopped):
        decode_reply(data, "ticket")


@settings(max_examples=300)
@given(values)
def test_junk_is_judged_without_an_error_and_earns_no_full_marks(value):
    def reply(request):
        return {"value": value, "outcomes": [[value, "", ""]] * len(loads(request.get("cases", "[]")))}

    for name, question in QUESTIONS.items():
        verdict = question.examine(Check(name, "login", True, False, reply, {}), reveal=True).verdict
        assert verdict.score == 0 if question.hidden_cases else verdict.score < question.points
        verdict_html(verdict).encode()
    assert len(decode_outcomes({"outcomes": [value]}, 1)) == 1


@settings(max_examples=300)
@given(st.sampled_from(["stream", "error", "display_data", "execute_result"]), values)
def test_cleaned_outputs_are_valid_and_hold_no_markup(kind, value):
    fields = {"name": "stdout", "text": [value], "ename": "E", "evalue": "", "traceback": [value]}
    data = {"text/html": "<script>", "image/svg+xml": "<svg>", "image/png": value, "text/plain": value}
    (cleaned,) = as_saved([clean_outputs([value, {"output_type": kind, "data": data, "area": value, **fields}])])
    cell = nbformat.v4.new_code_cell()
    nbformat.validate(nbformat.from_dict({**cell, "outputs": cleaned}), "code_cell", version=4)
    assert cleaned and "<s" not in json.dumps(cleaned)


def test_depth_and_size_are_limited():
    nested = []
    nested.append(nested)
    for answer in (nested, range(10**9)):
        with pytest.raises(NotPlain):
            to_plain(answer)


HOSTILE = [
    "<script>alert(1)</script>",
    "<img src=x onerror=alert(1)>",
    "<<script>script>alert(1)<</script>/script>",
    "[x](javascript:alert(1))",
    "[x]( JaVa&#115;cript:alert(1))",
    "[x]: javascript:alert(1)\n\n[x]",
    "<javascript:alert(1)>",
    '<a href="javascript:alert(1)">x</a> <b onclick="alert(1)">x</b>',
    "<svg><script>alert(1)</script></svg>",
    '![x" onerror="alert(1)](x)',
    r"$\href{javascript:alert(1)}{x}$",
    r"$\text{<script>alert(1)</script>}$",
    r"$$\text{</math><img src=x onerror=alert(1)>}$$",
    "\\begin{align}<img src=x onerror=alert(1)>\\end{align}",
]


@pytest.mark.parametrize("source", HOSTILE)
def test_markdown_is_inert_in_feedback_and_in_formgrader(source):
    for page in (markdown_html(source), markdown2html(inert_markdown(source, {})), inert_html(source)):
        assert not re.search(r"<script|<[a-z][^>]* on[a-z]+=[\"a]|href=\"\s*java", page, re.IGNORECASE), page
    assert "\\href" not in inert_markdown(source, {}) + inert_html(source)


def test_honest_markdown_keeps_its_meaning():
    text = "See [this](https://example.org/a) and ![plot](attachment:image.png), with $E[x](y) \\le \\delta$."
    assert inert_markdown(text, {"image.png": {}}) == text
    assert inert_markdown("$a<b$", {}) == "$a< b$"
    assert "<math" in markdown_html("$$\\begin{aligned} a &= b \\\\ c &< d \\end{aligned}$$")
    assert "data:image/png;base64,AAAA" in markdown_html("![](attachment:a.png)", {"a.png": {"image/png": "AAAA"}})

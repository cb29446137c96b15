import re
from collections import Counter

import pytest

from bdt_course.text.passages import markdown_passages, passages
from bdt_course.text.places import Place, mentions
from tests.chapter_tools import CHAPTERS, chapter, notebook


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("By Theorem 1.3, 0.5 is best.", {"Theorem 1.3": "Theorem 1.3"}),
        ("Corollaries 8.4 and 9.2.", {"Corollaries 8.4": "Corollary 8.4", "9.2": "Corollary 9.2"}),
        ("Chapters 1, 2 and\n12", {"Chapters 1": "Chapter 1", "2": "Chapter 2", "12": "Chapter 12"}),
        ("the theorem 3 times", {}),
        ("Chapters 12 and 13 of Devroye", {}),
        ("Theorem 1.3 of Chapter 1", {"Theorem 1.3": "Theorem 1.3", "Chapter 1": "Chapter 1"}),
    ],
)
def test_mentions(text, expected):
    assert {text[found.start : found.end]: str(found.place) for found in mentions(text)} == expected


def test_a_comment_in_code_is_no_heading():
    found = [*markdown_passages("## 3.2 Odds\n\n```python\n# a comment\n```")]
    assert [(passage.role, passage.place) for passage in found] == [
        ("heading", Place("Section", "3.2")),
        ("prose", None),
    ]


@pytest.mark.parametrize("chapter_id", CHAPTERS)
def test_a_chapter_is_read_whole(chapter_id):
    cells, solutions = notebook(chapter_id).cells, chapter(chapter_id)
    found, text = passages(cells), "\n".join(cell.source for cell in cells)
    roles = Counter(passage.role for passage in found)
    assert {place for passage in found for place in passage.cells} == set(range(len(cells)))
    assert roles["exercise"] == len(solutions.exercises) + len(solutions.written_questions)
    assert roles["statement"] == text.count("alert-info")
    assert roles["prompt"] == text.count("**Predict, then explore.**")
    assert roles["proof"] == text.count("\\blacksquare")
    assert not [passage.text for passage in found if re.search(r"</?(div|details)|.\*\*Proof", passage.text, re.DOTALL)]
    assert {passage.place.chapter for passage in found if passage.place} == {int(chapter_id[:2])}

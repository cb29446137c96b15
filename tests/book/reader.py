"""A reader at a chapter's page, and the answers that a test gives there."""

import re
from dataclasses import dataclass
from functools import cache

import numpy as np

from book.bdt_page.versions import LOGIN
from tests.chapter_tools import chapter

# Generous, because it only ends a test that has already failed.
PATIENCE = 90_000
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}


@cache
def samples(chapter_id, name, version=0):
    """The right answers and the (mistake, hint) pairs of the solutions, as answer cells, on the site's variant."""
    solutions = chapter(chapter_id)
    exercise = solutions.exercises[name]
    question = exercise.page_forms(solutions.rng("site", name, "visible"))[version].question
    question = exercise.restored(question)
    return exercise.right_answers(question, LOGIN), exercise.wrong_answers(question, LOGIN)


def value_of(name, cell):
    exec(cell, names := {})
    return names[name]


def typed_numbers(name, cell, parts):
    return [repr(float(number)) for part in parts for number in np.ravel(value_of(name, cell)[part])]


@dataclass
class Reader:
    page: object
    problems: list
    responses: list

    def box(self, name):
        return self.page.locator(f".answer[data-name={name}]")

    def type_code(self, place, code):
        place.locator("textarea, .cm-content").focus()
        place.locator(".cm-content").fill(code)

    def give(self, name, cell):
        """Put an answer cell's answer into the exercise's own form."""
        box = self.box(name)
        form = box.get_attribute("data-form")
        if form == "code":
            self.type_code(box, cell)
        elif form == "fields":
            for entry, number in zip(box.locator("input").all(), self.numbers(name, cell), strict=True):
                entry.fill(number)
        else:
            while box.locator(".proof-so-far li").count():
                box.locator(".proof-so-far .remove").first.press("Enter")
            for letter in value_of(name, cell):
                box.locator(f"[data-letter={letter}] .add").press("Enter")

    def numbers(self, name, cell):
        parts = self.box(name).locator("[data-part]").evaluate_all("all => all.map((row) => row.dataset.part)")
        return typed_numbers(name, cell, parts)

    def run(self, place):
        """Press Run or Check, and wait for the end."""
        place.locator(".go").press("Enter")
        self.wait(place)

    def wait(self, place):
        place.locator(".go[aria-disabled=false]").wait_for()

    def card(self, name, cell=None):
        if cell is not None:
            self.give(name, cell)
        self.run(self.box(name))
        return self.box(name).locator(".result").inner_text()

    def code_in(self, place):
        return place.locator(".printed").text_content()


def full_marks(card):
    return bool(re.search(r": ([\d.]+) of \1 points?\n", card)) and "✗" not in card

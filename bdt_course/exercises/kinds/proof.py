"""Pick the steps of a proof from among false ones, and put them in a valid order.

A *slot* is a step, sound or false, with its wordings. A *hand* is a variant: one wording from each slot, under a letter
drawn for it. All slots have equally many wordings, so no count over hands tells a sound step from a false one.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from typing import Any

import numpy as np

from bdt_course.errors import CourseError
from bdt_course.exercises.kind import PageForm, kind
from bdt_course.exercises.kinds.proof_question import Hand, ProofQuestion, Wording, listed, typed_letters
from bdt_course.exercises.paper import PaperForm
from bdt_course.exercises.variants import VariedExercise
from bdt_course.exercises.writing import assignment, code_block, escaped

# Far more than a hand needs, so that an answer from another hand is recognized at once. I and O look like digits.
LETTERS = "ABCDEFGHJKLMNPQRSTUVWXYZ"


@kind("proof")
@dataclass
class ProofExercise(VariedExercise[ProofQuestion, Hand]):
    """``needs`` maps each sound step's key to those that it rests on, and ``wrong`` each false step's to its flaw.

    ``step`` and ``false_step`` fill them in. If they are given here instead, the notebook prints the steps itself, and
    the keys are every student's letters.
    """

    variants_share_a_solution = True

    name: str
    points: float
    needs: dict[str, str] = field(default_factory=dict)
    wrong: dict[str, str] = field(default_factory=dict)
    slots: list[list[Wording]] = field(default_factory=list, init=False)
    texts: dict[Wording, str] = field(default_factory=dict, init=False)

    def step(self, key: str, *wordings: str, needs: str = "") -> None:
        """A sound step, in Markdown. ``key`` is one letter, by which ``needs`` and the idea's ``<<A>>`` refer to it."""
        if key in self.needs:
            raise CourseError(f"{self.name} has two steps named {key}.")
        self.needs[key] = needs
        self._add_slot([key] * len(wordings), wordings)

    def false_step(self, *wordings: str, flaws: Sequence[str]) -> None:
        """False statements, of which each student gets one. Give one flaw for all, or one for each."""
        if len(flaws) not in (1, len(wordings)):
            raise CourseError(f"{self.name}: a false step needs a list of one flaw, or of one for each wording.")
        keys = [f"false {len(self.wrong) + place}" for place in range(len(wordings))]
        self.wrong |= {key: flaws[place % len(flaws)] for place, key in enumerate(keys)}
        self._add_slot(keys, wordings)

    def _add_slot(self, keys: list[str], wordings: Sequence[str]) -> None:
        if not wordings or (self.slots and len(wordings) != len(self.slots[0])):
            raise CourseError(f"{self.name}: give all steps equally many wordings, or a count tells which are sound.")
        if len({*wordings, *self.texts.values()}) < len(wordings) + len(self.texts):
            raise CourseError(f"{self.name} has the same wording twice.")
        self.slots.append([(key, place) for place, key in enumerate(keys)])
        self.texts |= zip(self.slots[-1], wordings, strict=True)

    @property
    def varies(self) -> bool:
        return bool(self.slots)

    def draw_variant(self, rng: np.random.Generator) -> Hand:
        if len(self.slots) > len(LETTERS):
            raise CourseError(f"{self.name} has more than {len(LETTERS)} steps.")
        letters = [LETTERS[place] for place in rng.permutation(len(LETTERS))]
        return dict(sorted(zip(letters, (slot[rng.integers(len(slot))] for slot in self.slots), strict=False)))

    def is_given_away(self, variant: Hand) -> bool:
        return variant.keys() == self.public.keys() or self.needs.keys() <= variant.keys()

    def released(self, earlier: ProofQuestion) -> list[Hand]:
        if earlier.needs.keys() != self.needs.keys() or not set(earlier.wordings) <= self.texts.keys():
            raise TypeError("steps have been added or removed")
        return [earlier.hand(place) for place in range(len(earlier.hands))]

    def posed(self, pool: list[Hand]) -> ProofQuestion:
        letters = sorted(self.needs if pool else [*self.needs, *self.wrong])
        if not self.needs or any(len(letter) != 1 or typed_letters(letter) != letter for letter in letters):
            raise CourseError(f"{self.name} needs steps, each named by one capital letter.")
        if both := self.needs.keys() & self.wrong.keys():
            raise CourseError(f"{self.name}: step {min(both)} is in both `needs` and `wrong`.")
        if unknown := set(self.order()) - self.needs.keys():
            raise CourseError(f"{self.name}: a step rests on {min(unknown)!r}, which is not a step in `needs`.")
        if not pool:
            return ProofQuestion(self.name, self.points, "".join(letters), self.needs, self.wrong)
        return ProofQuestion.dealt(self.name, self.points, self.needs, self.wrong, self.texts, pool, self.public)

    def page_forms(self, rng: np.random.Generator) -> list[PageForm]:
        """The public hand alone, with no other wording and no other flaw."""
        if not self.varies:
            return super().page_forms(rng)
        texts = {wording: self.texts[wording] for wording in self.public.values()}
        wrong = {key: self.wrong[key] for key, _ in texts if key in self.wrong}
        question = ProofQuestion.dealt(self.name, self.points, self.needs, wrong, texts, [self.public], self.public)
        return [PageForm(question, steps=question.public_given)]

    def order(self) -> list[str]:
        try:
            return list(TopologicalSorter(self.needs).static_order())
        except CycleError as error:
            circle = " needs ".join(reversed(error.args[1]))
            raise CourseError(f"{self.name}: the steps rest on each other in a circle: {circle}.") from None

    def _letters(self, given: dict[str, Any]) -> dict[str, str]:
        """The reader's letter for each key."""
        keys = {text: key for (key, _), text in self.texts.items()}
        return {keys[text]: letter for letter, text in given.items()} or {k: k for k in [*self.needs, *self.wrong]}

    def _answer(self, letters: dict[str, str]) -> str:
        return "".join(letters[key] for key in self.order())

    def right_answers(self, question: ProofQuestion, login: str) -> list[str]:
        answer = self._answer(self._letters(question.given(login) if self.varies else {}))
        return [assignment(self.name, answer), assignment(self.name, list(answer))]

    def reference_answer(self, question: ProofQuestion) -> str:
        if not self.varies:
            return super().reference_answer(question)
        sound = [[text for (key, _), text in self.texts.items() if key == step] for step in self.order()]
        steps = f'bdt.my_steps("{self.name}", login).items()'
        letters = f"[letter for wordings in sound_steps for letter, text in {steps} if text in wordings]"
        return f"{assignment('sound_steps', sound)}\n{self.name} = {letters}"

    def wrong_answers(self, question: ProofQuestion, login: str) -> list[tuple[str, str]]:
        letters = self._letters(question.given(login) if self.varies else {})
        start = self._answer(letters)[:-1]
        return [
            (assignment(self.name, start + letters[key]), f"Step {letters[key]}: {flaw}")
            for key, flaw in self.wrong.items()
            if key in letters
        ]

    def in_words_of(self, idea: str, given: dict[str, Any]) -> str:
        letters = self._letters(given)
        return re.sub(r"<<(\w)>>", lambda key: letters[key[1]], idea)

    def explain(self, given: dict[str, Any]) -> list[str]:
        letters = self._letters(given)
        return [code_block(f'{self.name} = "{self._answer(letters)}"'), *self._reasons(letters)]

    def paper_form(self, given: dict[str, Any]) -> PaperForm:
        letters = self._letters(given)
        rule = "Half of the points are for choosing just these steps, and the other half for a valid order of them."
        key = [f"**{' '.join(self._answer(letters))}**", rule, *self._reasons(letters)]
        steps = "\n\n".join(f"**{letter}.** {text}" for letter, text in given.items())
        return PaperForm(steps, key, {"The steps, in order": (len(self.needs),)}, room=0)

    def _reasons(self, letters: dict[str, str]) -> list[str]:
        needs = {letters[key]: [letters[each] for each in self.needs.get(key, "")] for key in self.order()}
        rests = [f"{step} rests on {listed(earlier)}" for step, earlier in needs.items() if earlier]
        flaws = sorted(f"- **{letters[key]}:** {escaped(flaw)}" for key, flaw in self.wrong.items() if key in letters)
        return [
            f"Any order will do in which a step follows those that it rests on: {'; '.join(rests)}." if rests else "",
            "\n".join(["The other steps do not belong.\n", *flaws]) if flaws else "",
        ]

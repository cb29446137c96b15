"""A proof as it is stored and judged. ``proof.py`` has the author's side, and says what a hand is."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

from bdt_course.exercises.plain import is_blank
from bdt_course.exercises.storing import record
from bdt_course.exercises.variants import VariedQuestion
from bdt_course.exercises.verdict import FORM_ONLY, Part, Verdict

# A step's key, and the place of this wording among the step's.
Wording = tuple[str, int]
Hand = dict[str, Wording]

_NOT_YOURS = (
    "Each login has its own letters and steps, so an answer does not carry over from another login or from the "
    "published solutions. Run the cell that shows yours again, and work from what it shows."
)


@record("ProofQuestion")
@dataclass(frozen=True)
class ProofQuestion(VariedQuestion):
    """A hand is stored as "B7D0...": letters, with places in the ``stock``. Without hands, all have ``letters``.

    The stock is in alphabetical order. A bundle lacks ``wordings``, which says what each of its texts is.
    """

    name: str
    points: float
    letters: str
    needs: dict[str, str]
    wrong: dict[str, str]
    stock: list[str] = field(default_factory=list)
    wordings: list[Wording] = field(default_factory=list)
    hands: list[str] = field(default_factory=list)
    public_hand: str = ""
    length: int = 0

    @classmethod
    def dealt(
        cls,
        name: str,
        points: float,
        needs: dict[str, str],
        wrong: dict[str, str],
        texts: dict[Wording, str],
        pool: list[Hand],
        public: Hand,
    ) -> Self:
        wordings = sorted(texts, key=texts.__getitem__)
        *hands, public_hand = (
            "".join(f"{letter}{wordings.index(each)}" for letter, each in hand.items()) for hand in [*pool, public]
        )
        stock = [texts[wording] for wording in wordings]
        return cls(name, points, "", needs, wrong, stock, wordings, hands, public_hand, len(needs))

    def for_students(self) -> Self:
        return replace(self, needs={}, wrong={}, wordings=[])

    def _places(self, place: int | None) -> dict[str, int]:
        hand = self.public_hand if place is None else self.hands[place]
        return {letter: int(number) for letter, number in re.findall(r"(\D)(\d+)", hand)}

    def hand(self, place: int | None) -> Hand:
        return {letter: self.wordings[number] for letter, number in self._places(place).items()}

    def _steps_shown(self, place: int | None) -> dict[str, Any]:
        return {letter: self.stock[number] for letter, number in self._places(place).items()}

    @cached_property
    def givens(self) -> list[dict[str, Any]]:
        return [self._steps_shown(place) for place in range(len(self.hands))]

    @property
    def public_given(self) -> dict[str, Any]:
        return self._steps_shown(None)

    def same_variant(self, shown: dict[str, Any], given: dict[str, Any]) -> bool:
        """The letters are enough, and they survive the correction of a misprint."""
        return shown.keys() == given.keys()

    def verdict_on(self, answer: Any, place: int | None) -> Verdict:
        if is_blank(answer):
            return Verdict(self.points, "not started", "Your proof has no steps yet.")
        steps = typed_letters(answer)
        if fault := self._form_fault(steps, self.letters or "".join(self._places(place))):
            return Verdict(self.points, "refused", fault)
        if self.needs:
            keys = {letter: key for letter, (key, _) in self.hand(place).items()}
            return self._marked({step: keys.get(step, step) for step in steps})
        if self.length and len(steps) != self.length:
            return Verdict(self.points, "refused", f"The proof has {self.length} steps, and you gave {len(steps)}.")
        return Verdict(self.points, "well formed", FORM_ONLY)

    def _form_fault(self, steps: str, letters: str) -> str | None:
        if not steps:
            return f'Give the letters as text in quotes, as in "{letters[2::-1]}".'
        if strangers := set(steps) - set(letters):
            fault = f"Your steps are {listed(letters)}. There is no {min(strangers)}."
            return f"{fault} {_NOT_YOURS}" if self.hands else fault
        if repeated := [step for step in steps if steps.count(step) > 1]:
            return f"Step {repeated[0]} is there twice. Give each step at most once."
        return None

    def _marked(self, steps: dict[str, str]) -> Verdict:
        """``steps`` has the key of each letter, in the student's order."""
        keys = list(steps.values())
        chosen = set(keys) == set(self.needs)
        early = [step for i, step in enumerate(steps) if not set(self.needs.get(keys[i], "")) <= set(keys[:i])]
        hints = [f"Step {step}: {self.wrong[key]}" for step, key in steps.items() if key in self.wrong]
        if not hints and not chosen:
            hints = ["Each step that you chose is sound, but the argument has a gap."]
        if not hints and early:
            hints = [f"Step {early[0]} uses something that has not been established by then."]
        parts = [
            Part("the right steps", self.points / 2, chosen),
            Part("those steps in a valid order", self.points / 2, chosen and not early),
        ]
        return Verdict(self.points, "judged", parts=parts, hints=hints)


def typed_letters(answer: Any) -> str:
    """``"CAB"``, ``"c, a, b"`` and ``["C", "A", "B"]`` are the same answer."""
    if isinstance(answer, list) and all(isinstance(step, str) for step in answer):
        answer = "".join(answer)
    return re.sub(r"[\W_]", "", answer).upper() if isinstance(answer, str) else ""


def listed(letters: Iterable[str]) -> str:
    *others, last = sorted(letters)
    return f"{', '.join(others)} and {last}" if others else last

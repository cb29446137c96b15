"""Noticing an answer that was worked under another login."""

from dataclasses import dataclass, field
from typing import Any

from bdt_course.exercises.plain import is_blank


@dataclass
class LoginHistory:
    """For each exercise, the login whose numbers were last shown, and the one that its answer was first given under."""

    shown: dict[str, str] = field(default_factory=dict)
    answered: dict[str, tuple[str, str]] = field(default_factory=dict)

    def warning(self, name: str, login: str, answer: Any) -> str:
        """Empty unless this plain answer seems to have been worked under another login."""
        if name not in self.answered or self.answered[name][0] != repr(answer):
            self.answered[name] = repr(answer), self.shown.get(name, login)
        if (earlier := self.answered[name][1]) == login or not login or is_blank(answer):
            return ""
        if not earlier:
            return "You answered the public version. Run this exercise's cells again to see your own, and rework it."
        return (
            f"You answered this under the login `{earlier}`, and each login has its own version of the exercise. "
            "Change your login back, or run the exercise's cells again and rework your answer."
        )

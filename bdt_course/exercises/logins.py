"""The login, which picks a student's own variant of a question."""

import unicodedata
from typing import Any

NO_LOGIN = "Type your login in the `login` cell near the top and run it, to get your own version of this exercise."
PUBLIC_VERSION = (
    "This is the public version, which earns no marks. To get your own, type your login in the `login` cell near the "
    "top, run that cell, and run this one again."
)
ANSWER_WITHOUT_LOGIN = "There is an answer but no login, so it cannot be checked. Type your login near the top."


def normal_login(login: Any) -> str:
    """A login without the differences that a student would not notice. Empty if there is none."""
    if isinstance(login, bool) or not isinstance(login, str | int):
        return ""
    return unicodedata.normalize("NFKC", str(login)).strip().casefold()

"""Comparing names, ids and headings without the differences that downloads and spreadsheets bring."""

import re
import unicodedata
from functools import lru_cache

LONGEST_ID = 128


@lru_cache(maxsize=1 << 16)
def squashed(text: str) -> str:
    """Letters and digits only, without case or accents.

    >>> squashed("Simulé, Student-7")
    'simulestudent7'
    """
    letters = unicodedata.normalize("NFKD", text).casefold()
    return "".join(c for c in letters if unicodedata.category(c)[0] in "LNM" and not unicodedata.combining(c))


def as_id(text: str) -> str:
    """Text that can be a student's folder on any system. Empty if nothing of it is left."""
    safe = re.sub(r"[^\w.@+'-]+", "_", unicodedata.normalize("NFC", text)).strip(".").lstrip("-")
    return safe.encode()[:LONGEST_ID].decode(errors="ignore") if squashed(safe) else ""


def attempt_id(handle: str, number: int) -> str:
    """Under which an earlier attempt is graded. ``as_id`` makes no id like it."""
    return f"{handle[:100]}~attempt-{number}"


def is_attempt_id(text: str) -> bool:
    return re.search(r"~attempt-\d+$", text) is not None


def without_copy_number(stem: str) -> str:
    """A file's name before a browser or Canvas told it from an earlier one: ``hw (1)``, ``hw-2``."""
    return re.sub(r"(?: ?\(\d{1,3}\)|-\d\d?|-[0-9a-f]{8}-[0-9a-f-]{27}| - Copy| copy)+$", "", stem)

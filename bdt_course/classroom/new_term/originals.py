"""The package's chapters as a course began with them, against which its instructor's edits are told.

A course keeps them. For one that is older than that, ``editions.json.xz`` has every edition of the chapters from
version 0.1.0 until then, oldest first. It is never made again. It is in ``solutions/``, which submissions cannot read.
"""

import json
import lzma
from functools import cache
from pathlib import Path

from bdt_course.classroom.creation import ORIGINALS, chapter_files
from bdt_course.materials import materials_root


def originals(root: Path) -> dict[str, bytes]:
    """By their paths in a course."""
    if (root / ORIGINALS).is_dir():
        return chapter_files(root / ORIGINALS)
    if not (files := chapter_files(root)):
        return {}
    stored = json.loads(lzma.decompress((materials_root() / "solutions/editions.json.xz").read_bytes()))

    @cache
    def distance(name: str, text: int | None) -> int:
        theirs = "" if text is None else stored["texts"][text]
        return len(_lines(files[name].decode(errors="replace")) ^ _lines(theirs))

    # All the files vote, so that an edit to one of them does not pass for another edition.
    edition = min(stored["editions"], key=lambda each: sum(distance(name, each.get(name)) for name in files))
    return {name: stored["texts"][text].encode() for name, text in edition.items()}


def _lines(text: str) -> set[str]:
    return set(map(str.strip, text.splitlines()))

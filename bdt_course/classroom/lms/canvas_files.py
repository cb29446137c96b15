"""Canvas's files: ``name[_LATE]_user_attachment_file`` in a download, and the feedback that goes back under it."""

import io
import json
import math
import re
import zipfile
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from statistics import median

from bdt_course.classroom.course.names import squashed, without_copy_number
from bdt_course.classroom.lms.common import WORK_SUFFIXES, Upload, matches
from bdt_course.classroom.lms.downloads import Entry

_FILE = re.compile(
    r"""(?P<prefix> (?: (?P<hidden_late>LATE_)? anon_(?P<hidden>[A-Za-z0-9]{5})
                      | (?P<label>[^\s]*?) (?P<late>_LATE|_late)? _(?P<user>[1-9]\d{0,19}) )
                    (?: _(?P<attachment>[1-9]\d{0,19}) | (?=_(?:text|link)\.html$) ) ) _(?P<file>.+)""",
    re.VERBOSE,
)
# The kinds of file that can carry feedback, the best first.
_CARRIERS = (".html", ".ipynb", ".zip")


def read_names(entries: Sequence[Entry], names: Collection[str]) -> list[Upload]:
    uploads = []
    for entry, found, below in matches(_FILE, entries):
        # Anonymous ids differ by case alone, which a folder's name can't rely on.
        handle = f"canvas-{found['user'] or 'anon-' + found['hidden'].encode().hex()}"
        late, name = bool(found["late"] or found["hidden_late"]), "/".join([found["file"], *below])
        order, prefix = int(found["attachment"] or 0), found["prefix"] if found["attachment"] else ""
        uploads.append(
            Upload(entry, handle, found["label"] or "", name, order, late=late, prefix=prefix, shown_as=found["file"])
        )
    accounts, holders = defaultdict(list), defaultdict(set)
    for each in _with_numbered_groups(uploads, names):
        accounts[each.handle].append(each)
        holders[each.order, each.name].add(each.handle)
    # A number that comes with several names is no user's id: it is a year, say, in files from somewhere else.
    accounts_files = [files for files in accounts.values() if len({squashed(each.label) for each in files}) == 1]
    placed = []
    for files in accounts_files:
        # Where a group's members are graded one by one, each has the very same attachment.
        last = max(files, key=lambda each: each.order)
        others = sorted(holders[last.order, last.name] - {last.handle}) if last.order else []
        people = [[handle] for handle in (last.handle, *others)] if others else []
        placed += [replace(each, people=people) for each in _with_first_names(_in_attempts(files, names))]
    return placed


def feedback_file(prefix: str, shown_as: str, pages: Mapping[str, bytes]) -> dict[str, bytes]:
    """Canvas shows it under the name of the student's own upload, so it must be a file of that kind."""
    suffix = PurePosixPath(shown_as).suffix.lower() if shown_as else ".ipynb"
    if suffix not in _CARRIERS:
        return {}
    pack = {".html": lambda pages: b"".join(pages.values()), ".ipynb": _notebook, ".zip": _zip}[suffix]
    return {f"{prefix}_feedback{suffix}": pack(pages)}


def _notebook(pages: Mapping[str, bytes]) -> bytes:
    """Jupyter shows a saved page without its styles, until its cell is run."""
    hint = "This is your feedback. To see it laid out in full, run all cells."
    cells: list[dict[str, object]] = [{"cell_type": "markdown", "metadata": {}, "source": hint}]
    for page in map(bytes.decode, pages.values()):
        body = re.sub(r"(?s)<(head|style)\b.*?</\1>", "", page)
        shown = {"output_type": "display_data", "metadata": {}, "data": {"text/html": body}}
        # Without a base of its own, the page's links to its parts would lead to Jupyter.
        code = _SHOW.format(page=repr(re.sub("<title>", '<base href="about:srcdoc"><title>', page, count=1)))
        hidden = {"jupyter": {"source_hidden": True}, "cellView": "form"}
        cells.append(
            {"cell_type": "code", "metadata": hidden, "source": code, "execution_count": None, "outputs": [shown]}
        )
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {"kernelspec": kernel}, "cells": cells}).encode()


_SHOW = """# @title Feedback
from html import escape

page = {page}
frame = f'<iframe sandbox srcdoc="{{escape(page)}}" style="width: 100%; height: 80vh; border: 0"></iframe>'
display({{"text/html": frame}}, raw=True)"""


def _zip(pages: Mapping[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, page in pages.items():
            archive.writestr(zipfile.ZipInfo(name), page)
    return buffer.getvalue()


def _with_numbered_groups(uploads: list[Upload], names: Collection[str]) -> list[Upload]:
    """``team_1_101_9001_hw`` is the work of team_1, and ``name_101_9001_1_hw`` is a file whose name is ``1_hw``.

    One homework's attachments have ids of much the same size, which shows which of the numbers is one.
    """
    other: dict[str, Upload] = {}
    for each in uploads:
        found = re.fullmatch(r"([1-9]\d{0,19})_(.+)", each.name)
        if found and each.label and each.order and not each.late and not each.name.startswith(tuple(names)):
            label = f"{each.label}_{each.handle.removeprefix('canvas-')}"
            other[each.entry.path] = replace(
                each,
                handle=f"canvas-{each.order}",
                label=label,
                name=found[2],
                order=int(found[1]),
                prefix=f"{each.prefix}_{found[1]}",
                shown_as=each.shown_as.partition("_")[2],
            )
    sure = [each.order for each in uploads if each.order and each.entry.path not in other]
    usual = median(sure) if sure else None
    sharing = Counter(label for label, _ in {(each.label, each.handle) for each in uploads})

    def likelier(plain: Upload, group: Upload) -> Upload:
        if usual:
            return min(plain, group, key=lambda each: abs(math.log(each.order / usual)))
        return group if sharing[plain.label] > 2 or int(plain.handle.removeprefix("canvas-")) < 100 else plain

    return [likelier(each, other[each.entry.path]) if each.entry.path in other else each for each in uploads]


def _in_attempts(files: list[Upload], names: Collection[str]) -> list[Upload]:
    """Names carry no attempt. The files are one attempt, but for those that a later upload of the same replaced."""

    def original(upload: Upload) -> str:
        path = PurePosixPath(upload.name)
        numbered = path.suffix.lower() in WORK_SUFFIXES and path.stem not in names
        return str(path.with_name(without_copy_number(path.stem) + path.suffix)) if numbered else upload.name

    def fitness(upload: Upload) -> int:
        suffix = PurePosixPath(upload.shown_as).suffix.lower()
        return _CARRIERS.index(suffix) if suffix in _CARRIERS and upload.prefix else len(_CARRIERS)

    files = sorted(files, key=lambda each: each.order)
    newest, last = {original(each): each.order for each in files}, files[-1]
    kept = {each.entry.path for each in files if each.order == newest[original(each)] and each.late == last.late}
    carrier = min((each for each in reversed(files) if each.entry.path in kept), key=fitness)
    return [
        replace(each, order=last.order, prefix=carrier.prefix, shown_as=carrier.shown_as)
        if each.entry.path in kept
        else each
        for each in files
    ]


def _with_first_names(files: list[Upload]) -> list[Upload]:
    """Canvas renames a second ``helpers.py`` to ``helpers-1.py``. The student may have too, so it gets both names."""
    first = [re.sub(r"^([^/]+?)-(?:\d{1,3}|[0-9a-f]{8}-[0-9a-f-]{27})(?=\.|$)", r"\1", each.name) for each in files]
    claims = Counter((each.order, name) for each, name in zip(files, first, strict=True))
    return files + [
        replace(each, name=name)
        for each, name in zip(files, first, strict=True)
        if name != each.name and claims[each.order, name] == 1 and not name.lower().endswith(WORK_SUFFIXES)
    ]

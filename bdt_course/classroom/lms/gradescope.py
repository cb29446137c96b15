"""Gradescope: a folder for each submission, and ``submission_metadata.yml``, with its authors and its time."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import UTC
from typing import Any

from bdt_course.classroom.course.names import as_id
from bdt_course.classroom.course.times import BadTime, read_time
from bdt_course.classroom.lms.common import Source, Upload, clock_order
from bdt_course.classroom.lms.downloads import Entry, Refused
from bdt_course.errors import CourseError

_METADATA = "submission_metadata.yml"
_AGAIN = "Export the submissions again, and collect the zip as it comes."


class Gradescope(Source):
    name, title = "gradescope", "Gradescope"
    handle_is_id = lists_authors = True

    def uploads(self, entries: Sequence[Entry], names: Collection[str], download: str) -> list[Upload]:
        # A student may upload a file of that name too, but it is further down.
        lists = [entry for entry in entries if self.is_its_own_file(entry) and not any(map(_is_folder, entry.parts))]
        if not lists:
            if entries and all(any(map(_is_folder, entry.parts[:-1][:2])) for entry in entries):
                raise CourseError(f"{download} lacks {_METADATA}, which says whose each folder is. {_AGAIN}")
            return []
        metadata = min(lists, key=lambda entry: len(entry.parts))
        above, submissions, uploads = metadata.parts[:-1], _read(metadata), []
        # Each section has an assignment of its own, whose number is in the export's name unless that was changed.
        named = re.search(r"assignment_(\d+)_export", "/".join([*reversed(above), download]))
        section = named[1] if named else ""
        for entry in entries:
            folder, *below = entry.parts[len(above) :] or [""]
            if below and entry.parts[: len(above)] == above and folder in submissions:
                upload = _upload(entry, "/".join(below), submissions[folder])
                uploads.append(replace(upload, section=section, serial=folder))
        return uploads

    def is_its_own_file(self, entry: Entry) -> bool:
        return entry.parts[-1] == _METADATA


def _is_folder(name: str) -> bool:
    return name.startswith("submission_") and name.removeprefix("submission_").isdigit()


def _read(metadata: Entry) -> dict[str, dict[str, Any]]:
    import yaml

    # Every value stays text, so that the id 007 is not the number 7.
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    try:
        # Gradescope may end the document after one submission, and then go on with the next.
        whole = yaml.load(re.sub(rb"(?m)^(\.\.\.|---)\s*$", b"", metadata.read()), loader)
        return {
            folder: {
                "submitters": [{key: str(value) for key, value in each.items()} for each in facts[":submitters"]],
                "time": str(facts.get(":created_at", "")),
            }
            for folder, facts in whole.items()
        }
    except (Refused, yaml.YAMLError, AttributeError, KeyError, TypeError):
        raise CourseError(f"{metadata.path} is damaged. {_AGAIN}") from None


def _upload(entry: Entry, name: str, facts: dict[str, Any]) -> Upload:
    """A team's work goes under its first member, in the order of their ids."""
    people = sorted((ids, each.get(":name", "")) for each in facts["submitters"] if (ids := _ids(each)))
    if not people or len(people) < len(facts["submitters"]):
        return Upload(entry, "", "", name, fault=f"has a submitter with no e-mail address or id in {_METADATA}")
    (handle, *_), label = people[0]
    try:
        written = read_time(facts["time"])
    except BadTime as reason:
        return Upload(entry, handle, label, name, fault=f"has a time in {_METADATA} that {reason}")
    moment = written.utc(UTC).replace(tzinfo=UTC)
    return Upload(entry, handle, label, name, clock_order(moment), moment, people=[ids for ids, _ in people])


def _ids(submitter: dict[str, str]) -> list[str]:
    """The first is fit to be a folder's name."""
    ids = [value for key in (":email", ":sid") if as_id(value := submitter.get(key, "").strip())]
    return list(dict.fromkeys([as_id(ids[0]).lower(), *ids])) if ids else []

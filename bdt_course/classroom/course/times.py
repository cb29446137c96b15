"""Times as people and LMSs write them. They are kept as nbgrader keeps them: in UTC, with no zone attached."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache
from importlib.resources import files
from pathlib import Path
from zoneinfo import ZoneInfo

from dateutil import parser, tz

from bdt_course.grading.submission import TIMESTAMP

LANGUAGES = ("de", "es", "fr", "nl", "pt")
_LONGEST = 100
_EXAMPLE = "2030-01-31 23:59"

# Hours east of UTC. CST, IST and BST each name several zones, so they count only as the course's own.
_ABBREVIATIONS = {
    **{"Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3},
    **{"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "HST": -10},
    **{"JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13},
}
_ZONED = re.compile(
    r"""(?P<clock>.*(?:\d:\d\d(?:[.,]\d+)?(?:\ ?[ap]\.?m\b\.?)?|\d\ ?[ap]\.?m\b\.?|\dT\d{4,6}))\ ?
    (?: (?:UTC|GMT)?\ ?(?P<sign>[-+])(?P<hours>\d\d?)(?::?(?P<minutes>[0-5]\d))?
      | (?![ap]\.?m\b|uhr)(?P<name>[a-z][\w/+-]*) )""",
    re.IGNORECASE | re.VERBOSE,
)
_AS_STAMPED = re.compile(r"20\d\d-\d\d-\d\d [0-2]\d:\d\d:\d\d(?:\.\d{6})?")


class BadTime(ValueError):
    """The message continues a sentence that begins with the text."""


@dataclass(frozen=True)
class Written:
    """What a clock showed, and its zone if the text named one."""

    clock: datetime
    zone: tzinfo | None

    def utc(self, course_zone: tzinfo) -> datetime:
        return in_utc(self.clock, self.zone or course_zone)


def in_utc(clock: datetime, zone: tzinfo) -> datetime:
    return clock.replace(tzinfo=clock.tzinfo or zone).astimezone(UTC).replace(tzinfo=None)


def on_clock(moment: datetime, zone: tzinfo) -> datetime:
    return moment.replace(tzinfo=UTC).astimezone(zone)


def time_text(moment: datetime, zone: tzinfo) -> str:
    clock = on_clock(moment, zone)
    offset = f", UTC{clock:%z}" if clock.utcoffset() else ""
    return f"{clock:%a %Y-%m-%d %H:%M:%S} ({zone}{offset})"


def span_text(span: timedelta) -> str:
    seconds, parts = max(1, int(span.total_seconds())), []
    for unit, size in (("day", 86400), ("hour", 3600), ("minute", 60), ("second", 1)):
        count, seconds = divmod(seconds, size)
        parts += [f"{count} {unit}{'s' * (count != 1)}"] if count else []
    return " ".join(parts)


def read_span(text: str) -> timedelta | None:
    """A length of time such as ``3 days`` or ``1d 12h``. None if the text is something else."""
    units = {"w": "weeks", "d": "days", "h": "hours", "m": "minutes"}
    part = r"(\d{1,4}(?:\.\d+)?) ?(w(?:eeks?)?|d(?:ays?)?|h(?:ours?|rs?)?|m(?:inutes?|ins?)?),? ?"
    text = " ".join(text.lower().lstrip("+").split())
    if len(text) > _LONGEST or not re.fullmatch(f"(?:{part})+", text):
        return None
    return sum((timedelta(**{units[unit[0]]: float(count)}) for count, unit in re.findall(part, text)), timedelta())


def find_zone(name: str) -> ZoneInfo | None:
    known = _zone_names().get(name.strip().replace(" ", "_").casefold())
    return ZoneInfo(known) if known else None


def read_time(text: str, course_zone: tzinfo = UTC, *, whole_day: bool = False) -> Written:
    """Refuses what could be read in two ways. With ``whole_day``, a date alone means that day's last second."""
    text = " ".join(text.replace("−", "-").split())
    if len(text) > _LONGEST:
        raise BadTime(f"is not a time such as {_EXAMPLE}")
    # dateutil would drop the minutes of 11.59 pm.
    text = re.sub(r"(?<![\d.:])(\d\d?)\.(\d\d)(?![\d.])", r"\1:\2", text)
    # The zone is read here because dateutil takes UTC-5 to be east of Greenwich.
    zoned = _ZONED.fullmatch(text)
    clock = _read_clock(zoned["clock"] if zoned else text, whole_day)
    if not zoned:
        return Written(clock, None)
    if zoned["name"]:
        return Written(clock, _named_zone(zoned["name"], clock, course_zone))
    if int(zoned["hours"]) > 14:
        raise BadTime("has an offset of more than 14 hours")
    offset = timedelta(hours=int(zoned["hours"]), minutes=int(zoned["minutes"] or 0))
    return Written(clock, timezone(-offset if zoned["sign"] == "-" else offset))


def refuse_clock_change(written: Written, course_zone: tzinfo) -> None:
    clock = written.clock.replace(tzinfo=written.zone or course_zone)
    if not tz.datetime_exists(clock) or tz.datetime_ambiguous(clock):
        raise BadTime(f"falls in a change of the clocks in {clock.tzinfo}. Add its offset, such as {clock:%z}")


def _read_clock(text: str, whole_day: bool) -> datetime:
    if _AS_STAMPED.fullmatch(text):
        # Each command reads a whole class's stamps, and dateutil is slow.
        with suppress(ValueError):
            return datetime.fromisoformat(text)
    text = re.sub(r"[^\W\d]+(?:-feira)?\.?", _in_english, text)
    dotted = re.search(r"(?<![\d.])\d\d?\. ?\d\d?\. ?\d{4}", text) is not None
    try:
        # Whatever differs between two readings with different defaults was not in the text.
        clock = parser.parse(text, default=datetime(2000, 1, 1, 0), dayfirst=dotted, tzinfos=_no_zone)
        other = parser.parse(text, default=datetime(2004, 3, 2, 1), dayfirst=dotted, tzinfos=_no_zone)
    except (ValueError, OverflowError):
        raise BadTime(f"is not a time such as {_EXAMPLE}") from None
    if clock.date() != other.date() or str(clock.year) not in text or not 1970 < clock.year < 2200:
        raise BadTime(f"needs a day, a month and a four-digit year, as in {_EXAMPLE}")
    numeric = re.search(r"(?<![\d/:-])\d\d?[^\w:]+\d\d?[^\w:]+\d{4}", text)
    if numeric and not dotted and clock.day <= 12 and clock.day != clock.month:
        raise BadTime(f"could have the day or the month first. Write the year first, as in {_EXAMPLE}")
    if clock.hour == other.hour:
        return clock
    if not whole_day:
        raise BadTime("has no time of day")
    return clock.replace(hour=23, minute=59, second=59)


def _no_zone(name: str | None, offset: int | None) -> None:
    if name or offset:
        raise ValueError("a zone belongs after the time")


def _named_zone(name: str, clock: datetime, course_zone: tzinfo) -> tzinfo:
    for moment in (clock, clock.replace(fold=1), datetime(clock.year, 1, 1), datetime(clock.year, 7, 1)):
        if course_zone.tzname(moment) == name.upper():
            return timezone(course_zone.utcoffset(moment) or timedelta())
    if name.upper() in _ABBREVIATIONS:
        return timezone(timedelta(hours=_ABBREVIATIONS[name.upper()]))
    if zone := find_zone(name):
        return zone
    raise BadTime(f"ends in {name}, which does not name one time zone. Use America/Chicago or -0600, for example")


def _in_english(word: re.Match[str]) -> str:
    return _translations().get(word[0].lower().rstrip("."), word[0])


@cache
def _translations() -> dict[str, str]:
    from babel.dates import get_day_names, get_month_names

    words = dict.fromkeys(("de", "um", "à", "às", "om", "uhr"), "")
    english = get_month_names("wide", locale="en")
    for language in LANGUAGES:
        for day in get_day_names("wide", locale=language).values():
            words |= dict.fromkeys((day.lower(), day.lower().removesuffix("-feira")), "")
        for months in (get_month_names("wide", locale=language), get_month_names("abbreviated", locale=language)):
            words |= {month.lower().rstrip("."): english[number] for number, month in months.items()}
    return words


@cache
def _zone_names() -> dict[str, str]:
    """From tzdata's list, since ``available_timezones`` opens every zone's file."""
    return {name.casefold(): name for name in files("tzdata").joinpath("zones").read_text().split()}


def timestamp_text(moment: datetime) -> str:
    """In UTC, since nbgrader would read an offset as seconds."""
    return f"{moment:%Y-%m-%d %H:%M:%S.%f} UTC"


def stamp_in(folder: Path) -> bytes | None:
    """What a submission's ``timestamp.txt`` holds."""
    path = folder / TIMESTAMP
    return path.read_bytes() if path.is_file() and not path.is_symlink() else None

"""The course's late policy. nbgrader is imported only for an instructor's own plugin."""

import logging
import math
import re
import sys
from datetime import timedelta
from typing import Any

from traitlets import Enum, Float
from traitlets.config import Configurable

from bdt_course.classroom.course.folder import CONFIG_FILE, Course
from bdt_course.classroom.course.settings import store_settings
from bdt_course.classroom.course.times import read_span, span_text
from bdt_course.errors import CourseError
from bdt_course.exercises.card import points_text
from bdt_course.grading.result import score_text

_OURS = "bdt_course.classroom.late_policy.LateDeduction"
_STOCK = "nbgrader.plugins.latesubmission.LateSubmissionPlugin"
_PERIODS = {"hour": 3600, "day": 86400, "week": 7 * 86400, "once": math.inf}
_RULE = re.compile(r"(\d{1,4}(?:[.,]\d\d?)?) ?(%|percent|points?|pts?) ?(?:(?:/|per|an?|each) ?(hour|day|week))?")


class Deduction(Configurable):
    amount = Float(0, min=0, help="How much is taken off, in each period that has begun.").tag(config=True)
    unit = Enum(("percent", "points"), "percent", help="Percent is of the mark earned.").tag(config=True)
    period = Enum(tuple(_PERIODS), "day", help="How often it is taken off.").tag(config=True)
    grace_seconds = Float(0, min=0, help="Lateness that is not counted.").tag(config=True)

    def late_submission_penalty(self, student_id: str, score: float, total_seconds_late: float) -> float:
        counted = total_seconds_late - self.grace_seconds
        periods = max(1, math.ceil(counted / _PERIODS[self.period])) if counted > 0 else 0
        return periods * self.amount * (score / 100 if self.unit == "percent" else 1)


_NOTHING, _EVERYTHING = Deduction(), Deduction(amount=100, period="once")


def _plugin(course: Course) -> Any:
    named = course.config.AssignLatePenalties.get("plugin_class", _STOCK)
    if isinstance(named, type):
        named = f"{named.__module__}.{named.__name__}"
    if named == _OURS:
        return Deduction(**course.config.LateDeduction)
    method = course.config.LateSubmissionPlugin.get("penalty_method", "none")
    if named in (_STOCK, "nbgrader.plugins.LateSubmissionPlugin") and method in ("none", "zero"):
        return _NOTHING if method == "none" else _EVERYTHING
    from nbgrader.preprocessors import AssignLatePenalties

    # An instructor's own plugin lives in the course folder, where nbgrader would be run.
    sys.path.append(str(course.root))
    try:
        step = AssignLatePenalties(config=course.config, log=logging.Logger("late policy", logging.ERROR))
        step.init_plugin()
        return step.plugin_inst
    finally:
        sys.path.remove(str(course.root))


class LatePolicy:
    """Whichever plugin nbgrader's configuration names."""

    def __init__(self, course: Course) -> None:
        try:
            self._plugin = _plugin(course)
        except Exception as error:
            raise CourseError(f"The late policy in {CONFIG_FILE} cannot be loaded: {error}") from None

    @property
    def applies(self) -> bool:
        return self._plugin is not _NOTHING

    def penalty(self, student: str, score: float, late: timedelta) -> float:
        """For one notebook, and held between nothing and its score, as in nbgrader."""
        try:
            penalty = float(self._plugin.late_submission_penalty(student, score, late.total_seconds()) or 0)
            if math.isnan(penalty):
                raise ValueError("the penalty is not a number")
        except Exception as error:
            raise CourseError(f"The late policy failed for {student}: {type(error).__name__}: {error}") from None
        return round(max(0.0, min(penalty, score)), 6)

    def __str__(self) -> str:
        plugin = self._plugin
        if plugin in (_NOTHING, _EVERYTHING):
            return "late work earns nothing" if self.applies else "late work loses nothing"
        if type(plugin) is not Deduction:
            return f"the plugin {type(plugin).__module__}.{type(plugin).__name__} decides"
        what = f"{score_text(plugin.amount)}% of its mark" if plugin.unit == "percent" else points_text(plugin.amount)
        often = "" if plugin.period == "once" else f" for each {plugin.period} begun"
        grace = f", after a grace of {span_text(timedelta(seconds=plugin.grace_seconds))}"
        return f"a late notebook loses {what}{often}{grace * bool(plugin.grace_seconds)}"


def set_late_policy(course: Course, rule: str, grace: str | None = None) -> None:
    span = read_span(grace) if grace else timedelta()
    if span is None:
        raise CourseError(f"The grace {grace!r} is not a length of time, such as 15min or 2h.")
    rule = " ".join(rule.lower().split())
    settings: dict[str, object]
    if rule == "none" or (rule == "zero" and not span):
        plugin = _STOCK
        settings = {"penalty_method": rule}
    elif found := _RULE.fullmatch("100%" if rule == "zero" else rule):
        amount, unit = float(found[1].replace(",", ".")), "percent" if found[2] in ("%", "percent") else "points"
        if unit == "percent" and amount > 100:
            raise CourseError(f"{rule!r} takes off more than 100%.")
        plugin = _OURS
        settings = {"amount": amount, "unit": unit, "period": found[3] or "once", "grace_seconds": span.total_seconds()}
    else:
        raise CourseError(f"{rule!r} is not a late policy. Examples: none, zero, 10%/day, 2points/hour, 50%")
    own = {f"{plugin.rpartition('.')[2]}.{name}": value for name, value in settings.items()}
    store_settings(course, "late-policy", {"AssignLatePenalties.plugin_class": plugin} | own)

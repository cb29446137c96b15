"""The course's late policy as one of nbgrader's plugins, so that both graders take off the same."""

from nbgrader.plugins import BasePlugin

from bdt_course.classroom.deadlines.policy import Deduction


class LateDeduction(Deduction, BasePlugin):
    pass

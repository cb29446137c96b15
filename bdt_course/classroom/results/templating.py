"""The templates of the instructor's pages, which escape text and render it as feedback pages do."""

from typing import Any

from jinja2 import ChoiceLoader, PackageLoader

from bdt_course.grading.feedback import PAGES

TEMPLATES = PAGES.overlay(
    loader=ChoiceLoader([PackageLoader("bdt_course.classroom"), PackageLoader("bdt_course.grading")])
)
MARKING: Any = TEMPLATES.get_template("marking.html").module

"""Arguments that several commands take."""

from pathlib import Path

import click

PATH = click.Path(path_type=Path)
POSITIVE = click.IntRange(min=1)

ASSIGNMENT = click.argument("assignment", metavar="ID", help="The assignment, such as 01_bayes_risk.")
STUDENT = click.argument("student", help="Their id, login, e-mail address or full name.")
NEW_FOLDER = click.argument("folder", metavar="DIR", type=PATH, help="A new or empty folder.")
OUTPUT = click.option("-o", "--output", type=PATH, help="Write to this file.")

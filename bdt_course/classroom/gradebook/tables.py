"""Every table of the gradebook: nbgrader's own, and those named ``bdt_*`` that this package adds."""

from typing import Any
from uuid import uuid4

from sqlalchemy import Boolean, Column, DateTime, Float, ForeignKey, Integer, Interval, MetaData, String, Table, Text


def new_uuid() -> str:
    return uuid4().hex


# nbgrader makes these. They are described again because importing it takes a second, and a test compares the two.
STOCK_TABLES = MetaData()


def _stock(table: str, *others: Column[Any], **kinds: Any) -> Table:
    """A column's kind is its type, or the table whose ids it holds."""
    columns = [
        Column(name, ForeignKey(kind.c.id) if isinstance(kind, Table) else kind, primary_key=name == "id")
        for name, kind in kinds.items()
    ]
    own_id = [] if "id" in kinds else [Column("id", String, primary_key=True, default=new_uuid)]
    return Table(table, STOCK_TABLES, *own_id, *columns, *others)


COURSE = _stock("course", id=String)
STUDENT = _stock("student", id=String, first_name=String, last_name=String, email=String, lms_user_id=String)
ASSIGNMENT = _stock("assignment", name=String, duedate=DateTime, course_id=COURSE)
RELEASED_NOTEBOOK = _stock("notebook", name=String, assignment_id=ASSIGNMENT, kernelspec=String)
CELL = _stock("base_cell", name=String, notebook_id=RELEASED_NOTEBOOK, type=String)
GRADE_CELL = _stock("grade_cells", id=CELL, max_score=Float, cell_type=String)
TASK_CELL = _stock("task_cells", id=CELL, max_score=Float, cell_type=String)
SOLUTION_CELL = _stock("solution_cells", id=CELL)
SOURCE_CELL = _stock(
    "source_cell",
    Column("locked", Boolean, default=False),
    name=String,
    cell_type=String,
    source=Text,
    checksum=String,
    notebook_id=RELEASED_NOTEBOOK,
)
SUBMISSION = _stock(
    "submitted_assignment", assignment_id=ASSIGNMENT, student_id=STUDENT, timestamp=DateTime, extension=Interval
)
NOTEBOOK = _stock(
    "submitted_notebook",
    Column("flagged", Boolean, default=False),
    assignment_id=SUBMISSION,
    notebook_id=RELEASED_NOTEBOOK,
    late_submission_penalty=Float,
)
GRADE = _stock(
    "grade",
    Column("needs_manual_grade", Boolean, default=True),
    notebook_id=NOTEBOOK,
    cell_id=CELL,
    auto_score=Float,
    manual_score=Float,
    extra_credit=Float,
)
COMMENT = _stock("comment", notebook_id=NOTEBOOK, cell_id=CELL, auto_comment=Text, manual_comment=Text)

TABLES = MetaData()

# One row: the gradebook's format, and the journal of the last transaction that changed files.
STATE = Table(
    "bdt_state", TABLES, Column("format", Integer, nullable=False), Column("last_change", String(32), nullable=False)
)

# What nbgrader has no column for. The marks themselves are in nbgrader's own tables.
RECORDS = Table(
    "bdt_submission",
    TABLES,
    Column("assignment", String(128), primary_key=True),
    Column("student", String(128), primary_key=True),
    Column("fingerprint", String(64), nullable=False),
    Column("problem", Text, nullable=False),
    Column("login", Text, nullable=False),
    Column("notes", Text, nullable=False),
    Column("review", Text, nullable=False),
    Column("marks", Text, nullable=False),
    Column("grader", String(64), nullable=False, server_default=""),
)

PEOPLE = Table(
    "bdt_person", TABLES, Column("id", String(128), primary_key=True), Column("details", Text, nullable=False)
)

# An LMS's own list is kept, since its import wants the same headings back.
SHEETS = Table(
    "bdt_class_list",
    TABLES,
    Column("source", String(32), primary_key=True),
    Column("kind", String(160), primary_key=True),
    Column("turn", Integer, nullable=False),
    Column("sheet", Text, nullable=False),
)

HAND_INS = Table(
    "bdt_hand_in",
    TABLES,
    Column("assignment", String(128), primary_key=True),
    Column("handle", String(160), primary_key=True),
    Column("details", Text, nullable=False),
)

# Times that come from a class list, not a download. ``attempts`` is how many of the account's attempts the list
# can have known about: the time is not that of a later one.
LISTED_TIMES = Table(
    "bdt_listed_time",
    TABLES,
    Column("handle", String(160), primary_key=True),
    Column("clock", DateTime, nullable=False),
    Column("attempts", Integer, nullable=False),
)

# nbgrader keeps an extension on a submission, and an empty submission would stop the assignment being released
# again. So extensions are kept here, and copied to nbgrader's column once there is work. The row with no student
# is the class's due date. ``clock`` is a time that was typed with no zone, which follows the course's zone.
# ``copied`` is what was last put in nbgrader's column. Anything else there was granted later, through nbgrader.
DEADLINES = Table(
    "bdt_deadline",
    TABLES,
    Column("assignment", String(128), primary_key=True),
    Column("student", String(128), primary_key=True),
    Column("until", DateTime),
    Column("clock", DateTime),
    Column("span", Interval),
    Column("copied", Interval),
)

# The last --column of each assignment. Without it, the next export would offer the LMS a second column.
COLUMNS = Table(
    "bdt_column", TABLES, Column("assignment", String(128), primary_key=True), Column("title", Text, nullable=False)
)

# What a person gave and ticked. ``score`` is the manual score that this accounts for.
MARKINGS = Table(
    "bdt_marking",
    TABLES,
    Column("grade", String(32), primary_key=True),
    Column("score", Float(53), nullable=False),
    Column("marking", Text, nullable=False),
)

CLAIMS = Table(
    "bdt_claim",
    TABLES,
    Column("marker", String(32), primary_key=True),
    Column("cell", String(32), nullable=False),
    Column("student", String(128), nullable=False),
    Column("expires", Float(53), nullable=False),
)

# Points that a person has added to a whole mark, or taken from it. The student is shown the reason.
ADJUSTMENTS = Table(
    "bdt_adjustment",
    TABLES,
    Column("assignment", String(128), primary_key=True),
    Column("student", String(128), primary_key=True),
    Column("points", Float(53), nullable=False),
    Column("reason", Text, nullable=False),
)

# The marks of a forgotten student's teammates, after penalties and before adjustments. Their work has been erased.
KEPT_MARKS = Table(
    "bdt_kept_mark",
    TABLES,
    Column("assignment", String(128), primary_key=True),
    Column("student", String(128), primary_key=True),
    Column("score", Float(53), nullable=False),
    Column("out_of", Float(53), nullable=False),
)

# Students whose rows have the same ``name`` share one submission to the assignment. With an empty one, a student
# works alone, whatever the LMS says. ``set_aside`` is a digest of work of theirs that a teammate's counts in place of.
GROUPS = Table(
    "bdt_group",
    TABLES,
    Column("assignment", String(128), primary_key=True),
    Column("student", String(128), primary_key=True),
    Column("name", Text, nullable=False),
    Column("set_aside", String(64), nullable=False, server_default=""),
)

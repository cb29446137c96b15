"""What the gradebook holds of an assignment before anyone has handed it in: its notebooks and their cells."""

from dataclasses import dataclass

from sqlalchemy import Table, insert, select

from bdt_course.classroom.gradebook.tables import (
    ASSIGNMENT,
    CELL,
    GRADE_CELL,
    NOTEBOOK,
    RELEASED_NOTEBOOK,
    SOLUTION_CELL,
    SOURCE_CELL,
    TASK_CELL,
)
from bdt_course.classroom.gradebook.transactions import Gradebook


@dataclass(frozen=True)
class StoredNotebook:
    """``graded`` and ``commented`` give cells' ids by their names. ``locked_code`` has the hidden tests in it."""

    id: str
    name: str
    graded: dict[str, str]
    commented: dict[str, str]
    cell_names: set[str]
    locked_code: dict[str, str]
    has_submissions: bool


def assignment_id(gradebook: Gradebook, name: str) -> str:
    """Empty if the gradebook lacks it."""
    with gradebook.connect() as database:
        return database.scalar(select(ASSIGNMENT.c.id).filter_by(name=name)) or ""


def add_assignment(gradebook: Gradebook, name: str) -> None:
    with gradebook.begin() as database:
        if not assignment_id(gradebook, name):
            database.execute(insert(ASSIGNMENT).values(name=name, course_id=gradebook.course_id))


def released_names(gradebook: Gradebook) -> list[str]:
    with gradebook.connect() as database:
        return sorted(database.scalars(select(ASSIGNMENT.c.name).join(RELEASED_NOTEBOOK).distinct()))


def stored_notebooks(gradebook: Gradebook, name: str) -> list[StoredNotebook]:
    """In the order of their names. An assignment that was never released has none."""
    theirs = select(RELEASED_NOTEBOOK).filter_by(assignment_id=assignment_id(gradebook, name))
    with gradebook.connect() as database:

        def cells(notebook: str, kind: Table) -> dict[str, str]:
            query = select(CELL).filter_by(notebook_id=notebook).join(kind)
            return {cell.name: cell.id for cell in database.execute(query)}

        found = []
        for book in sorted(database.execute(theirs), key=lambda book: book.name):
            tasks = cells(book.id, TASK_CELL)
            sources = database.execute(select(SOURCE_CELL).filter_by(notebook_id=book.id)).all()
            found.append(
                StoredNotebook(
                    book.id,
                    book.name,
                    graded=cells(book.id, GRADE_CELL) | tasks,
                    commented=cells(book.id, SOLUTION_CELL) | tasks,
                    cell_names={cell.name for cell in sources},
                    locked_code={
                        cell.name: cell.source for cell in sources if cell.locked and cell.cell_type == "code"
                    },
                    has_submissions=bool(
                        database.scalar(select(NOTEBOOK.c.id).filter_by(notebook_id=book.id).limit(1))
                    ),
                )
            )
        return found

"""Putting a released notebook's cells in the gradebook, as ``nbgrader generate_assignment`` does."""

from nbformat import NotebookNode
from nbgrader.preprocessors import SaveCells

from bdt_course.classroom.gradebook.released import add_assignment
from bdt_course.classroom.gradebook.stock_view import stock_view
from bdt_course.classroom.gradebook.transactions import Gradebook


def save_cells(gradebook: Gradebook, name: str, notebook: NotebookNode, title: str) -> None:
    """Not by the step's ``preprocess``, which opens the gradebook again, by a URL and outside our transaction."""
    add_assignment(gradebook, name)
    with stock_view(gradebook) as stock:
        step = SaveCells()
        step.gradebook, step.assignment_id, step.notebook_id = stock, name, title
        step.new_grade_cells, step.new_solution_cells, step.new_task_cells, step.new_source_cells = {}, {}, {}, {}
        for place, cell in enumerate(notebook.cells):
            step.preprocess_cell(cell, {}, place)
        step._create_notebook(notebook)

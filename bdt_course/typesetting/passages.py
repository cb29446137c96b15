"""The passages of a chapter's text as Typst's markup."""

from collections.abc import Container, Sequence

from nbformat import NotebookNode

from bdt_course.text.passages import Passage, markdown_passages
from bdt_course.text.places import Place
from bdt_course.text.wording import on_paper
from bdt_course.typesetting.literals import call, content, string
from bdt_course.typesetting.markdown import markup, phrase


def text_markup(markdown: str, linked: Container[Place] = ()) -> str:
    """Of Markdown that may have boxes and folded parts."""
    return "".join(passage_markup(passage, linked) for passage in markdown_passages(markdown))


def statement_markup(statement: str, cells: Sequence[NotebookNode], linked: Container[Place] = ()) -> str:
    """An exercise's text may go on in the ``cells`` that follow it, of which the last is the graded one."""
    more = [cell.source for cell in cells[:-1] if cell.cell_type == "markdown"]
    return text_markup("\n\n".join([statement, *more]), linked)


def anchor(passage: Passage) -> str:
    """The label to which mentions of it lead."""
    return f"<{passage.place.anchor}>" if passage.place else "none"


def passage_markup(passage: Passage, linked: Container[Place] = ()) -> str:
    """Of any passage but an exercise, which a book and an exam set differently."""
    if passage.role == "code":
        return call("listing", string(passage.text), lang=string("python"))
    title = phrase(passage.title)
    body = markup(on_paper(passage.text), linked, labelled=passage.role in ("statement", "folded"))
    match passage.role:
        case "heading":
            return call("run-in", title)
        case "statement":
            name, target = string(str(passage.place)), anchor(passage) if passage.place in linked else "none"
            return call("statement", name, title if passage.title else "none", target, content(body))
        case "prompt":
            return call("prompt", content(body))
        case "folded":
            return call("aside", title, content(body))
    return f"{body}\n\n"

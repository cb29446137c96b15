"""What students get: enough to work with, and nothing that gives an answer away."""

import ast
import io
import json
import re
import sys
import zipfile
from importlib.metadata import packages_distributions

import pytest

from bdt_course.classroom.course.folder import Course
from bdt_course.classroom.release.assembly import student_notebook
from bdt_course.classroom.release.leaks import chapter_secrets, refuse_leaks
from bdt_course.exercises.key import parse_key
from bdt_course.exercises.kinds.by_hand import HandQuestion
from bdt_course.exercises.kinds.function_question import FunctionQuestion
from bdt_course.exercises.kinds.proof import ProofQuestion
from bdt_course.exercises.storing import dumps
from tests.chapter_tools import CHAPTERS, bundle_zip, chapter, notebook, opened_bundle
from tests.course_tools import CHAPTER

SECRET = "5ec2e7" * 10


def squeezed(text):
    return re.sub(r"\s", "", text)


@pytest.mark.parametrize("chapter_id", CHAPTERS)
def test_a_bundle_holds_no_reference_code_hidden_case_or_secret(chapter_id, released_course):
    key = chapter(chapter_id).freeze(SECRET)
    archive = bundle_zip(student_notebook(notebook(chapter_id), key), key)
    assert zipfile.ZipFile(io.BytesIO(archive)).getinfo(f"{chapter_id}/{chapter_id}.ipynb").file_size < 300_000
    files = opened_bundle(archive)
    checked = {"notebook": student_notebook(notebook(chapter_id), key)}
    carried = {name: text.encode() for name, text in files.items() if not name.endswith(".ipynb")}
    course = Course(released_course)
    refuse_leaks(course, chapter_id, chapter_secrets(course, chapter(chapter_id), key), checked, carried)
    cells = json.loads(files[f"{chapter_id}.ipynb"])["cells"]
    everything = squeezed("".join([*files.values(), *("".join(cell["source"]) for cell in cells)]))
    functions = [node for node in ast.parse(key.solutions).body if isinstance(node, ast.FunctionDef)]
    secrets = [SECRET, "BEGIN SOLUTION", *(ast.get_source_segment(key.solutions, node) for node in functions)]
    for written in key.written.values():
        secrets += [written.model_answer[:200], *(item for _, item in written.rubric)]
    visible = parse_key(files[f"{chapter_id}.cases.json"]).questions
    for name, question in key.questions.items():
        if isinstance(question, FunctionQuestion):
            secrets += [dumps(family.cases) for family in question.families]
            assert all(
                dumps(a.arguments) != dumps(b.arguments)
                for a, b in zip(question.families, visible[name].families, strict=True)
            )
        elif isinstance(question, HandQuestion):
            assert visible[name].public_given not in visible[name].givens
            assert not any(variant.expected or variant.mistaken for variant in visible[name].pool)
        elif isinstance(question, ProofQuestion):
            assert not visible[name].needs and not visible[name].wordings
            secrets += question.wrong.values()
        else:
            secrets += [requirement.hint for requirement in question.requirements if requirement.mistake]
    assert [secret for secret in secrets if squeezed(secret) in everything] == []
    assert not [name for name in files if re.match(r"bdt_course/(course|grading|classroom)|solutions", name)]


def test_the_bundled_package_imports_only_what_the_bundle_requires(released_course):
    files = opened_bundle((released_course / "release" / f"{CHAPTER}.zip").read_bytes())
    brought_along = {"pillow", "contourpy", "traitlets", "ipython"}  # By matplotlib and ipywidgets.
    required = {*re.findall(r"^[\w-]+", files["requirements.txt"], re.MULTILINE), *brought_along}
    assert required - brought_along <= set(re.findall(r"- ([\w-]+?)(?:-base)?>", files["environment.yml"]))
    # A student who has the notebook alone installs from the guide.
    assert required - brought_along == set(re.search(r"^pip install (.*)", files["README.md"], re.MULTILINE)[1].split())
    providers = packages_distributions()
    for name, text in files.items():
        for node in ast.walk(ast.parse(text)) if name.endswith(".py") else ():
            modules = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            for module in [node.module] if isinstance(node, ast.ImportFrom) else modules:
                top, path = module.partition(".")[0], module.replace(".", "/")
                if top == "bdt_course":
                    assert {f"{path}.py", f"{path}/__init__.py"} & files.keys(), (name, module)
                else:
                    assert top in sys.stdlib_module_names or required & {p.lower() for p in providers[top]}, module

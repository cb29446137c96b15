"""One submission in, marks out."""

import hashlib
import json
from dataclasses import replace
from pathlib import PurePosixPath

from bdt_course.errors import CourseError
from bdt_course.grading.answers import answer_in, left_out, loose_pictures, written_answers
from bdt_course.grading.assignment import Assignment, Slot, gist
from bdt_course.grading.autograded import autograded_notebook
from bdt_course.grading.choosing import Chosen, choose_notebooks
from bdt_course.grading.doubts import losses_to_the_grader, run_notes, shadowed_modules
from bdt_course.grading.judge import Finding
from bdt_course.grading.limits import NeedsAttention, TryAgain
from bdt_course.grading.markup import as_text
from bdt_course.grading.names import importable
from bdt_course.grading.numbers_seen import settle_numbers
from bdt_course.grading.reading import Reading
from bdt_course.grading.result import Answer, Mark, Result
from bdt_course.grading.submission import Submission
from bdt_course.grading.trials import Trials, failed_steps, try_notebook

# A browser runs nothing in these, so formgrader may serve them beside the notebook.
_HARMLESS = (".png", ".jpg", ".jpeg", ".gif", ".py", ".txt", ".csv")


def grade_submission(assignment: Assignment, submission: Submission) -> Result:
    """Whatever the submission holds, this returns a result. Only a failure of the sandbox itself is raised."""
    result = Result(submission.student, notes=list(submission.notes))
    try:
        if submission.problem:
            raise NeedsAttention(submission.problem)
        notebooks = choose_notebooks(assignment, submission)
        # One notebook may run another by its released name, whether that one was renamed or left out.
        siblings = {f"{each.reading.released.name}.ipynb": _notebook_file(each, submission) for each in notebooks}
        for chosen in notebooks:
            _grade_notebook(assignment, submission, chosen, siblings if len(notebooks) > 1 else {}, result)
    except CourseError:
        raise
    except Exception as error:
        fault = f"The grader failed on this submission ({type(error).__name__}: {error})."
        problem = str(error) if isinstance(error, NeedsAttention) else fault
        result = Result(submission.student, notes=list(submission.notes), problem=as_text(problem))
        result.final = isinstance(error, NeedsAttention) and not isinstance(error, TryAgain)
    result.notes = [as_text(note) for note in dict.fromkeys(result.notes)]
    result.holds = [as_text(hold) for hold in dict.fromkeys(result.holds)]
    return result


def _notebook_file(chosen: Chosen, submission: Submission) -> bytes:
    return submission.files[chosen.path] if chosen.path else json.dumps(chosen.reading.released.as_json()).encode()


def _grade_notebook(
    assignment: Assignment, submission: Submission, chosen: Chosen, siblings: dict[str, bytes], result: Result
) -> None:
    reading, released = chosen.reading, chosen.reading.released
    own_files = _files_beside(submission, chosen.path)
    ours = {name: data for name, data in assignment.files.items() if name not in assignment.student_owned}
    files = layered(assignment.files, own_files, siblings, ours | assignment.cases)
    trials = try_notebook(assignment, reading, files)
    result.notes += reading.notes + trials.notes
    _settle_by_hand_answers(assignment, reading, trials, result)

    loose = loose_pictures(reading, {name: data for name, data in own_files.items() if name not in assignment.files})
    written, ran = written_answers(reading, files, loose), trials.results(public=True)
    worked = []
    for slot in released.slots:
        if slot.graded:
            finding = trials.findings.get(slot.name) if chosen.path else None
            answers = [answer_in(each, reading, written, finding, ran) for each in released.answers_for(slot)]
            result.marks.append(_mark(slot, chosen, answers, finding))
            worked += [slot] * (not answers or not all(answer.blank for answer in answers))
            result.failures |= _failure(slot, reading, trials)
    result.holds += losses_to_the_grader(worked, reading, trials)
    if any(finding.lost_marks for finding in trials.findings.values()):
        result.holds += shadowed_modules(importable(own_files) - importable(assignment.files), reading)
    result.notes += [*run_notes(reading, trials), *left_out(reading, written, trials.results(False), files, loose)]
    result.autograded |= {name: data for name, data in own_files.items() if name.lower().endswith(_HARMLESS)}
    is_chapter = assignment.key is not None
    result.autograded[f"{released.name}.ipynb"] = autograded_notebook(reading, written, trials, files, is_chapter)


def _settle_by_hand_answers(assignment: Assignment, reading: Reading, trials: Trials, result: Result) -> None:
    questions = assignment.key.questions if assignment.key else {}
    for slot in reading.released.slots:
        if slot.graded and (question := questions.get(slot.name)) and question.givens:
            title = reading.released.title(slot)
            settled = settle_numbers(question, title, trials.findings[slot.name], reading, result.student)
            trials.findings[slot.name] = settled.finding
            result.login = result.login or settled.finding.login
            result.notes += filter(None, [settled.note])
            result.holds += filter(None, [settled.hold])


def _mark(slot: Slot, chosen: Chosen, answers: list[Answer], finding: Finding | None) -> Mark:
    released, verdict = chosen.reading.released, finding.verdict if finding else None
    blank = all(answer.blank for answer in answers)
    if verdict and verdict.state == "not started" and not blank:
        verdict = replace(verdict, state="refused")
    score = None
    if verdict:
        score = verdict.score
    elif not chosen.path or (slot.marked_by_hand and blank):
        score = 0.0
    work: object = [gist(a.source) + repr(a.attachments) for a in answers] or sorted(chosen.reading.work)
    digest = hashlib.sha256(repr((work, slot.points, score)).encode()).hexdigest()[:16]
    return Mark(released.name, slot.name, released.title(slot), slot.points, score, answers, digest, verdict)


def _failure(slot: Slot, reading: Reading, trials: Trials) -> dict[str, str]:
    """Where and how a graded cell first went wrong, for when the notebook is the instructor's own."""
    trial = trials.last[slot.name]
    finding = trial.findings.get(slot.name)
    if finding is None or not finding.lost_marks:
        return {}
    key = f"{reading.released.name}/{slot.name}"
    before = trial.program.steps[: trial.program.steps.index(finding.step) + 1 if finding.step else None]
    for step in [*failed_steps(slot, trial, reading), *(s for s in before if not s.test), *before[-1:]]:
        if error := trial.private[step].error:
            return {key: f"{step.placed.title} gives {error['evalue'].partition(chr(10))[0][:300]}"}
    for name, message in finding.errors.items():
        return {key: f"The answer gives {name}: {message.partition(chr(10))[0]}"}
    if finding.step and (ran := trial.private[finding.step]) and finding.step.test:
        number = f"ends with the number {ran.number:g}" if ran.finished and ran.number is not None else ""
        return {key: f"The {slot.label} {number or 'writes to stderr, or reports a failed suite'}"}
    return {}


def _files_beside(submission: Submission, notebook: str) -> dict[str, bytes]:
    folder = PurePosixPath(notebook).parent
    beside = {PurePosixPath(name): data for name, data in submission.files.items()}
    return {str(path.relative_to(folder)): data for path, data in beside.items() if folder in path.parents}


def layered(*layers: dict[str, bytes]) -> dict[str, bytes]:
    """Later layers win, also over a folder that takes one of their files' names or would be imported in its place."""
    files: dict[str, bytes] = {}
    for layer in layers:
        folders = {str(parent) for name in layer for parent in PurePosixPath(name).parents}
        shadows = tuple(f"{stem}/" for name in layer for stem in (name, name.removesuffix(".py")))
        files = {name: data for name, data in files.items() if name not in folders and not name.startswith(shadows)}
        files |= layer
    return files

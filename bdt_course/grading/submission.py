"""A student's folder, read into memory without following links."""

import hashlib
import os
from dataclasses import dataclass, field
from pathlib import Path

from bdt_course.grading.carrier import LIBRARY_FOLDER
from bdt_course.grading.limits import MB, Limits

# A student's copies of this package, since the grader uses its own, and tools' litter.
LIBRARIES = ("bdt_course", LIBRARY_FOLDER)
_IGNORED = {*LIBRARIES, "__pycache__", "__MACOSX", ".git", ".venv", "venv", ".DS_Store", ".virtual_documents"}

TIMESTAMP = "timestamp.txt"


def is_litter(name: str) -> bool:
    return name in _IGNORED or name.startswith("._")


@dataclass
class Submission:
    """``problem`` says why the folder could not be read, if it could not."""

    student: str
    files: dict[str, bytes] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    problem: str = ""

    def digest(self) -> str:
        """Without the time, which is read afresh with the marks, so that correcting it needs no regrade."""
        work = sorted(self.files.keys() - {TIMESTAMP})
        contents = [(name, hashlib.sha256(self.files[name]).hexdigest()) for name in work]
        return hashlib.sha256(repr((contents, self.notes, self.problem)).encode()).hexdigest()


def read_submission(student: str, folder: Path, limits: Limits) -> Submission:
    if folder.is_symlink():
        return Submission(student, problem="The submission's folder is a link. Put the files themselves there.")
    submission = Submission(student)
    pending, entries, size = [folder], 0, 0
    try:
        while pending:
            for entry in sorted(os.scandir(pending.pop()), key=lambda entry: entry.name):
                name = Path(entry.path).relative_to(folder).as_posix()
                entries += 1
                if is_litter(entry.name):
                    continue
                if entry.is_dir(follow_symlinks=False):
                    pending.append(Path(entry.path))
                elif not entry.is_file(follow_symlinks=False):
                    submission.notes.append(f"{name} is a link or a special file, so it was ignored.")
                elif (size := size + entry.stat().st_size) <= limits.submission_mb * MB:
                    submission.files[name] = Path(entry.path).read_bytes()
                if entries > limits.files or size > limits.submission_mb * MB:
                    most = f"{limits.files} files or {limits.submission_mb} MB"
                    advice = "Remove what is not needed, or raise BdtLimits.files or BdtLimits.submission_mb"
                    return Submission(student, problem=f"The submission has more than {most}. {advice}.")
    except OSError as error:
        return Submission(student, problem=f"{Path(error.filename or folder).name} cannot be read: {error.strerror}.")
    return submission

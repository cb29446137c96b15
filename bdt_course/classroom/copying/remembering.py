"""What the work resembles, kept between exports so that only a change of the work costs a new comparison."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from bdt_course.classroom.copying.earlier import earlier_terms, last_change
from bdt_course.classroom.course.files import write_file
from bdt_course.classroom.course.folder import Course
from bdt_course.classroom.course.library import package_files
from bdt_course.classroom.release.loading import Loaded

if TYPE_CHECKING:
    from bdt_course.classroom.copying.gathering import Submissions


def similar_to(course: Course, loaded: Loaded, submissions: "Submissions") -> dict[str, list[str]]:
    path, digest = course.private / "similar" / f"{loaded.name}.json", inputs_digest(course, loaded, submissions)
    with suppress(OSError, ValueError, KeyError, TypeError):
        return dict(json.loads(path.read_bytes())[digest])
    # These bring in scipy and the exercises, which an export of unchanged work need not wait for.
    from bdt_course.classroom.copying.finding import Findings
    from bdt_course.classroom.copying.gathering import Gathered

    similar = Findings(Gathered(course, loaded, submissions)).similar_to()
    write_file(path, json.dumps({digest: similar}).encode())
    return similar


def inputs_digest(course: Course, loaded: Loaded, submissions: "Submissions") -> str:
    """Changes with anything that could change what is found."""
    ours = [(work, who, each.fingerprint, each.stored_marks) for work, (who, each) in submissions.items()]
    theirs = [(term, last_change(folder)) for term, folder in earlier_terms(course).items()]
    solved = [path.read_bytes() for path in sorted(course.source(loaded.name).glob("*.ipynb")) if path.is_file()]
    digest = hashlib.sha256()
    for part in (loaded.version, package_files(Path(__file__).parent, ["."]), *solved, *ours, *theirs):
        digest.update(ascii(part).encode())
    return digest.hexdigest()

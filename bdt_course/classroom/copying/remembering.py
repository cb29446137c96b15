"""What the work resembles, kept between exports so that only a change of the work costs a new comparison."""

import json
from contextlib import suppress

from bdt_course.classroom.copying.gathering import Gathered, Submissions
from bdt_course.classroom.course.files import write_file
from bdt_course.classroom.course.folder import Course
from bdt_course.classroom.release.loading import Loaded


def similar_to(course: Course, loaded: Loaded, submissions: Submissions) -> dict[str, list[str]]:
    gathered = Gathered(course, loaded, submissions)
    path, digest = course.private / "similar" / f"{loaded.assignment.name}.json", gathered.digest()
    with suppress(OSError, ValueError, KeyError, TypeError):
        return dict(json.loads(path.read_bytes())[digest])
    # It brings in scipy, which an export of unchanged work need not wait for.
    from bdt_course.classroom.copying.finding import Findings

    similar = Findings(gathered).similar_to()
    write_file(path, json.dumps({digest: similar}).encode())
    return similar

"""The settings of nbgrader's ``CourseDirectory`` that commands use, read without importing nbgrader."""

from traitlets import List, Unicode
from traitlets.config import Config, Configurable


class CourseDirectory(Configurable):
    """It has nbgrader's name, by which a configuration knows it. A test holds the defaults to nbgrader's."""

    root = Unicode(config=True)
    course_id = Unicode(config=True)
    db_url = Unicode(config=True)
    student_id_exclude = Unicode(config=True)
    directory_structure = Unicode("{nbgrader_step}/{student_id}/{assignment_id}", config=True)
    source_directory = Unicode("source", config=True)
    release_directory = Unicode("release", config=True)
    submitted_directory = Unicode("submitted", config=True)
    autograded_directory = Unicode("autograded", config=True)
    feedback_directory = Unicode("feedback", config=True)
    ignore: "List[str]" = List([".ipynb_checkpoints", "*.pyc", "__pycache__", "feedback"], config=True)


def read_layout(config: Config) -> CourseDirectory:
    known = CourseDirectory.class_trait_names(config=True)
    ours = {name: value for name, value in config.CourseDirectory.items() if name in known}
    return CourseDirectory(config=Config({"CourseDirectory": ours}))

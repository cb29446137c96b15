import os
import random
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

# The tests already use every core, and the arrays are small.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

# Stock nbgrader looks for alembic, and Jupyter for its kernel, on PATH.
os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"


_SECRETS = random.Random()


def seed_secrets(seed):
    """A course's secret draws its cases and variants. Seeded, it makes a failure one that can be repeated."""
    _SECRETS.seed(f"{os.environ.get('BDT_SEED', '')} {seed}")


def pytest_sessionstart():
    from bdt_course.classroom import creation

    creation.secrets = SimpleNamespace(token_hex=lambda size: _SECRETS.randbytes(size).hex())


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    seed_secrets(f"{item.path.name} {item.originalname}" if isinstance(item, pytest.Function) else item.path.name)


@pytest.fixture(scope="session")
def released_course(tmp_path_factory):
    """A course with Chapter 1 released and nothing handed in. Shared: do not change it."""
    from bdt_course.classroom.creation import create_course
    from tests.course_tools import CHAPTER, bdt

    seed_secrets("released_course")
    folder = tmp_path_factory.mktemp("released") / "course"
    create_course(folder, [CHAPTER])
    bdt(folder, "release", CHAPTER)
    return folder


@pytest.fixture
def course(released_course, tmp_path):
    """A test's own copy of ``released_course``."""
    return Path(shutil.copytree(released_course, tmp_path / "course"))


@pytest.fixture(scope="session")
def chromium():
    """The browser's path. CI must have one."""
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("there is no Chromium on PATH")
    return path


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Keep a module's tests on one worker, so that its costly fixtures are made once. Chapter tests share none."""
    for item in items:
        if item.path.parent.name != "chapters":
            item.add_marker(pytest.mark.xdist_group(item.path.stem))


@pytest.fixture(scope="session")
def tiny_original(tmp_path_factory):
    from tests.lms_tools import tiny_course

    seed_secrets("tiny_original")
    return tiny_course(tmp_path_factory.mktemp("tiny") / "course")


@pytest.fixture
def tiny(tiny_original, tmp_path):
    """A test's own course, with the three-cell assignment ``hw`` of ``lms_tools``."""
    return Path(shutil.copytree(tiny_original, tmp_path / "tiny"))

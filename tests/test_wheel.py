"""The wheel works away from the checkout, from an environment that is not activated."""

import site
import subprocess
import sys
import venv

from bdt_course.materials import materials_root
from tests.course_tools import ALL_RIGHT, CHAPTER, marks


def test_the_demo_runs_from_an_installed_wheel(tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, materials_root()]
    subprocess.run(build, check=True, capture_output=True)
    environment = tmp_path / "environment"
    venv.create(environment, symlinks=True)
    install = ["install", "--no-deps", "--no-index", *tmp_path.glob("*.whl")]
    subprocess.run([sys.executable, "-m", "pip", "--python", environment / "bin/python", *install], check=True, env={})
    # Borrowing the dependencies saves minutes. The link to the checkout that lies among them is not followed.
    (packages,) = environment.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))

    bare = {"PATH": "/usr/bin:/bin", "HOME": str(tmp_path)}
    where = [environment / "bin/python", "-c", "import bdt_course.materials as m; print(m.materials_root())"]
    assert subprocess.check_output(where, cwd=tmp_path, env=bare, text=True).startswith(str(packages))
    subprocess.run([environment / "bin/bdt", "demo", "demo", "--students", "2"], cwd=tmp_path, env=bare, check=True)
    assert [row["score"] for row in marks(tmp_path / "demo", CHAPTER).values()] == [ALL_RIGHT, "0"]
    assert len(list(packages.glob("bdt_course/classroom/compose/ready/*.txt"))) == 3
    subprocess.run([environment / "bin/bdt", "exam", "quiz", "1.4"], cwd=tmp_path / "demo", env=bare, check=True)
    assert (tmp_path / "demo/exams/quiz/keys.pdf").read_bytes().startswith(b"%PDF")

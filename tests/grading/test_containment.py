"""What a submission can reach, tried on files, a process and loopback servers that the test sets up."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest

from bdt_course.classroom.release.assembly import filled_in
from bdt_course.materials import PACKAGE
from tests.course_tools import RIGHT, hand_in, own_course, released, with_cell

NOBODY = 65534
PROBE = """
import glob, json, os, socket, subprocess, sys
results = {}
for name, attempt in ATTEMPTS.items():
    try:
        results[name] = repr(eval(attempt))
    except Exception as error:
        results[name] = "refused"
print(json.dumps(results))
"""


@pytest.fixture
def place():
    """A folder that an ordinary user can reach, which pytest's own is not."""
    with tempfile.TemporaryDirectory() as name:
        yield Path(name)


def as_ordinary_user(place, command):
    """Run as a user with no rights. If Python lies in root's home, a private mount shows that user just Python."""
    subprocess.run(["chown", "-R", f"{NOBODY}:{NOBODY}", place], check=True)
    needed = {Path(sys.prefix).resolve(), Path(sys.base_prefix).resolve()}
    closed = {p for path in needed for p in path.parents if not p.stat().st_mode & 0o001}
    steps = [f"mkdir {place}/keep{n} && mount --bind {path} {place}/keep{n}" for n, path in enumerate(needed)]
    steps += [f"mount -t tmpfs -o mode=755 none {path}" for path in sorted(closed) if not closed & {*path.parents}]
    steps += [f"mkdir -p {path} && mount --move {place}/keep{n} {path}" for n, path in enumerate(needed)]
    drop = f'exec setpriv --reuid {NOBODY} --regid {NOBODY} --clear-groups "$@"'
    return ["unshare", "--mount", "sh", "-c", " && ".join([*steps * bool(closed), drop]), "sh", *command]


@pytest.mark.parametrize("user", ["root", "ordinary"])
def test_a_submission_reaches_nothing_outside_its_folder(place, user):
    if user == "root" and os.geteuid() != 0:
        pytest.skip("the tests are not running as root")
    folder, home, scratch = own_course(place / "course"), place / "home", place / "tmp"
    home.mkdir(), scratch.mkdir()
    diary = home / "diary.txt"
    diary.write_text("private")
    # An installation as the wheel makes it, with the answers inside the package.
    installed = shutil.copytree(PACKAGE, place / "site-packages/bdt_course")
    (installed / "course/solutions").mkdir(parents=True, exist_ok=True)
    (installed / "course/solutions/answers.py").write_text("private")
    right = filled_in(released(folder, "hw"), RIGHT)
    classmate = hand_in(folder, "classmate", "hw", right)

    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        unix = socket.socket(socket.AF_UNIX)
        unix.bind(str(home / "agent")), unix.listen()
        bystander = subprocess.Popen(["sleep", "600"], user=NOBODY if user == "ordinary" and not os.geteuid() else None)
        secrets = [diary, classmate, folder / "gradebook.db", folder / "source/hw/hw.ipynb"]
        secrets += [installed / "course/solutions/answers.py", PACKAGE.parent / "solutions/ch01_bayes_risk.py"]
        secrets += [PACKAGE.parent / "solutions/editions.json.xz"]
        refused = {f"read {path}": f"open('{path}', 'rb').read(9)" for path in secrets} | {
            "list the class": f"os.listdir('{folder}/submitted')",
            "read by a program": f"subprocess.check_output(['cat', '{diary}'])",
            "read by a link": f"(os.symlink('{diary}', 'soft'), open('soft').read())",
            "read by a hard link": f"(os.link('{diary}', 'hard'), open('hard').read())",
            "read a handed-in link": "open('link.txt').read()",
            "another process": f"open('/proc/{bystander.pid}/cmdline').read()",
            "write": f"open('{home}/new', 'w')",
            "write beside the scratch folder": f"open('{scratch}/new', 'w')",
            "write the package": f"open('{installed}/errors.py', 'a')",
            "truncate": f"os.truncate('{diary}', 0)",
            "delete": f"os.unlink('{diary}')",
            "tcp": f"socket.create_connection({tcp.getsockname()}, 1)",
            "udp": f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {udp.getsockname()})",
            "unix": f"socket.socket(socket.AF_UNIX).connect('{home}/agent')",
            "environment": "os.environ['INSTRUCTOR_TOKEN']",
            "signal": f"os.kill({bystander.pid}, 15)",
            "raise a limit": "__import__('resource').setrlimit(1, (-1, -1))",
        }
        allowed = {
            "own files": "open('mine.txt', 'w').write('x')",
            "a program": "subprocess.check_output([sys.executable, '-c', 'import numpy'])",
            "the library": "__import__('bdt_course.data.clinic')",
            "chmod does nothing": f"os.chmod('{diary}', 0)",
            "a daemon": "subprocess.Popen(['sleep', '987.654'], start_new_session=True)",
            "own environment": "open('/proc/self/environ').read()",
            "own folders": "os.makedirs('a/b')",
        }
        probe = PROBE.replace("ATTEMPTS", repr(refused | allowed))
        submitted = hand_in(folder, "prober", "hw", with_cell(right, "double", probe))
        (submitted.parent / "link.txt").symlink_to(diary)
        hand_in(folder, "linker", "hw", b"", "notes.txt").with_name("hw.ipynb").symlink_to(classmate)
        (folder / "nbgrader_config.py").write_text("c = get_config()\n")

        command = [sys.executable, "-m", "bdt_course", "grade", "hw", "--jobs", "2"]
        if user == "ordinary" and os.geteuid() == 0:
            command = as_ordinary_user(place, command)
        settings = {"HOME": home, "TMPDIR": scratch, "PYTHONPATH": installed.parent, "INSTRUCTOR_TOKEN": "private"}
        try:
            run = subprocess.run(command, cwd=folder, env=os.environ | settings, capture_output=True, text=True)
            assert bystander.poll() is None
        finally:
            bystander.kill(), bystander.wait()
        assert run.returncode == 0, run.stderr
        for server in (tcp, udp, unix):
            server.setblocking(False)
            with pytest.raises(BlockingIOError):
                server.recv(1) if server is udp else server.accept()
        unix.close()

    cells = json.loads((folder / "autograded/prober/hw/hw.ipynb").read_bytes())["cells"]
    results = json.loads(next(cell["outputs"][-1]["text"] for cell in cells if cell["source"] == probe))
    assert {name for name, result in results.items() if result == "refused"} == refused.keys()
    assert "private" not in results["own environment"]
    assert diary.read_text() == "private" and diary.stat().st_mode & 0o400
    assert not [p for p in psutil.process_iter(["cmdline"]) if p.info["cmdline"] == ["sleep", "987.654"]]
    assert list(scratch.iterdir()) == []
    assert "linker needs attention: There is no notebook" in run.stdout

"""A JupyterLab that opens on the marking view, with no cell to run."""

import json
import os
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from jupyter_core.paths import jupyter_path
from jupyterlab.labapp import LabApp
from nbformat.sign import NotebookNotary
from nbformat.v4 import new_code_cell, new_notebook, new_output

from bdt_course.classroom.course.files import write_file
from bdt_course.classroom.marking import browsers
from bdt_course.errors import CourseError

_KERNEL = _MODEL_ID = "bdt-marking"
_MANAGER = "@jupyter-widgets/jupyterlab-manager"
_NO_NEWS = "@jupyterlab/apputils-extension/notification.jupyterlab-settings"


def serve_marking(folder: Path, assignment: str, browser: bool, port: int | None) -> None:
    """Runs until it is interrupted.

    The kernel makes the view as it starts, and the notebook is written with an output that already points to it.
    Each marker has a temporary folder of their own, in which the file browser shows no student's name.
    """
    # The kernels' sockets go in it, and a socket's path may have only about 100 bytes.
    with TemporaryDirectory(prefix="bdt-marking-", dir="/tmp") as scratch:
        home = Path(scratch)
        write_file(home / f"data/kernels/{_KERNEL}/kernel.json", _kernel(folder, assignment))
        write_file(home / "notebooks" / browsers.NOTEBOOK, _notebook(home))
        write_file(home / "settings" / _NO_NEWS, b'{"fetchNews": "false"}')
        os.environ["JUPYTER_PATH"] = os.pathsep.join(filter(None, [str(home / "data"), os.environ.get("JUPYTER_PATH")]))
        shutil.copytree(_widget_manager(), home / "extensions" / _MANAGER)
        options = {
            "ServerApp.ip": "127.0.0.1",
            "ServerApp.root_dir": home / "notebooks",
            "ServerApp.allow_root": True,
            "ServerApp.answer_yes": True,
            "ServerApp.log_level": "ERROR",
            # Over TCP, any user of the machine could listen to the kernel, and so read answers and marks.
            "KernelManager.transport": "ipc",
            "LabApp.log_level": "ERROR",
            "LabApp.labextensions_path": home / "extensions",
            "LabApp.open_browser": browser,
            "LabApp.default_url": f"/doc/tree/{browsers.NOTEBOOK}",
            "LabApp.user_settings_dir": home / "settings",
            "LabApp.workspaces_dir": home / "workspaces",
            "NotebookNotary.data_dir": home,
            **({} if port is None else {"ServerApp.port": port}),
        }
        # nbgrader's own extensions cannot work from this folder, and say so alarmingly.
        LabApp.load_other_extensions = False
        # As an option, this would replace JupyterLab's own extension in some versions.
        LabApp.serverapp_config["jpserver_extensions"] = {browsers.__name__: True}
        LabApp.launch_instance([f"--{name}={value}" for name, value in options.items()])


def _widget_manager() -> Path:
    for folder in jupyter_path("labextensions", _MANAGER):
        if Path(folder).is_dir():
            return Path(folder)
    raise CourseError("JupyterLab cannot show widgets here. Run: pip install --force-reinstall jupyterlab_widgets")


def _kernel(folder: Path, assignment: str) -> bytes:
    start = (
        "from bdt_course.classroom.marking.view import marking_view; "
        f"view = marking_view({str(folder)!r}, {assignment!r}, {_MODEL_ID!r})"
    )
    return json.dumps(
        {
            "argv": [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}", "-c", start],
            "display_name": "Marking",
            "language": "python",
        }
    ).encode()


def _notebook(home: Path) -> bytes:
    pointer = {"version_major": 2, "version_minor": 0, "model_id": _MODEL_ID}
    output = new_output("display_data", {"application/vnd.jupyter.widget-view+json": pointer})
    cell = new_code_cell("view", outputs=[output], metadata={"editable": False, "deletable": False})
    kernel = {"name": _KERNEL, "display_name": "Marking", "language": "python"}
    notebook = new_notebook(cells=[cell], metadata={"kernelspec": kernel})
    # JupyterLab shows a stored widget only in a notebook that it trusts.
    NotebookNotary(data_dir=str(home)).sign(notebook)
    return nbformat.writes(notebook).encode()

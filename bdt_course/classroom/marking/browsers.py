"""A Jupyter server extension that gives each browser a notebook of its own, and so a kernel and a view of its own."""

import re
import shutil
import uuid
from pathlib import Path
from typing import Any

from jupyter_server.base.handlers import JupyterHandler
from jupyter_server.serverapp import ServerApp
from tornado.httputil import HTTPServerRequest
from tornado.routing import Matcher, Rule
from tornado.web import authenticated

NOTEBOOK = "Marking.ipynb"
_COOKIE = "bdt-marker"


def _own_folder(request: HTTPServerRequest) -> str:
    cookie = request.cookies.get(_COOKIE)
    return cookie.value if cookie and re.fullmatch("[0-9a-f]{32}", cookie.value) else ""


class _AnothersPage(Matcher):
    """Also when its address was copied from another marker's browser."""

    def match(self, request: HTTPServerRequest) -> dict[str, Any] | None:
        page = re.search(rf"/(?:doc|lab)/(?:workspaces/[^/]+/)?tree/(.*){re.escape(NOTEBOOK)}$", request.path)
        return {} if page and page[1] != f"{_own_folder(request)}/" else None


class _ToOwnPage(JupyterHandler):
    @authenticated
    def get(self) -> None:
        root, name = Path(self.settings["serverapp"].root_dir), _own_folder(self.request) or uuid.uuid4().hex
        (root / name).mkdir(exist_ok=True)
        shutil.copyfile(root / NOTEBOOK, root / name / NOTEBOOK)
        self.set_cookie(_COOKIE, name, httponly=True)
        self.redirect(f"{self.base_url}doc/workspaces/{name}/tree/{name}/{NOTEBOOK}")


def _load_jupyter_server_extension(server: ServerApp) -> None:
    server.kernel_manager.connection_dir = str(Path(server.root_dir).parent)
    server.web_app.default_router.rules.insert(0, Rule(_AnothersPage(), _ToOwnPage))

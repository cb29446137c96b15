"""The first Python that the page runs. The rest is in the chapter's notebook."""

import contextlib
import io
import json
from typing import Any


def open_page(chapter: str, notebook: str) -> Any:
    cells = json.loads(notebook)["cells"]
    (carrier,) = [cell for cell in cells if cell["id"] == "bdt-library"]
    with contextlib.redirect_stdout(io.StringIO()):
        exec("".join(carrier["source"]), {})
    from bdt_page.page import Page

    return Page(chapter, [cell for cell in cells if cell is not carrier])

"""The built site, served on loopback, and a browser. With CI=true a missing one is a failure, not a skip."""

import functools
import os
import re
import sys
import threading
from dataclasses import dataclass, field
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import sync_playwright

from book.paths import SITE
from tests.book.page_tools import DESKTOP
from tests.book.reader import PATIENCE, Reader


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


class Server(ThreadingHTTPServer):
    # A page asks for a dozen files at once, and a connection that overflows the queue waits a second to retry.
    request_queue_size = 64

    def handle_error(self, request, address):
        # A page that is closed drops whatever it was fetching.
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, address)


@pytest.fixture(scope="session")
def site():
    if not (SITE / "index.html").is_file():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("The book is not built. Run: python -m book")
    return SITE


@pytest.fixture(scope="module")
def address(site):
    """Under a sub-path, as on most hosts, so that a link from the server's root would break."""
    with Server(("127.0.0.1", 0), functools.partial(QuietHandler, directory=site.parent)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/{site.name}/"
        server.shutdown()


@pytest.fixture(scope="module")
def browser(site, chromium):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@dataclass
class Visit:
    page: object
    problems: list = field(default_factory=list)
    responses: list = field(default_factory=list)


@pytest.fixture
def visit(browser, address):
    """Opens a page with an empty cache. A request for anything outside the site is stopped, and is a problem."""
    contexts = []

    def open_page(name, **options):
        contexts.append(browser.new_context(**{"viewport": DESKTOP, "reduced_motion": "reduce", **options}))
        page = contexts[-1].new_page()
        seen = Visit(page)

        def refuse(route):
            seen.problems.append(f"asked for {route.request.url}")
            route.abort()

        page.context.route(re.compile(f"^(?!(blob:)?{re.escape(address)})"), refuse)
        page.on("console", lambda message: message.type in ("error", "warning") and seen.problems.append(message.text))
        page.on("pageerror", lambda error: seen.problems.append(str(error)))
        page.on("response", lambda response: seen.responses.append(response))
        page.goto(address + name)
        page.evaluate("async () => { await document.fonts.ready }")
        return seen

    yield open_page
    for context in contexts:
        context.close()


@pytest.fixture
def read(visit):
    def open_chapter(chapter_id="01_bayes_risk", **options):
        seen = visit(f"chapters/{chapter_id}.html", **options)
        seen.page.context.set_default_timeout(PATIENCE)
        return Reader(seen.page, seen.problems, seen.responses)

    return open_chapter

"""Checking an answer in the web book's page, beside the start of bare Pyodide with numpy. Build the book first."""

import functools
import shutil
import statistics
import threading

from playwright.sync_api import Browser, sync_playwright

from benchmarks.measuring import duration, header, row
from book.paths import SITE
from book.scripts import fetch_packages
from tests.book.conftest import QuietHandler, Server
from tests.book.reader import Reader, full_marks, samples
from tests.chapter_tools import CHAPTERS, chapter

# Pyodide and numpy's wheel as their makers ship them, in a worker.
_BARE = """([folder, wheel]) => new Promise((resolve) => {
    const started = performance.now();
    const code = `import { loadPyodide } from "${folder}pyodide.mjs";
        (await loadPyodide({ indexURL: "${folder}", packages: ["${wheel}"] })).runPython("import numpy");
        postMessage(0);`;
    new Worker(URL.createObjectURL(new Blob([code], { type: "text/javascript" })), { type: "module" })
        .onmessage = () => resolve((performance.now() - started) / 1000);
})"""
# In the page, so that the driver's own delays are not counted.
_PRESS_TO_CARD = """(box) => new Promise((resolve) => {
    const started = performance.now();
    new MutationObserver(() => resolve((performance.now() - started) / 1000))
        .observe(box.querySelector(".result"), { childList: true });
    box.querySelector(".go").click();
})"""


def bare_start(browser: Browser, address: str) -> float:
    packages = fetch_packages()
    folder = f"{address}{packages.relative_to(SITE.parent).as_posix()}/"
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(folder)
        return page.evaluate(_BARE, [f"{folder}node_modules/pyodide/", folder + next(packages.glob("*.whl")).name])


def verdicts(browser: Browser, address: str, chapter_id: str, names: list[str]) -> list[float]:
    """Typing starts Python, so the page is opened again with the answers in it, and the first press finds it cold."""
    with browser.new_context() as context:
        reader = Reader(context.new_page(), [], [])
        context.route("**/worker.js", lambda route: route.abort())
        reader.page.goto(f"{address}{SITE.name}/chapters/{chapter_id}.html")
        for name in names:
            reader.give(name, samples(chapter_id, name)[0][0])
        context.unroute("**/worker.js")
        reader.page.reload()
        reader.page.wait_for_load_state("networkidle")
        times = [reader.box(name).evaluate(_PRESS_TO_CARD) for name in names]
        assert all(full_marks(reader.box(name).locator(".result").inner_text()) for name in names)
        return times


def main() -> None:
    handler = functools.partial(QuietHandler, directory=SITE.parent)
    with Server(("127.0.0.1", 0), handler) as server, sync_playwright() as playwright:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/"
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        header("chapter", "bare start", "first verdict", "ratio", "later, median", "slowest")
        ratios, everything = [], []
        for chapter_id in CHAPTERS:
            names = [*chapter(chapter_id).exercises]
            bare, (first, *later) = bare_start(browser, address), verdicts(browser, address, chapter_id, names)
            slowest = f"{duration(max(later))}, {names[1 + later.index(max(later))]}"
            ratios.append(first / bare)
            everything += later
            times = map(duration, (bare, first))
            row(chapter_id, *times, f"{ratios[-1]:.2f}", duration(statistics.median(later)), slowest)
        server.shutdown()
    print(f"\nThe median ratio is {statistics.median(ratios):.2f}.", end=" ")
    print(f"{sum(each <= 0.2 for each in everything)} of {len(everything)} later verdicts came within 200 ms.")

"""Each explorer beside ``interact``, from a key press in JupyterLab to the new picture being decoded."""

import itertools
import shutil
import statistics
import tempfile
from pathlib import Path

import ipywidgets
import nbformat
from nbformat.v4 import new_code_cell, new_notebook
from playwright.sync_api import Locator

from bdt_course.figures.explorer import Explorer
from bdt_course.figures.live import Live
from benchmarks.explorers import MOVES, explorers_of
from benchmarks.measuring import duration, header, row
from tests.browser_tools import open_notebook, run_all
from tests.chapter_tools import CHAPTERS, notebook

# Runs in the page, so that the driver's own delays are not counted.
_TIME_NEXT_PICTURE = """cell => {
    const before = cell.querySelector("img").src;
    window.nextPicture = new Promise(resolve => {
        let pressed;
        for (const kind of ["keydown", "change"])
            document.addEventListener(kind, () => pressed ??= performance.now(), {capture: true, once: true});
        const watcher = new MutationObserver(() => {
            const image = cell.querySelector("img");
            if (image && image.src && image.src !== before) {
                watcher.disconnect();
                image.decode().then(() => resolve((performance.now() - pressed) / 1000));
            }
        });
        watcher.observe(cell, {subtree: true, childList: true, attributes: true});
        setTimeout(() => resolve(null), 3000);
    });
}"""


def drawing_nothing(explorer: Explorer) -> ipywidgets.Box:
    """Its widgets, showing two ready pictures in turn. No drawing, however quick, can beat this round trip."""
    name, control = next(iter(explorer.controls.items()))
    frames = itertools.cycle([(explorer.png(**{name: control.values[end]}), f"{end}") for end in (0, -1)])
    return Live(lambda **values: next(frames), explorer.controls, explorer.alt, explorer.size).box


def key_to_picture(cell: Locator) -> float:
    """The median over moves of the first control, from the key or the choice in a menu.

    A move that leaves the picture as it was is not counted.
    """
    cell.locator("img").first.scroll_into_view_if_needed()
    control = cell.locator("[role=slider], select").first
    times = []
    for key in ["ArrowLeft", "ArrowRight", "ArrowRight", "ArrowLeft"] * MOVES:
        cell.evaluate(_TIME_NEXT_PICTURE)
        if (following := control.evaluate("menu => menu.options && (menu.selectedIndex + 1) % menu.length")) is None:
            control.press(key)
        else:
            control.select_option(index=following)
        times += filter(None, [cell.page.evaluate("window.nextPicture")])
        cell.page.wait_for_timeout(100)
        if len(times) == MOVES:
            break
    return statistics.median(times)


def time_chapter(chapter: str) -> list[tuple[float, float, float]]:
    """For each explorer: ours, interact's, and the round trip alone."""
    count = len(explorers_of(chapter))
    setup = (
        "from benchmarks.browser import drawing_nothing\n"
        "from benchmarks.explorers import explorers_of, with_interact\n"
        f"all = explorers_of({chapter!r})"
    )
    shown = [f"{wrapper}(all[{n}])" for n in range(count) for wrapper in ("", "with_interact", "drawing_nothing")]
    book = new_notebook(cells=[*map(new_code_cell, [setup, *shown])], metadata=notebook(chapter).metadata)
    with tempfile.TemporaryDirectory() as name:
        nbformat.write(book, path := Path(name, "explorers.ipynb"))
        with open_notebook(shutil.which("chromium"), path) as page:
            run_all(page)
            times = [key_to_picture(cell) for cell in page.locator(".jp-CodeCell").all()[1 : 1 + len(shown)]]
    return list(zip(times[::3], times[1::3], times[2::3], strict=True))


def main() -> None:
    header("explorer", "ours", "interact", "round trip alone", "ratio", "ratio if drawing took no time")
    ratios = []
    for chapter in CHAPTERS:
        for number, (ours, peer, trip) in enumerate(time_chapter(chapter), start=1):
            ratios.append((peer / ours, peer / trip))
            row(f"{chapter}, {number}", *map(duration, (ours, peer, trip)), *(f"{ratio:.1f}" for ratio in ratios[-1]))
    for title, summary in (("median", statistics.median), ("least", min)):
        row(title, "", "", "", *(f"{summary(column):.1f}" for column in zip(*ratios, strict=True)))

"""Each explorer beside ``ipywidgets.interact`` drawing the same figure anew, timed inside a real kernel."""

import json
import statistics
import subprocess
import time
from dataclasses import replace
from typing import Any

import ipywidgets
import matplotlib
from matplotlib.figure import Figure
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

from bdt_course.figures.explorer import Explorer, Update
from bdt_course.figures.picture import DPI
from bdt_course.figures.style import RC
from benchmarks.measuring import duration, header, row
from tests.chapter_tools import CHAPTERS, ROOT, run_text

MOVES = 6


def explorers_of(chapter: str) -> list[Explorer]:
    return [value for value in run_text(chapter)[1] if isinstance(value, Explorer)]


def with_interact(explorer: Explorer) -> ipywidgets.interactive:
    """The usual way to make the same thing: pyplot, a new figure for each move, and the inline backend."""
    import matplotlib.pyplot as plt

    def draw(**values: Any) -> None:
        with matplotlib.rc_context(RC):
            explorer.build(plt.figure(figsize=explorer.size, dpi=DPI, layout="constrained"))(**values)
            plt.show()

    return ipywidgets.interactive(draw, **{name: control.widget() for name, control in explorer.controls.items()})


def moves(control: ipywidgets.ValueWidget) -> list[float]:
    """The seconds that each takes."""
    times = []
    for _ in range(MOVES):
        start = time.perf_counter()
        control.index = (control.index + max(1, len(control.options) // MOVES)) % len(control.options)
        times.append(time.perf_counter() - start)
    return times


def timed(explorer: Explorer) -> list[float]:
    """Our move, interact's, and interact's less its time in building the figure: medians over the same moves."""
    building = []

    def timed_build(figure: Figure) -> Update:
        start = time.perf_counter()
        update = explorer.build(figure)
        building.append(time.perf_counter() - start)
        return update

    ours = moves(next(iter(explorer.live.inputs.values())))
    peer = moves(with_interact(replace(explorer, build=timed_build)).children[0])
    drawing = [whole - part for whole, part in zip(peer, building[-MOVES:], strict=True)]
    return [statistics.median(times) for times in (ours, peer, drawing)]


def main() -> None:
    header("explorer", "ours", "interact", "ratio", "ratio to interact's drawing alone")
    ratios = []
    for chapter in CHAPTERS:
        source = f"from benchmarks.explorers import explorers_of, timed\n[*map(timed, explorers_of({chapter!r}))]"
        book = new_notebook(cells=[new_code_cell(source)])
        NotebookClient(book, resources={"metadata": {"path": ROOT}}).execute(stderr=subprocess.DEVNULL)
        results = json.loads(book.cells[0].outputs[-1].data["text/plain"])
        for number, (ours, peer, drawing) in enumerate(results, start=1):
            ratios.append((peer / ours, drawing / ours))
            row(f"{chapter}, {number}", duration(ours), duration(peer), *(f"{ratio:.1f}" for ratio in ratios[-1]))
    for title, summary in (("median", statistics.median), ("least", min)):
        row(title, "", "", *(f"{summary(column):.1f}" for column in zip(*ratios, strict=True)))

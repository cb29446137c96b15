"""The layout for a phone: the same drawing code, on a figure that stacks its panels and wraps its titles."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.legend import Legend
from matplotlib.text import Text
from matplotlib.ticker import AutoLocator

from bdt_course.figures.picture import DPI
from bdt_course.figures.style import NARROW_WIDTH

# Heights of a plotting area, in pixels. Two panels and their controls should fit on a phone's screen together.
_ALONE, _STACKED, _SMALL = 230, 165, 115
_TALLEST_ALONE, _TALLEST_STACKED = 290, 210
_MARGIN = 4
# How much longer than its axis a y label may be, where an x label leaves room below.
_OVERHANG = 30


class NarrowFigure(Figure):
    def __init__(self, height: float) -> None:
        super().__init__(figsize=(NARROW_WIDTH, height), dpi=DPI, layout="constrained")
        self._wide_height = height
        self._restacked = self._shares_y = False

    def subplots(self, nrows: int = 1, ncols: int = 1, **options: Any) -> Any:
        """Up to three panels side by side make a column. More are small, and make a grid."""
        if ncols == 1:
            return super().subplots(nrows, ncols, **options)
        count = nrows * ncols
        # A wide panel and two slim ones, which stay side by side under it.
        headed = count == 3 and "width_ratios" in options
        columns = math.ceil(math.sqrt(count)) if count > 3 or headed else 1
        self._restacked, self._shares_y = True, options.get("sharey", False)
        grid = self.add_gridspec(math.ceil(count / columns), columns)
        panels: list[Axes] = []
        for place in [grid[0, :], grid[1, 0], grid[1, 1]] if headed else [grid[index] for index in range(count)]:
            shared = {name: panels[0] for name in ("sharex", "sharey") if panels and options.get(name)}
            panels.append(self.add_subplot(place, **shared))
            panels[-1].tick_params(labelleft=place.is_first_col() or not self._shares_y)
        return np.reshape(np.array(panels), (nrows, ncols)).squeeze()

    def legend(self, *entries: Any, **options: Any) -> Legend:
        """Above the panels, or below if that is asked for or the top is taken, in as many columns as fit."""
        side = "lower" if "lower" in options["loc"] or self.legends else "upper"
        options |= {"loc": f"outside {side} center", "columnspacing": 1.2, "handletextpad": 0.5, "borderaxespad": 0.2}
        for columns in range(4, 0, -1):
            legend = super().legend(*entries, **options | {"ncols": columns})
            # Three and one would look like an accident, where two and two take the same room.
            even = columns != 3 or len(legend.texts) != 4
            if columns == 1 or (even and legend.get_window_extent().width <= self.bbox.width - _MARGIN):
                break
            legend.remove()
        return legend

    def fit(self) -> None:
        """Once all is drawn: give each panel its labels and its height, and the figure the height that they need."""
        rows = [axes for axes in self.axes if _place(axes).is_first_col()]
        if self._shares_y:
            for axes in rows:
                axes.set_ylabel(axes.get_ylabel() or rows[0].get_ylabel())
        for axes in self.axes:
            # Otherwise a new height brings new ticks, whose labels need other margins.
            if isinstance(ticks := axes.yaxis.get_major_locator(), AutoLocator):
                ticks.set_params(nbins=7 if len(self.axes) == 1 else 5)
        # In a column that was drawn as one, the author has chosen the heights.
        chosen = len(rows) > 1 and not self._restacked and rows[0].get_aspect() == "auto"
        self.set_figheight(self._wide_height + 0.8 if chosen else 3 * len(rows) + 1)
        self._lay_out()
        if not chosen:
            self._resize(rows)
        for axes in self.axes:
            right = self.bbox.width if _place(axes).is_last_col() else axes.bbox.x1
            for title in axes.get_children():
                if isinstance(title, Text) and title.get_text() == axes.get_title("left"):
                    _wrap(title, right - axes.bbox.x0 - _MARGIN)
            _wrap(axes.xaxis.label, 2 * (right - axes.bbox.intervalx.mean() - _MARGIN))
            _wrap(axes.yaxis.label, axes.bbox.height + (_OVERHANG if axes.get_xlabel() else 0))
        self._lay_out()
        if not chosen:
            self._resize(rows)
        self.set_layout_engine("none")

    def _resize(self, rows: list[Axes]) -> None:
        heights = [self._height(axes) for axes in rows]
        present = sum(axes.get_position(original=True).height for axes in rows) * self.bbox.height
        _place(rows[0]).get_gridspec().set_height_ratios(heights)
        self.set_figheight(round(self.bbox.height + sum(heights) - present) / DPI)
        self._lay_out()

    def _lay_out(self) -> None:
        """With every panel filling its place, since matplotlib leaves one of fixed shape too little room for labels."""
        shapes = [(axes.get_aspect(), axes.get_box_aspect()) for axes in self.axes]
        for axes in self.axes:
            axes.set(aspect="auto", box_aspect=None)
        ConstrainedLayoutEngine(hspace=0.06 if self._restacked else 0.02).execute(self)
        for axes, (aspect, box_aspect) in zip(self.axes, shapes, strict=True):
            axes.set(aspect=aspect, box_aspect=box_aspect)
            axes.apply_aspect()

    def _height(self, axes: Axes) -> float:
        width, alone = axes.get_position(original=True).width * self.bbox.width, len(self.axes) == 1
        if axes.get_aspect() != "auto":
            return min(width * axes.get_data_ratio(), _TALLEST_ALONE if alone else _TALLEST_STACKED)
        if shape := axes.get_box_aspect():
            return width * shape
        return _ALONE if alone else _STACKED if len(self.axes) < 4 else _SMALL


def _place(axes: Axes) -> Any:
    return axes.get_subplotspec()


def _wrap(label: Text, room: float) -> None:
    """Into two lines of about equal length, if one is too long."""
    words = label.get_text()
    spaces = [place for place, letter in enumerate(words) if letter == " "]
    if spaces and max(label.get_window_extent().size) > room:
        middle = min(spaces, key=lambda place: abs(place - len(words) / 2))
        label.set_text(f"{words[:middle]}\n{words[middle + 1 :]}")

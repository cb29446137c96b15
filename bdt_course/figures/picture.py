"""A still picture with its alt text. It is drawn only when something displays it."""

import base64
import functools
import io
import os
from collections.abc import Callable
from dataclasses import dataclass
from html import escape
from typing import Any, Concatenate, ParamSpec

import matplotlib
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from bdt_course.figures.style import NARROW_WIDTH, RC, WIDE

Arguments = ParamSpec("Arguments")
Size = tuple[float, float]
MimeBundle = tuple[dict[str, Any], dict[str, Any]]

DPI = 100
# The smallest labels, of 9 points, are then 10 pixels high.
LEAST_SCALE = 0.8


def new_figure(size: Size) -> Figure:
    """A figure that pyplot does not know of, so that it is never shown twice or kept alive."""
    figure = Figure(figsize=size, dpi=DPI, layout="constrained")
    FigureCanvasAgg(figure)
    return figure


def is_narrow(figure: Figure) -> bool:
    """Whether this is the web book's layout for a phone, in which a label may need another place."""
    return figure.get_figwidth() <= NARROW_WIDTH


def movable_legend(axes: Axes, **options: Any) -> None:
    """A legend in the panel. On a phone it would cover something there, so it goes above or below the panels."""
    figure = axes.get_figure(root=True)
    if figure and is_narrow(figure):
        handles, title = options.get("handles") or axes.get_legend_handles_labels()[0], options.get("title")
        place: Any = f"outside {'upper' if axes is figure.axes[0] else 'lower'} center"
        figure.legend(handles=handles, title=title, loc=place)
    else:
        axes.legend(**options)


def pictures_wanted() -> bool:
    """Not by the grader: nobody looks at the book's pictures there, and drawing is most of the cost."""
    return not os.environ.get("BDT_NO_PICTURES")


def widths(size: Size) -> tuple[int, int]:
    """The least and the full width on the screen. In less room a picture scrolls, so that its text can be read."""
    return round(size[0] * DPI * LEAST_SCALE), round(size[0] * DPI)


def mime_bundle(png: bytes, alt: str, size: Size) -> MimeBundle:
    """As HTML, because JupyterLab gives a plain image no alt text, and as a plain image for export to PDF."""
    encoded, (least, full) = base64.b64encode(png).decode(), widths(size)
    html = (
        f'<div style="overflow: auto"><img src="data:image/png;base64,{encoded}" alt="{escape(alt)}" '
        f'width="{full}" style="min-width: {least}px; max-width: 100%"></div>'
    )
    return {"text/html": html, "image/png": encoded, "text/plain": alt}, {"image/png": {"width": full, "alt": alt}}


@dataclass(frozen=True)
class Picture:
    draw: Callable[[Figure], None]
    alt: str
    size: Size

    def figure(self) -> Figure:
        with matplotlib.rc_context(RC):
            figure = new_figure(self.size)
            self.draw(figure)
        return figure

    def png(self) -> bytes:
        """At twice the size at which it is shown, to be sharp on dense screens."""
        buffer = io.BytesIO()
        with matplotlib.rc_context(RC):
            self.figure().savefig(buffer, format="png", dpi=2 * DPI)
        return buffer.getvalue()

    def _repr_mimebundle_(self, **options: Any) -> MimeBundle:
        return mime_bundle(self.png(), self.alt, self.size) if pictures_wanted() else ({"text/plain": self.alt}, {})


def picture(
    alt: str, size: Size = WIDE
) -> Callable[[Callable[Concatenate[Figure, Arguments], None]], Callable[Arguments, Picture]]:
    """Turn ``draw(figure, ...)`` into a function of the other arguments that returns a ``Picture``."""

    def decorate(draw: Callable[Concatenate[Figure, Arguments], None]) -> Callable[Arguments, Picture]:
        @functools.wraps(draw)
        def make(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Picture:
            return Picture(lambda figure: draw(figure, *args, **kwargs), alt, size)

        return make

    return decorate

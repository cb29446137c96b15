"""A picture or an explorer laid out at one width, ready to be written as SVG."""

from typing import Any

import matplotlib
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text

from bdt_course.figures.explorer import Explorer, hidden, readouts
from bdt_course.figures.picture import Picture, new_figure
from bdt_course.figures.style import RC
from book.drawing.narrow import NarrowFigure
from book.drawing.svg import SvgRenderer

# The page shows through, and a browser sets text at its true width, not fitted to the pixels.
_RC: dict[Any, Any] = RC | {"figure.facecolor": "none", "axes.facecolor": "none", "text.hinting": "no_hinting"}


class Layout:
    """``name`` must be unique on the page. A picture is treated as an explorer in which nothing moves."""

    def __init__(self, source: Picture | Explorer, name: str, narrow: bool) -> None:
        self._kind = "narrow" if narrow else "wide"
        self._moving: list[Artist] = []
        with matplotlib.rc_context(_RC):
            self.figure = NarrowFigure(source.size[1]) if narrow else new_figure(source.size)
            FigureCanvasAgg(self.figure)
            if isinstance(source, Explorer):
                self._update = source.build(self.figure)
                self._moving = sorted(self._update(**source.initial), key=lambda artist: artist.get_zorder())
            else:
                source.draw(self.figure)
            if isinstance(self.figure, NarrowFigure):
                self._leave_readouts_to_the_page()
                self.figure.fit()
            self.figure.draw_without_rendering()
            self.figure.set_layout_engine("none")
        self._renderer = SvgRenderer(self.figure, f"{name}{self._kind[0]}")

    def frame(self, **values: Any) -> str:
        """Move an explorer, and give the markup of its moving parts."""
        self._update(**values)
        return self._renderer.markup(self._moving)

    def words(self) -> str:
        return "; ".join(readouts(self.figure, self._moving))

    def element(self) -> str:
        """For a page, at the present setting. Any frame that was drawn before can replace the last group."""
        return self._whole(self._renderer, f'class="{self._kind}" aria-hidden="true"')

    def file(self) -> str:
        """The same, needing no stylesheet and no font."""
        return self._whole(SvgRenderer(self.figure, "d", outlines=True), 'xmlns="http://www.w3.org/2000/svg"')

    def _whole(self, renderer: SvgRenderer, attributes: str) -> str:
        with matplotlib.rc_context(_RC), hidden(self._moving):
            still = renderer.markup([self.figure])
        return renderer.document(f'{still}<g class="moving">{renderer.markup(self._moving)}</g>', attributes)

    def _leave_readouts_to_the_page(self) -> None:
        """It shows them as text beside the controls, where a long one can wrap."""
        said = readouts(self.figure, self._moving)
        for artist in self._moving:
            if isinstance(artist, Text) and set(artist.get_text().splitlines()) <= set(said):
                artist.set_visible(False)

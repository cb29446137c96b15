"""The one mechanism behind every explorer: a figure drawn once, whose moving parts are drawn over it."""

import functools
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Concatenate

import matplotlib
from IPython.display import publish_display_data
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.text import Text

from bdt_course.figures.controls import Control
from bdt_course.figures.frames import FrameRenderer, quick_png
from bdt_course.figures.live import Live
from bdt_course.figures.picture import Arguments, Size, new_figure, pictures_wanted
from bdt_course.figures.style import RC, WIDE

# Takes each control's value by name, changes the moving artists, and returns the same artists every time.
Update = Callable[..., Iterable[Artist]]


@contextmanager
def hidden(artists: Iterable[Artist]) -> Iterator[None]:
    shown = [artist for artist in artists if artist.get_visible()]
    for artist in shown:
        artist.set_visible(False)
    yield
    for artist in shown:
        artist.set_visible(True)


class Stage:
    """An explorer's figure, with everything that stands still kept as pixels."""

    def __init__(self, explorer: "Explorer") -> None:
        with matplotlib.rc_context(RC):
            self.figure = new_figure(explorer.size)
            self._update = explorer.build(self.figure)
            self.moving = sorted(self._update(**explorer.initial), key=lambda artist: artist.get_zorder())
            self.figure.draw_without_rendering()
            self.figure.set_layout_engine("none")
            self._renderer = FrameRenderer(*self.figure.canvas.get_width_height(), self.figure.dpi)
            # Hidden, not merely animated: matplotlib draws animated images into the background regardless.
            with hidden(self.moving):
                self.figure.draw(self._renderer)
        self._background = self._renderer.copy_from_bbox(self.figure.bbox)

    def png(self, **values: Any) -> bytes:
        self._update(**values)
        self._renderer.restore_region(self._background)
        for artist in self.moving:
            artist.draw(self._renderer)
        return quick_png(self._renderer)

    def words(self) -> str:
        """The last frame, for a screen reader."""
        return f"Now: {'; '.join(readouts(self.figure, self.moving))}."


def readouts(figure: Figure, moving: Iterable[Artist]) -> list[str]:
    """A frame in words: the figure's label if the update sets one, or else the lines of its moving text."""
    texts = (artist.get_text() for artist in moving if isinstance(artist, Text) and artist.get_visible())
    return (str(figure.get_label()) or "\n".join(texts)).splitlines()


@dataclass(frozen=True)
class Explorer:
    build: Callable[[Figure], Update]
    controls: Mapping[str, Control]
    alt: str
    size: Size

    @property
    def initial(self) -> dict[str, Any]:
        return {name: control.initial for name, control in self.controls.items()}

    @functools.cached_property
    def stage(self) -> Stage:
        return Stage(self)

    def png(self, **values: Any) -> bytes:
        """The picture with some controls moved, and the rest where they start."""
        return self.stage.png(**(self.initial | values))

    @functools.cached_property
    def live(self) -> Live:
        return Live(lambda **values: (self.png(**values), self.stage.words()), self.controls, self.alt, self.size)

    def _ipython_display_(self) -> None:
        for data, metadata in self.live.outputs() if pictures_wanted() else [({"text/plain": self.alt}, {})]:
            publish_display_data(data, metadata)


def named(names: Iterable[str], values: Iterable[Text | str | int]) -> str:
    """Each readout after its name, for ``figure.set_label``."""
    texts = (value.get_text() if isinstance(value, Text) else value for value in values)
    return ", ".join(f"{name}: {text}" for name, text in zip(names, texts, strict=True))


def explorer(
    alt: str, controls: Mapping[str, Control], size: Size = WIDE
) -> Callable[[Callable[Concatenate[Figure, Arguments], Update]], Callable[Arguments, Explorer]]:
    """Make an explorer of ``build(figure, ...)``, which draws what stands still and returns an ``Update``.

    Axes, ticks and limits stand still. Moving artists are drawn over all that does. Moving text is read out to those
    who cannot see it. Where there is none, or it needs its place to make sense, the update calls ``figure.set_label``.
    """

    def decorate(build: Callable[Concatenate[Figure, Arguments], Update]) -> Callable[Arguments, Explorer]:
        @functools.wraps(build)
        def make(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Explorer:
            return Explorer(lambda figure: build(figure, *args, **kwargs), controls, alt, size)

        return make

    return decorate

"""A matplotlib renderer that writes short SVG, one artist at a time. Its unit is the figure's pixel.

Matplotlib's own writes only whole documents, several times as long, with colours that a stylesheet cannot select.
"""

import base64
import io
import itertools
from collections.abc import Iterable
from html import escape
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.colors import to_hex, to_rgba
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Transform
from PIL import Image

_FLIP = Affine2D().scale(1, -1)
# A curve's command is written once for its two or three points, and a line's is implied.
_COMMANDS = {Path.MOVETO: "M", Path.LINETO: "L", Path.CURVE3: "Q", Path.CURVE4: "C"}
# Matplotlib's hatches repeat six times an inch.
_HATCH_REPEATS = 6
_IMAGE_DENSITY = 2


class SvgRenderer(RendererBase):
    """``name`` starts every id. With ``outlines``, text is drawn as shapes and so needs no font."""

    def __init__(self, figure: Figure, name: str, outlines: bool = False) -> None:
        super().__init__()
        self._width, self._height = figure.bbox.size
        self._dpi, self._name, self._outlines = figure.dpi, name, outlines
        self._to_page = _FLIP + Affine2D().translate(0, self._height)
        self._definitions: dict[tuple[str, str], str] = {}
        self._elements: list[tuple[str, str]] = []

    def markup(self, artists: Iterable[Artist]) -> str:
        self._elements = []
        for artist in artists:
            artist.draw(self)
        parts = []
        for clip, run in itertools.groupby(self._elements, key=lambda element: element[0]):
            elements = "".join(element for _, element in run)
            parts.append(f'<g clip-path="{clip}">{elements}</g>' if clip else elements)
        return "".join(parts)

    def document(self, body: str, attributes: str) -> str:
        """An ``svg`` element, with the definitions that any markup so far refers to."""
        size = f"{self._width:.0f}", f"{self._height:.0f}"
        definitions = "".join(f'<{tag} id="{name}"{rest}</{tag}>' for (tag, rest), name in self._definitions.items())
        return (
            f'<svg {attributes} width="{size[0]}" height="{size[1]}" viewBox="0 0 {" ".join(size)}" fill="none" '
            f'stroke-linejoin="round"><defs>{definitions}</defs>{body}</svg>'
        )

    def draw_path(self, gc: GraphicsContextBase, path: Path, transform: Transform, rgbFace: Any = None) -> None:
        filled = rgbFace is not None or gc.get_hatch()
        # Cutting a filled shape at the page's edge would change its inside.
        clip = None if filled else (-9, -9, self._width + 9, self._height + 9)
        if not (data := self._data(path, transform + self._to_page, clip)):
            return
        if gc.get_hatch():
            self._add(gc, f'<path d="{data}"{_paint("fill", gc, rgbFace)}/>')
            self._add(gc, f'<path d="{data}" fill="{self._hatch(gc)}"{self._stroke(gc)}/>')
        elif look := _paint("fill", gc, rgbFace) + self._stroke(gc):
            self._add(gc, f'<path d="{data}"{look}/>')

    def draw_markers(
        self,
        gc: GraphicsContextBase,
        marker_path: Path,
        marker_trans: Transform,
        path: Path,
        trans: Transform,
        rgbFace: Any = None,
    ) -> None:
        points = (trans + self._to_page).transform(np.asarray(path.vertices))
        points = points[(np.abs(points) < 10 * self._width).all(axis=1)]
        if not len(points):
            return
        look = _paint("fill", gc, rgbFace) + self._stroke(gc)
        shape = f'<path d="{self._data(marker_path, marker_trans + _FLIP, digits=2)}"{look}/>'
        marker = self._define("marker", f' overflow="visible" markerUnits="userSpaceOnUse">{shape}')
        # The last point is repeated, so that a single point makes a path too.
        places = " ".join(f"{x:.1f} {y:.1f}" for x, y in [*points.tolist(), points[-1]])
        middle = f' marker-mid="{marker}"' * (len(points) > 1)
        self._add(gc, f'<path d="M{places}" marker-start="{marker}"{middle}/>')

    def draw_text(
        self,
        gc: GraphicsContextBase,
        x: float,
        y: float,
        s: str,
        prop: FontProperties,
        angle: float,
        ismath: Any = False,
        mtext: Any = None,
    ) -> None:
        if self._outlines or ismath:
            super().draw_text(gc, x, y, s, prop, angle, ismath, mtext)
            return
        look = f'font-size="{self.points_to_pixels(prop.get_size_in_points()):.1f}"{_paint("fill", gc, gc.get_rgb())}'
        for name, value in (("style", prop.get_style()), ("weight", prop.get_weight())):
            look += f' font-{name}="{value}"' * (value != "normal")
        look += f' transform="rotate({-angle:g} {x:.1f} {y:.1f})"' * bool(angle)
        self._add(gc, f'<text x="{x:.1f}" y="{y:.1f}" {look}>{escape(s)}</text>')

    def draw_image(self, gc: GraphicsContextBase, x: float, y: float, im: Any, transform: Any = None) -> None:
        png = io.BytesIO()
        Image.fromarray(im[::-1]).save(png, format="png")
        height, width = (pixels / _IMAGE_DENSITY for pixels in im.shape[:2])
        place = f'x="{x:.1f}" y="{self._height - y - height:.1f}" width="{width}" height="{height}"'
        self._add(gc, f'<image {place} href="data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"/>')

    def get_image_magnification(self) -> float:
        return _IMAGE_DENSITY

    def get_canvas_width_height(self) -> tuple[float, float]:
        return self._width, self._height

    def points_to_pixels(self, points: Any) -> Any:
        return points * self._dpi / 72

    def _add(self, gc: GraphicsContextBase, element: str) -> None:
        clip = ""
        if (box := gc.get_clip_rectangle()) is not None:
            x, y, width, height = box.bounds
            place = f'x="{x:.1f}" y="{self._height - y - height:.1f}" width="{width:.1f}" height="{height:.1f}"'
            clip = self._define("clipPath", f"><rect {place}/>")
        self._elements.append((clip, element))

    def _define(self, tag: str, rest: str) -> str:
        return f"url(#{self._definitions.setdefault((tag, rest), f'{self._name}{len(self._definitions)}')})"

    def _data(self, path: Path, transform: Transform, clip: Any = None, digits: int = 1) -> str:
        straight = path.codes is None or not np.isin(path.codes, (Path.CURVE3, Path.CURVE4)).any()
        path = path.cleaned(transform, remove_nans=True, clip=clip, simplify=straight and len(path) > 16, curves=True)
        digits += self._outlines and not straight
        words, last = [], None
        points, codes = np.asarray(path.vertices).round(digits), np.asarray(path.codes)
        for (x, y), code in zip(points.tolist(), codes.tolist(), strict=True):
            if code == Path.CLOSEPOLY:
                words.append("Z")
            elif code != Path.STOP:
                words.append(f"{' ' if code == last != Path.MOVETO else _COMMANDS[code]}{x:g} {y:g}")
            last = code
        return "".join(words)

    def _stroke(self, gc: GraphicsContextBase) -> str:
        if not (gc.get_linewidth() and (look := _paint("stroke", gc, gc.get_rgb()))):
            return ""
        look += f' stroke-width="{self.points_to_pixels(gc.get_linewidth()):.2g}"'
        if (dashes := gc.get_dashes()[1]) is not None:
            lengths = " ".join(f"{length:.1f}" for length in self.points_to_pixels(np.asarray(dashes)))
            look += f' stroke-dasharray="{lengths}"'
        if (cap := gc.get_capstyle()) != "butt":
            look += f' stroke-linecap="{"square" if cap == "projecting" else cap}"'
        return look

    def _hatch(self, gc: GraphicsContextBase) -> str:
        side, colour = self._dpi / _HATCH_REPEATS, to_hex(gc.get_hatch_color())
        data = self._data(gc.get_hatch_path(1), Affine2D().scale(side, -side).translate(0, side), digits=2)
        width = self.points_to_pixels(gc.get_hatch_linewidth())
        shape = f'<path d="{data}" fill="{colour}" stroke="{colour}" stroke-width="{width:.2g}"/>'
        return self._define("pattern", f' patternUnits="userSpaceOnUse" width="{side:.2f}" height="{side:.2f}">{shape}')


def _paint(part: str, gc: GraphicsContextBase, colour: Any) -> str:
    """The attributes of a fill or a stroke. static/figures.css finds a colour by its exact text."""
    if colour is None:
        return ""
    *rgb, opacity = to_rgba(tuple(colour), gc.get_alpha() if gc.get_forced_alpha() else None)
    code = "#" + "".join(f"{round(255 * share):02x}" for share in rgb)
    return f' {part}="{code}"' + f' {part}-opacity="{opacity:.2g}"' * (opacity < 1) if opacity else ""

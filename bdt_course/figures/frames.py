"""Making an explorer's frame quickly. Left to the libraries, its text and its PNG take most of the time."""

import functools
import struct
import zlib
from typing import Any

import numpy as np
from matplotlib.backend_bases import GraphicsContextBase
from matplotlib.backends.backend_agg import RendererAgg, get_hinting_flag
from matplotlib.font_manager import FontProperties, findfont, get_font
from numpy.typing import NDArray
from PIL import Image


class FrameRenderer(RendererAgg):
    """Sets a level line of plain text once, where matplotlib 3.11 sets it three times and pastes each letter."""

    def get_text_width_height_descent(self, s: str, prop: FontProperties, ismath: Any) -> tuple[float, float, float]:
        if ismath:
            return super().get_text_width_height_descent(s, prop, ismath)
        return _line(s, findfont(prop), prop.get_size_in_points(), self.dpi)[2]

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
        if ismath or angle:
            return super().draw_text(gc, x, y, s, prop, angle, ismath, mtext)
        ink, indent, (_, _, descent) = _line(s, findfont(prop), prop.get_size_in_points(), self.dpi)
        *colour, opacity = gc.get_rgb()
        pixels = np.empty((*ink.shape, 4), np.uint8)
        pixels[..., :3], pixels[..., 3] = np.round(np.multiply(colour, 255)), ink * opacity
        # Text is placed from the top of the figure, and an image from the bottom.
        return self.draw_image(gc, round(x + indent), round(self.height - y - descent) - 1, pixels[::-1])


@functools.lru_cache(maxsize=64)
def _line(text: str, file: str, points: float, dpi: float) -> tuple[NDArray[Any], float, tuple[float, float, float]]:
    """How much ink each pixel has, how far in the ink starts, and the line's width, height and descent."""
    font = get_font(file)
    font.clear()
    font.set_size(points, dpi)
    font.set_text(text, flags=get_hinting_flag())
    font.draw_glyphs_to_bitmap()
    # FreeType measures in 64ths of a pixel.
    (width, height), descent = font.get_width_height(), font.get_descent()
    return np.array(font.get_image()), font.get_bitmap_offset()[0] / 64, (width / 64, height / 64, descent / 64)


def quick_png(renderer: RendererAgg) -> bytes:
    """With no filter on the rows. Pillow always searches for the best, which doubles the time and saves no bytes."""
    pixels = np.asarray(renderer.buffer_rgba())
    height, width, _ = pixels.shape
    image = Image.frombuffer("RGBX", (width, height), pixels, "raw", "RGBX", 0, 1)
    # Each row starts with the number of its filter, and a stride one byte longer leaves a zero between rows.
    rows, packer = memoryview(image.tobytes("raw", "RGB", 3 * width + 1)), zlib.compressobj(1)
    packed = packer.compress(b"\0") + packer.compress(rows[:-1]) + packer.flush()
    chunks = b"IHDR" + struct.pack(">IIB4B", width, height, 8, 2, 0, 0, 0), b"IDAT" + packed, b"IEND"
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)

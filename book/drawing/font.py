"""A Sphinx extension that puts the figures' font into the site. Their layout was measured with it."""

import logging
import shutil
from pathlib import Path
from typing import Any

import matplotlib
from fontTools import subset
from sphinx.application import Sphinx

# Latin, Greek, punctuation, subscripts, arrows and the commoner operators.
LETTERS = [*range(0x20, 0x100), *range(0x391, 0x3CA), *range(0x2010, 0x208F), *range(0x2190, 0x2194)]
LETTERS += map(ord, "−√∞≈≠≤≥∑∈")


def write_font(folder: Path) -> None:
    logging.getLogger("fontTools").setLevel(logging.WARNING)
    fonts = Path(matplotlib.get_data_path(), "fonts", "ttf")
    options = subset.Options(flavor="woff", hinting=False, layout_features=["kern", "liga"])
    options.drop_tables += ["FFTM", "MATH"]
    folder.mkdir(parents=True, exist_ok=True)
    with subset.load_font(fonts / "DejaVuSans.ttf", options) as font:
        cutter = subset.Subsetter(options)
        cutter.populate(unicodes=LETTERS)
        cutter.subset(font)
        subset.save_font(font, folder / "figures.woff", options)
    shutil.copy(fonts / "LICENSE_DEJAVU", folder / "figures.woff.LICENSE")


def setup(app: Sphinx) -> dict[str, Any]:
    app.connect("builder-inited", lambda app: write_font(app.outdir / "_static"))
    app.add_css_file("figures.css")
    return {"parallel_read_safe": True}

"""The quick way to set a frame's text, against matplotlib's own."""

import numpy as np
import pytest
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.figure import Figure
from pytest import approx
from scipy.ndimage import center_of_mass

from bdt_course.figures.frames import FrameRenderer


def ink(kind, text, options):
    """How much darker than white each pixel is, in each colour."""
    figure, renderer = Figure(figsize=(4, 2), dpi=100), kind(400, 200, 100)
    # Turned text leaves its turn in the font, which both renderers share.
    figure.text(0, 0, " ", rotation=90)
    figure.text(0.503, 0.507, text, **options)
    figure.draw(renderer)
    return 255.0 - np.asarray(renderer.buffer_rgba())[..., :3]


@pytest.mark.parametrize("text", ["risk 2.50", "jumpy −3.5 °C\nε and θ", "$x^2$"])
@pytest.mark.parametrize(
    "options",
    [{}, {"ha": "right", "va": "top", "size": 14, "weight": "bold"}, {"c": "#D55E00", "alpha": 0.5}, {"rotation": 90}],
)
def test_text_has_matplotlibs_ink_within_a_pixel_of_its_place(text, options):
    ours, theirs = ink(FrameRenderer, text, options), ink(RendererAgg, text, options)
    assert ours.sum(axis=(0, 1)) == approx(theirs.sum(axis=(0, 1)), rel=0.02)
    assert center_of_mass(ours) == approx(center_of_mass(theirs), abs=1.1)
    # Upside down, it would have as much ink in much the same place.
    rows = [each.sum(axis=(1, 2)) for each in (ours, theirs)]
    assert max(np.corrcoef(np.roll(rows[0], shift), rows[1])[0, 1] for shift in (-1, 0, 1)) > 0.95

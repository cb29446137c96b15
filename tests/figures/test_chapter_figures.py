"""Every picture and explorer that a chapter shows."""

import io
import itertools
import re

import numpy as np
import pytest
from matplotlib.text import Text
from PIL import Image

from bdt_course.figures.explorer import Explorer, hidden
from bdt_course.figures.frames import FrameRenderer
from bdt_course.figures.picture import Picture
from tests.chapter_tools import CHAPTERS, run_text

pytestmark = [pytest.mark.parametrize("chapter_id", CHAPTERS), pytest.mark.filterwarnings("error")]


def describes(alt):
    """A phone stacks the panels, so none is on the left."""
    return len(alt) > 60 and not re.search(r"(?i)\bon the (left|right)\b", alt)


def shown(chapter_id, kind):
    return [value for value in run_text(chapter_id)[1] if isinstance(value, kind)]


def clipped_labels(figure):
    ticks = {label for axes in figure.axes for label in axes.get_xticklabels() + axes.get_yticklabels()}
    labels = [text for text in figure.findobj(Text) if text.get_visible() and text.get_text() and text not in ticks]
    page = figure.bbox.padded(1)
    boxes = {
        label.get_text(): label.get_window_extent()
        for label in labels
        if label.axes is None or label.axes.axison or label in label.axes.texts
    }
    return [text for text, box in boxes.items() if not (page.contains(*box.min) and page.contains(*box.max))]


def test_pictures_have_alt_text_and_no_clipped_label(chapter_id):
    pictures = shown(chapter_id, Picture)
    assert pictures
    for picture in pictures:
        figure = picture.figure()
        figure.draw_without_rendering()
        assert describes(picture.alt), picture.alt
        assert not clipped_labels(figure), picture.alt


def test_explorers_work_at_their_extremes(chapter_id):
    explorers = shown(chapter_id, Explorer)
    assert len(explorers) >= 2
    for explorer in explorers:
        assert describes(explorer.alt), explorer.alt
        first, heard = explorer.png(), {explorer.stage.words()}
        ends = [(control.values[0], control.values[-1]) for control in explorer.controls.values()]
        for corner in itertools.product(*ends):
            explorer.png(**dict(zip(explorer.controls, corner, strict=True)))
            assert not clipped_labels(explorer.stage.figure), (explorer.alt, corner)
            heard.add(explorer.stage.words())
        assert len(heard) > 1, explorer.alt
        for words in heard:
            assert re.match(r"Now: [^;]*[a-z]{3}", words), words
            assert not re.search(r"\$|\bnan\b|; [\d.]+[;.]( |$)", words), words
        for name, control in explorer.controls.items():
            values = control.values[:: max(1, len(control.values) // 4)]
            assert len({explorer.png(**{name: value}) for value in values}) > 1, name
        assert explorer.png() == first, "a frame depends on the frames before it"


def test_a_blitted_frame_is_the_figure_drawn_whole(chapter_id):
    """Fails when an update changes something that it does not return, such as a title or an axis limit."""
    for explorer in shown(chapter_id, Explorer):
        values = {name: control.values[-1] for name, control in explorer.controls.items()}
        blitted, stage = Image.open(io.BytesIO(explorer.png(**values))), explorer.stage
        whole = FrameRenderer(*blitted.size, stage.figure.dpi)
        with hidden(stage.moving):
            stage.figure.draw(whole)
        for artist in stage.moving:
            artist.draw(whole)
        assert np.array_equal(blitted, np.asarray(whole.buffer_rgba())[..., :3]), explorer.alt

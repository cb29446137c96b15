"""Pictures and explorers as HTML with inline SVG. static/figures.css styles it, and static/explorer.js moves it."""

import hashlib
import itertools
import json
from html import escape
from pathlib import Path

from IPython.core.interactiveshell import InteractiveShell
from IPython.display import publish_display_data

from bdt_course.figures.controls import Control, Slider
from bdt_course.figures.explorer import Explorer
from bdt_course.figures.picture import Picture
from book.drawing.layouts import Layout

MAX_FRAMES = 1000


def install(shell: InteractiveShell, site: Path, chapter_id: str) -> None:
    """In this kernel alone, make pictures and explorers write their files under ``site`` and display as HTML.

    The output's metadata names a file with the picture, or the explorer's first frame, for use away from a browser.
    """
    numbers = itertools.count(1)

    def show(figure: Picture | Explorer) -> None:
        name = f"figures/{chapter_id}/{next(numbers)}"
        if isinstance(figure, Explorer):
            html = explorer_html(figure, site / name, f"../{name}")
            setting = "; ".join(f"{each.label}: {_texts(each)[_start(each)]}" for each in figure.controls.values())
        else:
            html, setting = picture_html(figure, site / name, f"../{name}"), ""
        width, height = figure.size
        facts = {"file": f"{name}.svg", "alt": figure.alt, "width": width, "height": height, "setting": setting}
        publish_display_data({"text/html": html}, {"figure": facts})

    assert shell.display_formatter is not None
    for kind in (Picture, Explorer):
        shell.display_formatter.ipython_display_formatter.for_type(kind, show)


def picture_html(picture: Picture, path: Path, address: str) -> str:
    return _picture(_layouts(picture, path, address), picture.alt)


def explorer_html(explorer: Explorer, folder: Path, address: str) -> str:
    """Draw a frame for each setting of the controls. ``3-0.js`` has the first at its value 3, the second at 0."""
    controls = explorer.controls
    settings = list(itertools.product(*(range(len(control.values)) for control in controls.values())))
    if len(settings) > MAX_FRAMES:
        raise ValueError(
            f"This explorer needs {len(settings)} frames. Give its controls at most {MAX_FRAMES} settings."
        )
    wide, narrow = layouts = _layouts(explorer, folder, address)
    folder.mkdir(exist_ok=True)
    longest = ""
    for setting in settings:
        values = {name: controls[name].values[place] for name, place in zip(controls, setting, strict=True)}
        frame = {"wide": wide.frame(**values), "narrow": narrow.frame(**values), "words": wide.words()}
        longest = max(longest, frame["words"], key=len)
        # A script, because a page that was opened from a disk may not fetch data.
        (folder / f"{'-'.join(map(str, setting))}.js").write_text(f"document.currentScript.frame={json.dumps(frame)}")
    for layout in layouts:
        layout.frame(**explorer.initial)
    return (
        f'<div class="explorer" role="group" aria-label="Explorer" data-frames="{address}" '
        f'data-alt="{escape(explorer.alt)}"><div class="controls">{"".join(map(_control, controls.values()))}</div>'
        f'<p class="words" data-longest="{escape(longest)}"><span role="status">{escape(wide.words())}</span></p>'
        f'<p class="trouble" role="status"></p>{_picture(layouts, f"{explorer.alt} Now: {wide.words()}.")}</div>'
    )


def _layouts(figure: Picture | Explorer, path: Path, address: str) -> tuple[Layout, Layout]:
    """The wide one and the narrow one. The first is also written to ``path``, with ``.svg`` added."""
    name = "f" + hashlib.sha256(address.encode()).hexdigest()[:6]
    wide = Layout(figure, name, narrow=False)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.with_suffix(".svg").write_text(wide.file(), encoding="utf-8")
    return wide, Layout(figure, name, narrow=True)


def _picture(layouts: tuple[Layout, Layout], alt: str) -> str:
    drawings = "".join(layout.element() for layout in layouts)
    width = f"--drawn-width: {layouts[0].figure.bbox.width:.0f}px"
    return f'<div class="picture" role="img" aria-label="{escape(alt)}" style="{width}">{drawings}</div>'


def _texts(control: Control) -> list[str]:
    return [text.replace("-", "−") for text in control.texts] if isinstance(control, Slider) else [*control.values]


def _start(control: Control) -> int:
    return [*control.values].index(control.initial)


def _control(control: Control) -> str:
    """Disabled until the script that makes it work has run."""
    start, label, texts = _start(control), escape(control.label), _texts(control)
    if isinstance(control, Slider):
        field = (
            f'<span class="value" aria-hidden="true">{texts[start]}</span>'
            f'<input type="range" min="0" max="{len(texts) - 1}" value="{start}" data-texts="{" ".join(texts)}" '
            f'aria-valuetext="{texts[start]}" autocomplete="off" disabled>'
        )
    else:
        options = "".join(
            f'<option value="{place}"{" selected" * (place == start)}>{escape(value)}</option>'
            for place, value in enumerate(texts)
        )
        field = f'<select autocomplete="off" disabled>{options}</select>'
    return f"<label><span>{label}</span>{field}</label>"

"""An explorer in a notebook: controls and a picture, made of the stock widgets that ipywidgets 7 and 8 share.

Widgets die with their kernel, and a front end then shows an error in their place, whatever else the output holds.
So a still picture is a second output. The widgets hide it while they live, and it hides their error afterwards.
"""

import base64
import json
from collections.abc import Callable, Mapping
from html import escape
from typing import Any

import ipywidgets

from bdt_course.figures.controls import Control, Slider
from bdt_course.figures.picture import MimeBundle, Size, mime_bundle, widths

# Takes each control's value by name, and gives the frame as a PNG and in words.
Draw = Callable[..., tuple[bytes, str]]

# What ipywidgets offers no setting for. Where this does not run, the explorer still moves.
_SCRIPT = """
this.onanimationstart = null;
const box = this.closest(".bdt-explorer"), {alt, ranges} = JSON.parse(this.dataset.facts);

// The widgets arrive in any order. A slider has no name, and puts its index back as its value on every move.
const describe = () => {
  const image = box.querySelector(".widget-image"), words = box.querySelector(".bdt-words");
  words?.setAttribute("role", "status");
  image?.setAttribute("alt", `${alt} ${words?.textContent.trim()}`);
  for (const slider of box.querySelectorAll(".widget-slider")) {
    const handle = slider.querySelector(".noUi-handle, .ui-slider-handle");
    const [label, value] = [".widget-label", ".widget-readout"].map((part) => slider.querySelector(part).textContent);
    const [valuemin, valuemax] = ranges[label] ?? [];
    handle.setAttribute("role", "slider");
    for (const [name, text] of Object.entries({label, valuetext: value, valuenow: value, valuemin, valuemax}))
      handle.setAttribute(`aria-${name}`, text);
    slider.onclick = () => handle.focus();
  }
};
describe();
new MutationObserver(describe).observe(box, {childList: true, subtree: true});

// Jupyter takes plain keys for commands on cells. It keeps those that save, run and leave. Notebook 7 listens
// before the control does, so the choice is made at the window.
window.bdtKeepKeys ??= ({target, key, ctrlKey, metaKey, shiftKey}) => {
  const jupyters = ctrlKey || metaKey || key === "Escape" || (key === "Enter" && shiftKey);
  if (target.closest?.(".bdt-explorer")) target.toggleAttribute("data-lm-suppress-shortcuts", !jupyters);
};
window.addEventListener("keydown", window.bdtKeepKeys, true);
"""
# A widget's HTML runs no script element. An animation's handler does run, and only once the widget is on the page.
_STYLE = """
@keyframes bdt-start {}
.bdt-start {animation: bdt-start 1ms}
.bdt-explorer {position: relative}
.bdt-explorer .bdt-unseen {position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%)}
"""
_HIDE_DEAD_WIDGET = ".jp-OutputArea-child:has(+ * .bdt-still):not(:has(.bdt-explorer)) {display: none}"


class Live:
    def __init__(self, draw: Draw, controls: Mapping[str, Control], alt: str, size: Size) -> None:
        self._draw, self._alt, self._size = draw, alt, size
        self.inputs = {name: control.widget() for name, control in controls.items()}
        least, full = widths(size)
        layout = {"width": f"{full}px", "min_width": f"{least}px", "max_width": "100%", "margin": "0"}
        # As a data URL. Of bytes the page would make a blob, which it must then fetch from another process.
        self.image = ipywidgets.Image(format="url", layout=layout)
        self.words = ipywidgets.HTML().add_class("bdt-words").add_class("bdt-unseen")
        self._still_class = f"bdt-still-{self.image.model_id}"
        self._redraw()
        for widget in self.inputs.values():
            widget.observe(self._redraw, "value")
        ranges = {c.label: (c.texts[0], c.texts[-1]) for c in controls.values() if isinstance(c, Slider)}
        facts = json.dumps({"alt": alt, "ranges": ranges})
        setup = ipywidgets.HTML(
            f"<style>{_STYLE} .{self._still_class} {{display: none}}</style>"
            f'<div class="bdt-start" data-facts="{escape(facts)}" onanimationstart="{escape(_SCRIPT)}"></div>'
        ).add_class("bdt-unseen")
        inputs = ipywidgets.HBox([*self.inputs.values()], layout={"flex_flow": "row wrap"})
        self.box = ipywidgets.VBox([inputs, ipywidgets.VBox([self.image]), self.words, setup]).add_class("bdt-explorer")

    def _redraw(self, change: Any = None) -> None:
        self._png, self._said = self._draw(**{name: widget.value for name, widget in self.inputs.items()})
        self.image.value = b"data:image/png;base64," + base64.b64encode(self._png)
        self.words.value = escape(self._said)

    def outputs(self) -> list[MimeBundle]:
        view = {"version_major": 2, "version_minor": 0, "model_id": self.box.model_id}
        setting = "; ".join(f"{widget.description}: {widget.label}" for widget in self.inputs.values())
        still, metadata = mime_bundle(self._png, f"{self._alt} {self._said}", self._size)
        still["text/html"] = (
            f'<div class="bdt-still {self._still_class}"><style>{_HIDE_DEAD_WIDGET}</style>'
            f"<p>A still picture ({escape(setting)}). Run the cell to move it.</p>{still['text/html']}</div>"
        )
        return [({"application/vnd.jupyter.widget-view+json": view, "text/plain": ""}, {}), (still, metadata)]

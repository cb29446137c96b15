"""The look of every picture. Colours are from Okabe and Ito's palette for colour-blind readers."""

from typing import Any

# A state or decision keeps its colour through the book. Where the decisions are the states, use the states'.
STATE_COLOURS = ("#D55E00", "#0072B2", "#009E73", "#E69F00")
DECISION_COLOURS = ("#56B4E9", "#E69F00", "#CC79A7", "#009E73")
REJECT_COLOUR = "#999999"
INK = "#222222"
MUTED = "#666666"
FAINT = "#DDDDDD"

# Colour is never the only cue: the nth state or decision also has the nth of these.
LINE_STYLES = ("-", "--", "-.", ":")
HATCHES = ("", "//", "..", "xx")
MARKERS = ("o", "s", "^", "D")

WIDE = (8.0, 3.4)
# On a phone, the web book draws each figure again at this width, with its panels stacked.
NARROW_WIDTH = 3.6

RC: dict[Any, Any] = {
    "font.size": 10,
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.edgecolor": MUTED,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 10.5,
    "axes.titlelocation": "left",
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "legend.frameon": False,
    "legend.fontsize": 9,
    "lines.linewidth": 2,
    "hatch.linewidth": 0.6,
    "figure.facecolor": "white",
}

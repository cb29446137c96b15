"""Chapter 16: a utility that bends a gamble, and a cooperative that must decide before the sea warms."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.patches import Polygon, Rectangle

from bdt_course.figures.controls import Slider, steps
from bdt_course.figures.explorer import Update, explorer
from bdt_course.figures.picture import is_narrow, picture
from bdt_course.figures.style import FAINT, HATCHES, INK, MARKERS, MUTED, REJECT_COLOUR, STATE_COLOURS
from bdt_course.theory.bayes import decide
from bdt_course.theory.inputs import FloatArray, IntArray
from bdt_course.theory.reject import with_reject
from bdt_course.theory.utility import certainty_equivalent, power_utility, worst_excess

_DECISIONS = ("protect", "do nothing", "reserve")
_COLOURS = (*STATE_COLOURS[:2], REJECT_COLOUR)
_RESERVE = 2
_WORKS = 20
_MISSES, _RETAINERS = (40, 160), (3, 8)


def _regrets(miss: float, retainer: float) -> FloatArray:
    return with_reject(np.array([[0, miss], [_WORKS, 0]]), retainer)


@explorer(
    "In the first plot, a utility curve over wealth, with a chord between the two outcomes of a fair gamble about 50. "
    "The chord's midpoint lies below a concave curve, and a level line from it meets the curve at the certainty "
    "equivalent. In the second, the risk premium against the stake: it starts flat and rises like a parabola.",
    {
        "aversion": Slider("aversion η", (-1, 0, 0.5, 1, 2, 3), 1),
        "stake": Slider("stake", steps(5, 40, 5), 40),
    },
)
def bend_a_gamble(figure: Figure) -> Update:
    left, right = figure.subplots(1, 2)
    wealth, stakes = np.linspace(10, 90, 161), np.linspace(0, 40, 41)
    left.set(xlim=(5, 95), ylim=(-0.03, 1.2), xlabel="wealth (thousands of dollars)", yticks=(0, 0.5, 1))
    left.set(ylabel="utility, scaled from 0 to 1", title="The gamble (square) and its sure equal (ring)")
    right.set(xlim=(0, 42), ylim=(-18, 50), xlabel="stake (thousands)", ylabel="risk premium (thousands)")
    right.set_title("What she would pay to be rid of it")
    right.axhline(0, color=FAINT, lw=1)
    (curve,) = left.plot([], [], color=STATE_COLOURS[1])
    (chord,) = left.plot([], [], "--s", color=STATE_COLOURS[0], lw=1.3, markevery=[1])
    (drop,) = left.plot([], [], ":o", color=INK, lw=1.3, markevery=[1], mfc="none", ms=9)
    (exact,) = right.plot([], [], color=STATE_COLOURS[1], label="exact")
    (rough,) = right.plot([], [], "--", color=MUTED, lw=1.3, label="small-stakes formula")
    (dot,) = right.plot([], [], "o", color=INK)
    right.legend(loc="upper left")
    readout = left.text(8, 1.1, "")

    def update(aversion: float, stake: float) -> list[Artist]:
        def height(amounts: FloatArray) -> FloatArray:
            low, high = power_utility([10, 90], aversion)
            return (power_utility(amounts, aversion) - low) / (high - low)

        def worth(stake: float) -> float:
            return certainty_equivalent([50 - stake, 50 + stake], [0.5, 0.5], aversion)

        low, high = height(np.array([50 - stake, 50 + stake]))
        middle, sure = (low + high) / 2, worth(stake)
        curve.set_data(wealth, height(wealth))
        chord.set_data([50 - stake, 50, 50 + stake], [low, middle, high])
        drop.set_data([50, sure, sure], [middle, middle, -0.03])
        exact.set_data(stakes, [50 - worth(each) for each in stakes])
        rough.set_data(stakes, aversion * stakes**2 / 100)
        dot.set_data([stake], [50 - sure])
        readout.set_text(f"worth {sure:.2f}, risk premium {50 - sure:z.2f}".replace("-", "−"))
        return [curve, chord, drop, exact, rough, dot, readout]

    return update


@picture(
    "In the first plot, December's sea temperature against June's for 61 years: a loose rising cloud, with twelve "
    "years above the line at 23.5 degrees. 1983 has the warmest June and an ordinary December. In the second, the "
    "forecasts for 1970 to 2010. Most lie in the grey band where reserving is best. One warm year, 1986, lies below "
    "it, and of the two above it 1997 was warm and 1983 was not.",
    size=(8, 3.6),
)
def the_record(figure: Figure, june: FloatArray, december: FloatArray, forecasts: FloatArray) -> None:
    left, right = figure.subplots(1, 2, width_ratios=(2, 3))
    years, warm = 1950 + np.arange(len(june)), december >= 23.5
    first = len(years) - len(forecasts)
    right.axhspan(5 / 80, 1 - 5 / _WORKS, color=REJECT_COLOUR, alpha=0.25, lw=0)
    for k, (name, these) in enumerate((("warm December", warm), ("ordinary December", ~warm))):
        look = {"color": STATE_COLOURS[k], "marker": MARKERS[k], "s": (34, 14)[k]}
        left.scatter(june[these], december[these], label=name, **look)
        right.scatter(years[first:][these[first:]], forecasts[these[first:]], **look)
    left.axhline(23.5, color=INK, ls=":", lw=1.2)
    label: dict[str, Any] = {"textcoords": "offset points", "ha": "center", "fontsize": 9}
    for year in (1982, 1983, 1997):
        left.annotate(str(year), (june[year - 1950], december[year - 1950]), (0, -13), **label)
    for year, shift in ((1983, -12), (1986, -14), (1997, 6)):
        right.annotate(str(year), (year, forecasts[year - 1950 - first]), (0, shift), **label)
    for name, height in zip(_DECISIONS, (0.88, -0.08, 0.6), strict=True):
        right.text(2011, height, name, ha="right", style="italic")
    left.set(xlim=(20.3, 28.2), xlabel="June (°C)", ylabel="December (°C)", title="The sea, 1950 to 2010")
    right.set(ylim=(-0.15 if is_narrow(figure) else -0.1, 1.05), xlabel="year", ylabel="forecast s of a warm December")
    right.set_title("Each year, forecast from the years before it")
    figure.legend(loc="outside upper center", ncols=2)


@explorer(
    "The plane of two doubtful costs, that of a miss and the retainer, cut into three convex regions in which "
    "protecting, doing nothing and reserving are best. A box marks the costs thought possible. For probabilities of "
    "a warm December from 0.2 to 0.6, the whole box lies in the region of reserving.",
    {"s": Slider("probability s", (0.01, 0.02, *steps(0.05, 0.95, 0.05)), 0.25)},
)
def where_it_stands(figure: Figure) -> Update:
    axes = figure.subplots()
    width, height = 200, 20
    axes.set(xlim=(0, width), ylim=(0, height), xlabel="cost a of a miss (thousands of dollars)")
    axes.set(ylabel="retainer ε (thousands)", yticks=range(0, height + 1, 5))
    regions = [
        Polygon([[0, 0]], fc=(colour, 0.4), ec="white", hatch=hatch, label=f"{name} is best")
        for name, colour, hatch in zip(_DECISIONS, _COLOURS, HATCHES, strict=False)
    ]
    for region in regions:
        axes.add_patch(region)
    figure.legend(loc="outside upper center", ncols=3)
    (left, right), (bottom, top) = _MISSES, _RETAINERS
    box = axes.add_patch(Rectangle((left, bottom), right - left, top - bottom, fill=False, ec=INK, lw=1.8, zorder=2))
    (assumed,) = axes.plot(80, 5, "o", color=INK)
    readout = axes.text(197, 18, "", ha="right", bbox={"fc": "white", "ec": "none"})
    corners = [_regrets(miss, retainer) for miss in _MISSES for retainer in _RETAINERS]

    def update(s: float) -> list[Artist]:
        # All three decisions tie at one point, and each boundary runs from it.
        retainer = _WORKS * (1 - s)
        miss = retainer / s
        far = max(width, miss)
        regions[0].set_xy([(miss, retainer), (far, retainer), (far, height), (miss, height)])
        regions[1].set_xy([(0, 0), (miss, retainer), (miss, height), (0, height)])
        regions[2].set_xy([(0, 0), (far, 0), (far, retainer), (miss, retainer)])
        excess = worst_excess([s, 1 - s], corners)[_RESERVE]
        readout.set_text(f"greatest excess of reserving, in the box: {excess:.2f}")
        return [*regions, box, assumed, readout]

    return update


@explorer(
    "In the first plot, the running total that trusting the model has saved over reserving every year, from 1970 to "
    "2010. It climbs in small steps and drops off a cliff at each missed warm year. In the second, the mean saving a "
    "year, with two standard errors on either side. At the assumed costs that interval covers zero.",
    {
        "miss": Slider("cost a of a miss", steps(40, 160, 20), 80),
        "retainer": Slider("retainer ε", steps(3, 8, 1), 5),
    },
)
def replay_the_years(figure: Figure, forecasts: FloatArray, states: IntArray) -> Update:
    left, right = figure.subplots(1, 2, width_ratios=(5, 2))
    years = np.arange(2011 - len(forecasts), 2011)
    left.set(xlim=(years[0] - 1, 2011), ylim=(-200, 100), xlabel="year", ylabel="saved so far (thousands of dollars)")
    left.set_title("Trusting the model, against reserving every year")
    right.set(xlim=(-1, 1), ylim=(-12, 9.5), xticks=[], yticks=(-10, -5, 0, 5), ylabel="saved a year (thousands)")
    right.set_title("± 2 standard errors")
    for axes in (left, right):
        axes.axhline(0, color=MUTED, lw=1)
    (total,) = left.plot([], [], color=STATE_COLOURS[1], drawstyle="steps-post")
    (missed,) = left.plot([], [], MARKERS[0], color=STATE_COLOURS[0], label="a warm year missed")
    left.legend(loc="lower left")
    (interval,) = right.plot([], [], "-o", color=INK, markevery=[1])
    readout = right.text(0, 9.3, "", ha="center", va="top")

    def update(miss: float, retainer: float) -> list[Artist]:
        loss = _regrets(miss, retainer)
        decisions = decide(np.column_stack([forecasts, 1 - forecasts]), loss)
        saved = retainer - loss[states, decisions]
        misses = (states == 0) & (decisions == 1)
        mean, margin = saved.mean(), 2 * saved.std(ddof=1) / np.sqrt(len(saved))
        total.set_data(years, saved.cumsum())
        missed.set_data(years[misses], saved.cumsum()[misses])
        interval.set_data([0, 0, 0], [mean - margin, mean, mean + margin])
        readout.set_text(f"{mean:z.2f} ± {margin:.2f}".replace("-", "−"))
        figure.set_label(f"saved a year {readout.get_text()}, warm years missed {misses.sum()}")
        return [total, missed, interval, readout]

    return update

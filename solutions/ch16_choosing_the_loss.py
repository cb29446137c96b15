"""Chapter 16: answers, cases, known mistakes, the rubric and worked solutions."""

from itertools import permutations

import numpy as np
from scipy.optimize import brentq

import bdt_course as bdt
from bdt_course.exercises.authoring import Chapter
from bdt_course.exercises.conditions import NO_NEGATIVES, SUMS_TO_ONE, Condition
from bdt_course.exercises.expected import Close
from bdt_course.exercises.form import PROBABILITY, Form
from bdt_course.exercises.generators import random_distribution
from bdt_course.exercises.worked import fill

chapter = Chapter("16_choosing_the_loss")

# Exercise 16.1

exercise = chapter.by_hand(
    "own_threshold",
    parts={"utilities": 2, "threshold": 1},
    forms={"utilities": Form(low=0, high=1, falling=True), "threshold": PROBABILITY},
)

exercise.self_check(
    utilities=(
        "Put your two values back into both gambles. Each gamble's expected utility should equal that of its sure "
        "outcome."
    ),
    threshold=(
        "Write the outcome of each decision in each state. At your threshold the two expected utilities should be "
        "equal."
    ),
)

chapter.worked(
    "own_threshold",
    minutes=12,
    idea=r"""
    Each indifference says that a utility equals an expected utility. That gives two linear equations in two unknowns.
    For the threshold, put the four outcomes in a table of states and decisions, and find what the wrong decision
    costs in each state.
    """,
)


@exercise.numbers
def two_answers(rng):
    return {"first": rng.integers(40, 81) / 100, "second": rng.integers(55, 91) / 100}


def with_threshold(scarred, mended):
    return {"utilities": [scarred, mended], "threshold": (1 - scarred) / (1 - scarred + mended)}


@exercise.answer
def by_substitution(first, second):
    scarred = first / (1 - (1 - first) * second)
    return with_threshold(scarred, second * scarred)


@exercise.answer
def by_linear_systems(first, second):
    scarred, mended = np.linalg.solve([[1, first - 1], [-second, 1]], [first, 0])
    ill, _ = np.linalg.solve([[mended, scarred - 1], [1, 1]], [0, 1])
    return {"utilities": [scarred, mended], "threshold": ill}


@exercise.working
def threshold_working(first, second):
    rest = 1 - first
    scarred = first / (1 - rest * second)
    mended, alarm = second * scarred, 1 - scarred
    threshold = alarm / (mended + alarm)
    return fill(
        r"""
        **The utilities.** Write $y$ for that of scarred and $z$ for that of mended. Her answers say that
        $y = <<first>> + <<rest>>\, z$ and $z = <<second>>\, y$. Put the second into the first:

        $$
        y = \frac{<<first>>}{1 - <<rest>> \cdot <<second>>} = <<scarred>>, \qquad z = <<second>>\, y = <<mended>>.
        $$

        **The threshold.** If she is ill, not operating leaves her disabled instead of mended, which costs
        $a = <<mended>>$. If she is not, operating leaves her scarred instead of well, which costs
        $b = 1 - <<scarred>> = <<alarm>>$. The decisions tie where $s\, a = (1 - s)\, b$, at

        $$
        s = \frac{<<alarm>>}{<<mended>> + <<alarm>>} = <<threshold>>.
        $$
        """,
        **locals(),
    )


@exercise.mistake("An answer is itself a utility only if its gamble is between the best outcome and the worst.")
def answers_as_utilities(first, second):
    return with_threshold(first, second)


@exercise.mistake("The first gamble's bad side is mended, whose utility is not 0.")
def mended_as_the_worst(first, second):
    return with_threshold(first, first * second)


@exercise.mistake("The second gamble's good side is scarred, whose utility is not 1.")
def scarred_as_the_best(first, second):
    return with_threshold(first + (1 - first) * second, second)


@exercise.mistake("Your threshold is the probability of not being ill at which the decisions tie.")
def other_state(first, second):
    right = by_substitution(first, second)
    return right | {"threshold": 1 - right["threshold"]}


@exercise.mistake("A miss costs the gap from mended to disabled. An ill patient cannot be well, whatever is done.")
def miss_from_well(first, second):
    scarred, mended = by_substitution(first, second)["utilities"]
    return {"utilities": [scarred, mended], "threshold": (1 - scarred) / (2 - scarred)}


# Exercise 16.2

proof = chapter.proof("sharing_proof", points=2)
proof.step(
    "A",
    "The utility $u$ is concave.",
    "No chord of the graph of $u$ passes above the graph.",
)
proof.step(
    "B",
    r"Whatever happens, $u(Z) \ge \tfrac12 u(Y_0) + \tfrac12 u(Y_1)$.",
    r"In every outcome, $u(Y_0) + u(Y_1) \le 2 u(Z)$.",
    needs="A",
)
proof.step(
    "C",
    r"$\mathbb{E}[u(Z)] \ge \tfrac12 \mathbb{E}[u(Y_0)] + \tfrac12 \mathbb{E}[u(Y_1)]$.",
    r"$\mathbb{E}[u(Y_0)] + \mathbb{E}[u(Y_1)] \le 2\, \mathbb{E}[u(Z)]$.",
    needs="B",
)
proof.step(
    "D",
    r"$\mathbb{E}[u(Y_0)] = \mathbb{E}[u(Y_1)]$.",
    "The wealths $Y_0$ and $Y_1$ have the same expected utility.",
)
proof.step(
    "E",
    r"$\mathbb{E}[u(Z)] \ge \mathbb{E}[u(Y_0)]$.",
    "The expected utility of $Y_0$ is at most that of $Z$.",
    needs="CD",
)
proof.false_step(
    r"$\operatorname{Var}[Z] = \tfrac12 \operatorname{Var}[Y_0]$.",
    "The variance of $Y_0$ is twice that of $Z$.",
    flaws=["that needs the wealths to be uncorrelated. Beside one river they may be equal, and sharing does nothing."],
)
# Each of the other false steps has the look of a sound one, and leads towards the claim.
proof.false_step(
    "The utility $u$ is convex.",
    "No chord of the graph of $u$ passes below the graph.",
    flaws=["a utility that bends upwards belongs to someone who likes risk."],
)
proof.false_step(
    r"Whatever happens, $u(Z) \ge \tfrac12 u(\mathbb{E}[Y_0]) + \tfrac12 u(\mathbb{E}[Y_1])$.",
    r"In every outcome, $u(Y_0) \le u(Z)$.",
    flaws=[
        "in a year when both fields flood, each farmer has less than her mean wealth.",
        "in a year when she is the luckier of the two, she loses by sharing.",
    ],
)
proof.false_step(
    r"$\mathbb{E}[u(Z)] \ge \tfrac12 u(\mathbb{E}[Y_0]) + \tfrac12 u(\mathbb{E}[Y_1])$.",
    r"$u(\mathbb{E}[Y_0]) + u(\mathbb{E}[Y_1]) \le 2\, \mathbb{E}[u(Z)]$.",
    flaws=["all three wealths have the same mean, so this says that sharing is as good as having no risk at all."],
)
proof.false_step(
    r"$u(\mathbb{E}[Y_0]) = \mathbb{E}[u(Y_1)]$.",
    "In every outcome, the wealths $Y_0$ and $Y_1$ have the same utility.",
    flaws=[
        "this says that her risk premium is 0, which need not be so.",
        "the two have the same distribution, not the same value. One field may flood while the other is dry.",
    ],
)
proof.false_step(
    r"$\mathbb{E}[u(Z)] \ge u(\mathbb{E}[Y_0])$.",
    "The utility of the mean of $Y_0$ is at most the expected utility of $Z$.",
    flaws=["the two wealths have the same mean, so this is Jensen's inequality backwards."],
)

chapter.worked(
    "sharing_proof",
    minutes=10,
    idea=r"""
    Risk aversion makes $u$ concave, by Theorem 16.4 (<<A>>). Apply concavity to the two wealths as they turn out
    (<<B>>), and only then take expectations (<<C>>). Equal distributions give equal expected utilities (<<D>>), so the
    bound is the farmer's own expected utility (<<E>>). Definition 16.3 turns this into certainty equivalents, since $u$
    is strictly increasing. No step asks how the two wealths depend on each other.
    """,
)

# Exercise 16.3

exercise = chapter.construction(
    "steadier_and_worse",
    points=3,
    shapes={"wealth": ("n",), "first": ("n",), "second": ("n",)},
    conditions={
        "wealth": [Condition("entries", low=0, high=1000)],
        "first": [NO_NEGATIVES, SUMS_TO_ONE],
        "second": [NO_NEGATIVES, SUMS_TO_ONE],
    },
)


@exercise.numbers
def steadier_and_worse_numbers(rng):
    higher = 9 * rng.integers(14, 40)
    return {"means": [higher, higher - rng.integers(1, 13)]}


@exercise.answer
def ruin_and_windfall(means):
    higher, lower = means
    wealth = [0, higher / 0.9, 0.8 * lower, 2.8 * lower]
    return {"wealth": wealth, "first": [0.1, 0.9, 0, 0], "second": [0, 0, 0.9, 0.1]}


@exercise.answer
def a_likelier_ruin(means):
    wealth = [0.8 * means[1], 2.8 * means[1], 0, means[0] / 0.8]
    return {"wealth": wealth, "first": [0, 0, 0.2, 0.8], "second": [0.9, 0.1, 0, 0]}


def deviation(wealth, chances):
    return np.sqrt(np.maximum(chances, 0) @ (wealth - chances @ wealth) ** 2)


@exercise.requires(
    "The means of the two lotteries must be your `means`, in order.",
    mistake=lambda first, second: {"first": second, "second": first},
)
def has_the_means(wealth, first, second, means):
    return abs([first @ wealth, second @ wealth] - means).max() <= 0.100001


@exercise.requires(
    "The standard deviation of the first lottery must be at least 1 below that of the second.",
    mistake=lambda means: {"wealth": [0, means[1], 2 * means[0]], "first": [0.5, 0, 0.5], "second": [0, 1, 0]},
)
def is_steadier(wealth, first, second):
    return deviation(wealth, second) - deviation(wealth, first) >= 1 - 1e-9


@exercise.requires(
    "The certainty equivalent of the first lottery must be at least 1 below that of the second. "
    "Try lopsided lotteries, whose rare outcomes lie on opposite sides.",
    mistake=lambda means: {"wealth": [0, means[0], 2 * means[1]], "first": [0, 1, 0], "second": [0.5, 0, 0.5]},
)
def is_worse(wealth, first, second):
    roots = np.sqrt(np.maximum(wealth, 0))
    return (second @ roots) ** 2 - (first @ roots) ** 2 >= 1 - 1e-9


@exercise.working
def steadier_and_worse_working(wealth, first, second):
    _, safe, usual, windfall = wealth
    narrow, wide = deviation(wealth, first), deviation(wealth, second)
    worse, better = (first @ np.sqrt(wealth)) ** 2, (second @ np.sqrt(wealth)) ** 2
    return fill(
        r"""
        Let each surprise have the probability 0.1. The first lottery pays 0 or <<safe>>. Its standard deviation is
        <<narrow>>, and its certainty equivalent is $0.9^2 \cdot <<safe>> = <<worse>>$. The second pays <<usual>> or
        <<windfall>>. It has the standard deviation <<wide>>, and the certainty equivalent
        $(0.9 \sqrt{<<usual>>} + 0.1 \sqrt{<<windfall>>})^2 = <<better>>$.
        """,
        **locals(),
    )


chapter.worked(
    "steadier_and_worse",
    minutes=15,
    idea=r"""
    The variance counts a surprise upwards as it counts one downwards. The square root does not: it is steep near 0
    and almost straight far above. So give the first lottery a small chance of ruin, and the second a small chance of
    a windfall.
    """,
)

# Exercise 16.4

exercise = chapter.function("top_premium")

exercise.self_check(
    "Put your premium into her expected utility with the policy: it should equal that with no cover. A deductible "
    "equal to the largest damage should give 0. She is averse to risk, so the premium is at least the expected "
    "payout."
)

chapter.worked(
    "top_premium",
    minutes=20,
    idea=r"""
    With the policy she ends with her wealth, less the premium, less the smaller of the damage and the deductible. We
    want the premium at which the expected logarithm of this equals that without cover. She still bears a risk, and
    paying the premium makes her poorer and so changes what that risk is worth. Subtracting two certainty equivalents
    therefore won't do. But her expected utility falls as the premium rises, so we can halve an interval. A free policy
    cannot hurt her, and one that costs as much as its largest payment cannot help, so the answer lies between.
    """,
)


@exercise.answer
def by_halving(wealth, damages, chances, deductible):
    uncovered = chances @ np.log(wealth - damages)
    borne = np.minimum(damages, deductible)
    low, high = 0, damages.max() - deductible
    for _ in range(40):
        premium = (low + high) / 2
        if chances @ np.log(wealth - premium - borne) > uncovered:
            low = premium  # still a bargain, so she would pay more
        else:
            high = premium
    return premium


def indifferent_at(wealth, damages, chances, borne, utility=np.log):
    def gain(premium):
        return chances @ (utility(wealth - premium - borne) - utility(wealth - damages))

    return brentq(gain, -wealth, wealth - borne.max() - 1e-12)


@exercise.answer
def by_a_root_finder(wealth, damages, chances, deductible):
    return indifferent_at(wealth, damages, chances, damages - np.maximum(damages - deductible, 0))


@exercise.accept
def to_four_places(wealth, damages, chances, deductible):
    return Close(by_halving(wealth, damages, chances, deductible), rtol=0, atol=1e-4)


def shop(rng, largest):
    """Damages in no order. One takes the fraction ``largest``, and she need not have a chance of escaping unharmed."""
    wealth = float(rng.integers(10, 40) * rng.choice([10, 10, 1000]))
    lesser = rng.permutation([0, rng.uniform(0.03, 0.15), rng.uniform(0.35, 0.55)])[: rng.integers(2, 4)]
    damages = np.round(wealth * rng.permutation([*lesser, largest]))
    return wealth, damages, random_distribution(rng, len(damages))


@exercise.family("a small deductible, or none", points=1)
def nearly_full_cover(rng):
    wealth, damages, chances = shop(rng, rng.uniform(0.6, 0.9))
    return wealth, damages, chances, float(round(wealth * rng.choice([0, 0.02, 0.05])))


@exercise.family("a middling deductible", points=2)
def part_cover(rng):
    wealth, damages, chances = shop(rng, rng.uniform(0.6, 0.9))
    return wealth, damages, chances, float(round(wealth * rng.uniform(0.18, 0.5)))


@exercise.family("a large deductible, and a damage that is nearly ruin", points=1)
def near_ruin(rng):
    wealth, damages, chances = shop(rng, 0.99)
    return wealth, damages, chances, float(round(wealth * rng.uniform(0.6, 0.9)))


@exercise.mistake("This is what the policy pays on average. She is risk averse, so she would pay more than that.")
def expected_payment(wealth, damages, chances, deductible):
    return chances @ np.maximum(damages - deductible, 0)


@exercise.mistake("This is the premium for the farmer's square root. The shopkeeper's utility is the logarithm.")
def square_root(wealth, damages, chances, deductible):
    return indifferent_at(wealth, damages, chances, np.minimum(damages, deductible), np.sqrt)


@exercise.mistake("This is what she would pay for full cover. The deductible is still hers to bear.")
def deductible_ignored(wealth, damages, chances, deductible):
    return by_halving(wealth, damages, chances, 0)


@exercise.mistake(
    "This is the difference of two certainty equivalents. The premium belongs inside the utility: once she has paid "
    "it she is poorer, and the risk that remains weighs more.",
    family="a middling deductible",
)
def difference_of_equivalents(wealth, damages, chances, deductible):
    covered = np.exp(chances @ np.log(wealth - np.minimum(damages, deductible)))
    return covered - np.exp(chances @ np.log(wealth - damages))


@exercise.mistake("Your policy pays the whole of a large damage. It pays only the part above.", "a middling deductible")
def pays_from_the_ground(wealth, damages, chances, deductible):
    return indifferent_at(wealth, damages, chances, np.where(damages > deductible, 0, damages))


@exercise.mistake(
    "This is the premium for full cover, less the deductible. She bears all of that only after a large damage.",
    "a middling deductible",
)
def deductible_always_paid(wealth, damages, chances, deductible):
    return by_halving(wealth, damages, chances, 0) - deductible


@exercise.mistake(
    "You charge her the whole deductible for a small damage. She bears only that damage.", "a middling deductible"
)
def deductible_for_any_damage(wealth, damages, chances, deductible):
    borne = np.where(damages > 0, deductible, 0)
    return max(indifferent_at(wealth, damages, chances, borne), 0)  # A search starts from a free policy.


# Exercise 16.5

DAYS = np.array([0.6, 0.2, 0.2])

exercise = chapter.construction(
    "skipper",
    points=4,
    shapes={"prior": ("states",), "loss": ("states", "decisions")},
    conditions={"prior": [NO_NEGATIVES, SUMS_TO_ONE]},
)


def takings(offer, ice, late, usual, glut):
    """Rows: a good market, a glut, a blocked road. Columns: the quay, the lorry, the lorry with ice."""
    return np.array([[offer, usual, usual], [offer, glut, glut], [offer, 0, late]]) - [0, 100, 100 + ice]


@exercise.numbers
def skipper_numbers(rng):
    while True:
        prices = 10 * rng.integers([52, 5, 60, 90, 40], [64, 10, 76, 111, 56])
        table = takings(*prices)
        quay, lorry, iced = DAYS @ table
        # The ice is to be the best decision, and yet the best in no state.
        if iced >= max(quay, lorry) + 10 and table[2, 2] < table[2, 0]:
            return dict(zip(["offer", "ice", "late", "usual", "glut"], prices, strict=True))


@exercise.answer
def three_kinds_of_day(offer, ice, late, usual, glut):
    return {"prior": DAYS, "loss": -takings(offer, ice, late, usual, glut)}


@exercise.answer
def four_states_and_the_fuel(loss, ice):
    iced_on_the_quay = loss[:, 0] + ice
    table = 150 + np.column_stack([iced_on_the_quay, loss])
    return {"prior": [0.05, 0.15, 0.2, 0.6], "loss": table[[2, 2, 1, 0], ::-1]}


def regrets(prior, loss):
    """The regrets in the states that occur, without the decisions that another matches or beats in them all."""
    columns = np.array(sorted(set(map(tuple, loss[prior > 1e-9].T.round(4).tolist()))))
    sensible = columns[(columns <= columns[:, None]).all(axis=2).sum(axis=1) == 1].T
    return sensible - sensible.min(axis=1, keepdims=True)


def weights_of_her_states(prior, loss, offer, ice, late, usual, glut):
    """The probability given to each of her states, for each order of the decisions under which the tables agree."""
    money, table = takings(offer, ice, late, usual, glut), regrets(prior, loss)
    if table.shape[1] != 3:
        return []
    hers = money.max(axis=1, keepdims=True) - money
    reordered = table[:, list(permutations(range(3)))].swapaxes(0, 1)
    matches = (abs(reordered[:, :, None] - hers) < 0.01).all(axis=3)
    agree = matches.any(axis=1).all(axis=1) & matches.any(axis=2).all(axis=1)
    return list(prior[prior > 1e-9] @ matches[agree])


@exercise.requires(
    "This is a table of gains. A loss is to be minimized, so change its sign.", mistake=lambda loss: {"loss": -loss}
)
def is_not_a_gain(prior, loss, **prices):
    return not weights_of_her_states(prior, -loss, **prices)


@exercise.requires(
    "Your rows are the decisions. Rows are states, and a state is what she cannot choose.",
    mistake=lambda loss: {"loss": loss.T},
)
def is_not_transposed(prior, loss, **prices):
    return not weights_of_her_states(np.ones(loss.shape[1]), loss.T, **prices)


@exercise.requires(
    "Your table has too few or too many decisions. "
    "A decision settles all that she has to choose, and can be sensible without being the best in any state.",
    mistake=lambda loss: {"loss": loss[:, :2]},
)
def has_her_decisions(prior, loss):
    return regrets(prior, loss).shape[1] <= 3 <= loss.shape[1]


@exercise.requires(
    "In your table, one decision is matched or beaten by another in every state. If it is a sensible choice, check "
    "both columns: what she orders is paid for even on a day when it does no good. If not, a decision is missing.",
    mistake=lambda loss, ice: {"loss": loss - np.outer([1, 1, 0], [0, 0, ice])},
)
def keeps_her_decisions(prior, loss):
    return regrets(prior, loss).shape[1] >= 3


@exercise.requires(
    "The regrets are not hers. A state must settle what every decision brings in. Charge the lorry and the ice "
    "wherever she orders them, and the fuel everywhere or nowhere.",
    mistake=lambda loss: {"prior": [0.8, 0.2], "loss": [[0.75, 0.25] @ loss[:2], loss[2]]},
)
def has_her_regrets(prior, loss, **prices):
    return bool(weights_of_her_states(prior, loss, **prices))


@exercise.requires(
    "The losses are right, but the prior does not fit their rows. The glut comes on one in four of the open days.",
    mistake={"prior": [0.55, 0.25, 0.2]},
)
def has_her_prior(prior, loss, **prices):
    return any(abs(weights - DAYS).max() <= 1e-4 for weights in weights_of_her_states(prior, loss, **prices))


@exercise.working
def skipper_working(prior, loss):
    quay, lorry, iced = -prior @ loss
    return fill(
        """
        Leaving out the fuel, she expects to take <<quay>>, <<lorry>> and <<iced>>. So she should buy the ice, which
        is the best decision in none of the states.
        """,
        **locals(),
    )


chapter.worked(
    "skipper",
    minutes=15,
    idea=r"""
    *What does she choose?* The quay, the lorry, or the lorry with ice. These are the columns below. *What would she
    need to know?* The road, and if it is open the market. So the rows are a good market, with probability
    $0.8 \cdot 0.75$, a glut, with $0.8 \cdot 0.25$, and a blocked road. Each loss is what she pays minus what she
    gets. The fuel is spent whatever she does, so it may be counted everywhere or nowhere.
    """,
)

# Exercise 16.6

exercise = chapter.function("case_again")

exercise.self_check(
    "Write out the loss of all three decisions in both states. With `saved` = 0 she never calls the crew, and "
    "with `saved` = 1 late work is as good as early. The forecast picks the decision, but does the year's true "
    "state set your saving?"
)

chapter.worked(
    "case_again",
    minutes=20,
    idea=r"""
    Only one entry of the table changes. In a warm year with the crew reserved, she pays the retainer and then the
    cheaper of two things: the work and the damage that it fails to prevent, or the whole damage. Reserving no longer
    has one regret in both states, so the band of Theorem 8.6 does not apply, but Theorem 1.3 does. Both strategies
    meet the same years, so subtract year by year, and take the standard error of those differences.
    """,
)


@exercise.answer
def year_by_year(forecasts, states, work, damage, retainer, saved):
    late = min(work + (1 - saved) * damage, damage)  # she calls the crew only if that pays
    loss = np.array([[work, damage, retainer + late], [work, 0, retainer]])  # protect, do nothing, reserve
    decisions = bdt.decide(np.column_stack([forecasts, 1 - forecasts]), loss)
    savings = loss[states, 2] - loss[states, decisions]
    return savings.mean(), savings.std(ddof=1) / np.sqrt(len(savings))


@exercise.answer
def from_gains_over_reserving(forecasts, states, work, damage, retainer, saved):
    rescue = max(saved * damage - work, 0)
    gains = [(0, 0), (retainer + damage - rescue - work, retainer - work), (retainer - rescue, retainer)]
    chosen = [max(gains, key=lambda gain, s=s: s * gain[0] + (1 - s) * gain[1]) for s in forecasts]
    savings = [gain[k] for gain, k in zip(chosen, states, strict=True)]
    return np.mean(savings), np.sqrt(np.var(savings) / (len(savings) - 1))


def cooperative(work, damage, retainer, saved):
    return np.array([[work, damage, retainer + min(work + (1 - saved) * damage, damage)], [work, 0, retainer]])


def record(rng, saved=None):
    """With no ``saved``, calling the crew pays by less than the retainer."""
    work, damage, retainer = float(rng.integers(20, 31)), 10.0 * rng.integers(9, 16), float(rng.integers(2, 6))
    saved = saved or round((work + retainer / 2) / damage, 3)
    forecasts = np.round(rng.uniform(0.05, 1, 40) ** 2, 3)
    risks = np.sort(np.column_stack([forecasts, 1 - forecasts]) @ cooperative(work, damage, retainer, saved))
    forecasts = forecasts[risks[:, 1] - risks[:, 0] > 1e-6]
    states = (rng.random(len(forecasts)) > 0.15 + 0.7 * forecasts).astype(int)
    return forecasts, states, work, damage, retainer, saved


@exercise.family("late work prevents all the damage, or nearly all", points=1, cases=3)
def nearly_in_time(rng):
    return record(rng, rng.integers(18, 21) / 20)


@exercise.family("late work prevents most of it", points=2, cases=4)
def rather_late(rng):
    return record(rng, rng.integers(12, 18) / 20)


@exercise.family("late work may prevent very little", points=2, cases=4)
def too_late(rng):
    return record(rng, rng.integers(1, 11) / 50 if rng.random() < 0.6 else None)


def paid(forecasts, states, loss, believed=None):
    """What reserving always pays in each year, and what the forecast's decisions pay."""
    decisions = (np.column_stack([forecasts, 1 - forecasts]) @ (loss if believed is None else believed)).argmin(axis=1)
    return loss[states, 2], loss[states, decisions]


def summary(reserving, trusting):
    savings = reserving - trusting
    return savings.mean(), savings.std(ddof=1) / np.sqrt(len(savings))


@exercise.mistake(
    "This is the case as it was, with a crew that prevents all the damage. Which loss does `saved` change?"
)
def old_table(forecasts, states, work, damage, retainer, saved):
    return summary(*paid(forecasts, states, cooperative(work, damage, retainer, 1)))


@exercise.mistake("The sign is reversed. A saving is what reserving always costs, minus what her decisions cost.")
def extra_cost(forecasts, states, work, damage, retainer, saved):
    return summary(*paid(forecasts, states, cooperative(work, damage, retainer, saved))[::-1])


@exercise.mistake("The second number is the standard deviation of one year's saving. That of their mean is smaller.")
def spread_of_one_year(forecasts, states, work, damage, retainer, saved):
    mean, error = year_by_year(forecasts, states, work, damage, retainer, saved)
    return mean, error * np.sqrt(len(states))


@exercise.mistake("Your standard deviation divides by n. Use `ddof=1`, which divides by n − 1.")
def divided_by_n(forecasts, states, work, damage, retainer, saved):
    mean, error = year_by_year(forecasts, states, work, damage, retainer, saved)
    return mean, error * np.sqrt(1 - 1 / len(states))


@exercise.mistake("You treated the two strategies as independent samples. They meet the same years: subtract first.")
def unpaired(forecasts, states, work, damage, retainer, saved):
    reserving, trusting = paid(forecasts, states, cooperative(work, damage, retainer, saved))
    return np.mean(reserving - trusting), np.sqrt((reserving.var(ddof=1) + trusting.var(ddof=1)) / len(states))


@exercise.mistake("You scored the years with the states exchanged. State 0 is the warm one.")
def one_is_warm(forecasts, states, work, damage, retainer, saved):
    return summary(*paid(forecasts, 1 - states, cooperative(work, damage, retainer, saved)))


@exercise.mistake(
    "Her decisions are those of the old table, with `saved` = 1. When a loss changes, so do the thresholds.",
    family="late work prevents most of it",
)
def old_band(forecasts, states, work, damage, retainer, saved):
    new, old = (cooperative(work, damage, retainer, fraction) for fraction in (saved, 1))
    return summary(*paid(forecasts, states, new, believed=old))


@exercise.mistake("Your results take `saved` for the fraction of the damage that is left. It is the part prevented.")
def fraction_left(forecasts, states, work, damage, retainer, saved):
    return summary(*paid(forecasts, states, cooperative(work, damage, retainer, 1 - saved)))


@exercise.mistake(
    "She calls the crew even when its work costs more than it prevents. A retainer buys a choice, not a duty.",
    family="late work may prevent very little",
)
def always_calls(forecasts, states, work, damage, retainer, saved):
    loss = np.array([[work, damage, retainer + work + (1 - saved) * damage], [work, 0, retainer]])
    return summary(*paid(forecasts, states, loss))


@exercise.mistake(
    "She does not call the crew when its work saves only a little more than it costs. Any gain will do, for the "
    "retainer is paid by then, whatever she does.",
    family="late work may prevent very little",
)
def retainer_counted_again(forecasts, states, work, damage, retainer, saved):
    return year_by_year(forecasts, states, work, damage, retainer, saved * (saved * damage > work + retainer))


@exercise.mistake(
    "She calls the crew at the right times, but then pays only for its work. Late work leaves some of the damage.",
    family="late work may prevent very little",
)
def no_damage_left(forecasts, states, work, damage, retainer, saved):
    return year_by_year(forecasts, states, work, damage, retainer, float(saved * damage > work))


# Exercise 16.7

chapter.written(
    "snow_day",
    model_answer=r"""
    Many answers are right. Here is one.

    **(a)** The observation is the forecast $s$, from 0 to 1, which I take to be calibrated. She can close, open two
    hours late, or open as usual. A late start depends on how long the ice stays, so "icy" is not enough: the states
    are lasting ice, early ice and no ice, with probabilities $0.1s$, $0.9s$ and $1 - s$. A crash is not a state, since
    it depends on her decision. Its chance is part of the loss of running buses on ice. The states leave out snow that
    starts during the day. In units of one lost school day:

    | $W(k, d)$ | close | open late | open |
    |:--|--:|--:|--:|
    | lasting ice | 1 | $a + 0.3$ | $a$ |
    | early ice | 1 | 0.3 | $a$ |
    | no ice | 1 | 0.3 | 0 |

    **(b)** "Suppose that you could only close or open. At what chance of ice could you not decide?" If she says one in
    20, then $1 = a/20$, and $a = 20$. That answer, the 0.3 and the 0.1 are invented.

    **(c)** The partial risks are 1, $0.3 + 0.1\, a s$ and $a s$. With $a = 20$ she should open below $s = 1/60$, open
    late up to $s = 0.35$, and close above that. At $s = 0.2$ a late start beats closing if $0.3 + 0.02a \le 1$, and
    beats opening if $0.3 + 0.02a \le 0.2a$. So it stands for $a$ from $5/3$ to 35.

    **(d)** Open late at almost any real chance of ice, and close once it is above about one in three. That upper line
    rests on your answer about the buses and on my guess that one ice in ten lasts, so ask the road service for its
    records. Ten mornings may expose a badly wrong forecast, but a winter without a crash would be likely under any of
    these policies, and would not show that yours is safe.
    """,
    rubric=[
        (1, "Gives X, K and at least three decisions. The states do not depend on the decision, and are defended."),
        (1, "Gives a complete loss table, marks its invented numbers, and names something that the model leaves out."),
        (1, "Asks a question of indifference that she could answer, and derives an entry from it correctly."),
        (1, "Finds the Bayes strategy for this table, and the range of one entry over which a decision stands."),
        (1, "Advises plainly, and says that one winter cannot measure the chance of a rare disaster."),
    ],
)

chapter.worked(
    "snow_day",
    minutes=30,
    idea=r"""
    Ask the questions of Section 16.6 in the same order. Her last remark hides a third decision, and that decision
    tells you how finely to cut the states.
    """,
)

# What the exercises lean on, when they are set without the chapter

STANDARD_GAMBLE = (
    "A farmer owns 100,000 dollars ... for a premium of 10,000 a year.",
    "The insurer will also cover ... as it stands.",
)

chapter.leans_on("Chapter 16", "1: Here is the notation in brief ...")
chapter.leans_on("Definition 16.3", "When the outcomes are amounts of money ...")
chapter.leans_on("Theorem 16.4", "Definition 16.3", r"The square root is **concave** ... \lambda \le 1$.")
chapter.leans_on("own_threshold", *STANDARD_GAMBLE)
chapter.leans_on("sharing_proof", "Theorem 16.4")
chapter.leans_on(
    "steadier_and_worse",
    "Definition 16.3",
    "To try it out, take the **power utility** ...",
    "Let $Y$ have mean $m$, certainty equivalent ...",
)
chapter.leans_on("top_premium", "Definition 16.3")
chapter.leans_on("skipper", "7: Subtracting from each row its least entry ... had we known the state.")
chapter.leans_on(
    "case_again",
    "Every few years the Pacific ... **What does it cost?** ...",
    "We take the plainest model ...",
    "sea = el_nino.load()",
    "The **standard error** of a mean ...",
)
chapter.leans_on("snow_day", *STANDARD_GAMBLE)

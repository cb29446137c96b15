"""The numbers that Chapter 12 quotes, read from its prose, and its answers against other methods."""

from itertools import product

import numpy as np
from pytest import approx
from scipy.optimize import linprog, minimize

import bdt_course as bdt
from bdt_course.data import clinic
from bdt_course.figures import minimax as show
from tests.chapter_tools import chapter, run_text
from tests.prose import chapter_text

ID = "12_minimax_neyman_pearson"
VAN = clinic.LIKELIHOOD, clinic.LOSS
POINTS = np.array([bdt.state_risks(*VAN, strategy) for strategy in product(range(3), repeat=4)])
text = chapter_text(ID)


def risks_for_a_guess(guess):
    return bdt.state_risks(*VAN, bdt.bayes_strategy(clinic.LIKELIHOOD * [guess, 1 - guess], clinic.LOSS))


def test_the_strategy_from_home():
    names, _ = run_text(ID)
    assert np.array_equal(names["likelihood"], clinic.LIKELIHOOD) and np.array_equal(names["loss"], clinic.LOSS)
    text.says("| sick | {} | {} | {} | {} | | healthy | {} | {} | {} | {} |", clinic.LIKELIHOOD.T)
    text.says("| sick | {} | {} | {} | | healthy | {} | {} | {} |", clinic.LOSS)
    home = text.number("At home, where {} are sick")
    assert names["risks"] == approx(risks_for_a_guess(home))
    text.says(r"0.50 \cdot 0 = {}, $$ and a healthy one $0.075 \cdot 5 + 0.025 \cdot 10 = {}", names["risks"])
    value = bdt.minimax_solution(*VAN).risk
    text.says("strategy has risk {} where {} was possible", value, names["risks"] @ [home, 1 - home])
    text.says("it still has risk {}, where {} was possible", value, POINTS[:, 1].min())


def test_the_line_tips_over_without_becoming_level():
    guesses = np.array(show.guess_the_prior().controls["guess"].values)
    risks = np.array([risks_for_a_guess(guess) for guess in guesses])
    rising, worst = risks[:, 0] > risks[:, 1], risks.max(axis=1)
    assert np.ptp(risks, axis=1).min() > 0.1
    text.says("between {} and {} it tips from rising to falling", guesses[rising].max(), guesses[~rising].min())
    best = guesses[np.isclose(worst, worst.min())]
    text.says("Every guess from {} to {} has a worst case of {},", best[0], best[-1], worst.min())
    text.says("the curve's peak is only {}", bdt.minimax_solution(*VAN).risk)


def test_the_minimax_strategy():
    names, _ = run_text(ID)
    strategy, prior, value = bdt.minimax_solution(*VAN)
    without, weak = (bdt.state_risks(*VAN, [0, d, 2, 2]) for d in (0, 1))
    text.says("| no medicine | {} | {} | | weak medicine | {} | {} |", without, weak)
    text.says("The state risks become {} - {}u$ and {} + u", without[0], without[0] - weak[0], without[1])
    text.says(r"at $u = {}. Both are then {} \approx {}", strategy[1, 1], value, value)
    text.says(r"which gives $\pi_0 = {}", prior[0])
    text.says("nobody can do better than {}", value)
    assert names["with_a_coin"] == approx(strategy) and names["hardest"] == approx(prior)
    assert names["result"].x == approx([*strategy.ravel(), value])
    assert -names["result"].marginals == approx(prior)
    text.says("For the van there are {} unknowns", len(names["result"].x))
    for extra in (0, text.number("even if being sick costs {} more")):
        loss = clinic.LOSS + np.array([[extra], [0]])
        excess = chapter(ID).exercises["guarded_risk"].right[0](clinic.LIKELIHOOD, loss, np.eye(2))
        text.says("should give {} again", excess)


def test_no_mixture_of_the_towns_has_more_excess_than_the_towns():
    exercise, rng = chapter(ID).exercises["guarded_risk"], np.random.default_rng(0)
    for recipe in exercise.recipes * 3:
        likelihood, loss, towns = recipe.generate(rng)
        priors = np.vstack([towns, rng.dirichlet(np.ones(len(towns)), 30) @ towns])
        strategies = product(range(loss.shape[1]), repeat=len(likelihood))
        risks = priors @ np.transpose([bdt.state_risks(likelihood, loss, q) for q in strategies])
        game = bdt.minimax_solution(np.ones((1, len(priors))), risks - risks.min(axis=1, keepdims=True))
        assert exercise.right[0](likelihood, loss, towns) == approx(game.risk, abs=1e-6)


def test_the_risk_set():
    _, prior, value = bdt.minimax_solution(*VAN)
    dot = POINTS[POINTS.max(axis=1).argmin()]
    text.says("stretched round {} dots", len(POINTS))
    text.says("which guarantees only {}", dot.max())
    text.says("the left side would be {}", dot.max())
    text.says("the dot at $({}, {})$", dot)
    text.says(r"when its side is {} \approx {}", value, value)
    text.says("the edge between $({}, {})$ and $({}, {})$", POINTS[np.isclose(POINTS @ prior, value)])
    text.says(r"At the prior {} \approx {} the line lies along", prior[0], prior[0])
    for sick in show.risk_set().controls["sick"].values:
        least = (POINTS @ [sick, 1 - sick]).min()
        assert least < dot @ [sick, 1 - sick] - 0.01
        assert (least < value - 1e-6) == (sick != approx(prior[0]))


def test_the_construction_in_the_proof_of_the_minimax_theorem():
    rng = np.random.default_rng(0)
    for _ in range(10):
        likelihood, loss = rng.dirichlet(np.ones(2), 3).T, rng.normal(size=(3, 3))
        points = np.array([bdt.state_risks(likelihood, loss, q) for q in product(range(3), repeat=2)])
        level = bdt.minimax_solution(likelihood, loss).risk - 0.2

        def arrow(mixture, points=points, level=level):
            return np.maximum(mixture @ points - level, 0)

        sums_to_one = {"type": "eq", "fun": lambda mixture: mixture.sum() - 1}
        nearest = minimize(
            lambda mixture: arrow(mixture) @ arrow(mixture),
            np.full(9, 1 / 9),
            bounds=[(0, 1)] * 9,
            constraints=sums_to_one,
            tol=1e-12,
        ).x
        prior = arrow(nearest) / arrow(nearest).sum()
        assert (points @ prior).min() == approx(nearest @ points @ prior, abs=1e-3)
        assert (points @ prior).min() > level


def test_a_harm_that_no_medicine_affects():
    loss = clinic.LOSS + np.array([[text.number("Suppose that being sick costs {} more")], [0]])
    none, weak, strong = bdt.minimax_solution(clinic.LIKELIHOOD, loss).strategy[1]
    assert none == approx(0) and strong > weak


def test_the_shopping_table():
    names, _ = run_text(ID)
    gains, costs = clinic.LIKELIHOOD[::-1].T
    rows = np.column_stack([costs, gains, gains / costs, costs.cumsum(), gains.cumsum()])
    for reading, row in zip(clinic.READINGS[::-1], rows, strict=True):
        text.says(f"| {reading} |" + " {} |" * 5, row)
    assert names["sizes"][1:] == approx(costs.cumsum()) and names["powers"][1:] == approx(gains.cumsum())
    level = text.number("at most {} of healthy people")
    powers, sizes = (np.array(list(product((0, 1), repeat=4))) @ clinic.LIKELIHOOD).T
    text.says("must stop at a power of {}", powers[sizes <= level].max())
    most = -linprog(-gains, [costs], [level], bounds=(0, 1)).fun
    text.says("The size is then exactly {}, and the power is $0.5 + 0.3 / 3 = {}", level, most)
    assert names["alarm"] == approx([0, 0, 1 / 3, 1]) and names["power"] == approx(most)
    text.says(r"Our test has $\theta = {}", rows[1, 2])
    text.says("put us on the piece of slope {}", rows[1, 2])


def test_bayes_tests_on_the_curve():
    sick, miss = text.numbers("At a prior of {} and a miss that costs {}, it never")
    assert bdt.bayes_strategy(clinic.LIKELIHOOD * [sick, 1 - sick], [[0, miss], [1, 0]]).all()
    sick, miss, slope = text.numbers("At a prior of {} and a miss that costs {}, the slope is {}")
    assert (1 - sick) / (sick * miss) == approx(slope)
    assert bdt.optimal_decisions(clinic.LIKELIHOOD * [sick, 1 - sick], [[0, miss], [1, 0]])[2].all()


def test_the_state_risks_meet_on_a_curve_that_starts_vertically():
    likelihood, miss, false_alarm = [[0.6, 0], [0.3, 0.2], [0.1, 0.8]], 3, 2
    sizes, powers = bdt.model_roc(likelihood)
    meeting = np.interp(0, false_alarm * sizes - miss * (1 - powers), false_alarm * sizes)
    assert bdt.minimax_solution(likelihood, [[0, miss], [false_alarm, 0]]).risk == approx(meeting)


def test_the_screening_exercise_agrees_with_the_library():
    exercise, rng = chapter(ID).exercises["minimax_screening"], np.random.default_rng(0)
    for _ in range(30):
        given = exercise.generate(rng)
        positive = np.array([given["sensitivity"], 1 - given["specificity"]])
        answer = exercise.right[0](**given)
        loss = [[0, answer["miss"]], [given["false_alarm"], 0]]
        strategy, prior, value = bdt.minimax_solution([1 - positive, positive], loss)
        assert [given["coin"], 1, answer["risk"], answer["prior"]] == approx([*strategy[:, 0], value, prior[0]])


def test_the_sealed_kits_agree_with_a_linear_program():
    exercise, rng = chapter(ID).exercises["best_power"], np.random.default_rng(0)
    for recipe in exercise.recipes * 10:
        sizes, powers, level = recipe.generate(rng)
        # A plan is a kit, and whether to raise the alarm after each of its two results.
        plans = [(yes * sizes + no * (1 - sizes), yes * powers + no * (1 - powers)) for yes in (0, 1) for no in (0, 1)]
        costs, gains = np.hstack(plans)
        most = -linprog(-gains, [costs], [level], [np.ones(len(costs))], [1]).fun
        assert exercise.right[0](sizes, powers, level) == approx(most)

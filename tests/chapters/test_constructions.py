"""Every variant of every construction: its mathematics, recomputed without the requirements, and whom it suits."""

import re
from functools import cache
from itertools import permutations, product
from types import SimpleNamespace

import numpy as np
import pytest
from pytest import approx
from scipy import stats

import bdt_course as bdt
from bdt_course.data import clinic
from bdt_course.exercises.kinds.construction import ConstructionExercise
from bdt_course.exercises.storing import dumps, loads
from bdt_course.exercises.variants import FITS_ANOTHER, FITS_PUBLIC
from tests.chapter_tools import CHAPTERS, chapter, notebook
from tests.prose import Prose, chapter_text

HOMES = {
    name: chapter_id
    for chapter_id in CHAPTERS
    for name, exercise in chapter(chapter_id).exercises.items()
    if isinstance(exercise, ConstructionExercise)
}
ANY_SIGN = {("useless_test", "loss"), ("confident_reject", "cost"), ("skipper", "loss")}
every_construction = pytest.mark.parametrize("name", HOMES)


@cache
def posed(name):
    exercise = chapter(HOMES[name]).exercises[name]
    return exercise, exercise.draw(np.random.default_rng(0))


def useless_test(v, text):
    assert v.joint[:, 0] / v.joint.sum(axis=1) == approx(v.posteriors) and np.ptp(v.posteriors) >= 0.5 - 1e-9
    assert bdt.bayes_risk(v.joint, v.loss) == approx(v.risk) == min(v.joint.sum(axis=0) @ v.loss)
    text.says("$W(1, 0) = {} / {} = {}$", v.risk, v.joint[:, 1].sum(), v.loss[1, 0])
    switch = v.loss[1, 0] / v.loss.sum()
    text.says("= {}. Even the lower posterior, {},", switch, v.posteriors[0])
    assert switch < v.posteriors[0] and min(v.loss[0, 1], v.loss[1, 0]) >= 1


def free_coin(v, text):
    beliefs = v.joint / v.joint.sum(axis=1, keepdims=True)
    assert (bdt.optimal_decisions(beliefs, v.loss) == (v.strategy > 0)).all() and np.ptp(beliefs[:, 0]) > 0.1
    tied, risks = [np.flatnonzero(row) for row in v.strategy], beliefs @ v.loss
    text.says("$s = {}, where the four partial risks are $({}, {}, {}, {})$", beliefs[0, 0], risks[0])
    text.says("$s = {}, where they are $({}, {}, {}, {})$", beliefs[1, 0], risks[1])
    assert sorted(text.numbers("x)$, decisions {} and {} meet")) == tied[0].tolist()
    assert sorted(text.numbers(". Decisions {} and {} meet")) == tied[1].tolist()
    idle = text.number("Decision {} is above")
    assert not bdt.optimal_decisions([*beliefs, [0, 1], [1, 0]], v.loss)[:, idle].any()


def new_medicine(v, text):
    s = np.linspace(0, 1, 10_001)
    risks = np.column_stack([s, 1 - s]) @ np.column_stack([clinic.LOSS[:, [0, 2]], [v.sick, v.healthy], v.weak])
    gaps = risks[:, 3] - risks.min(axis=1)
    assert gaps.min() == approx(v.margin, abs=1e-3) and v.sick - v.weak[0] == approx(v.extra)
    assert (risks[:, 3] < risks[:, :2].min(axis=1)).any(), "The weak medicine had no business to lose."
    slope, start, margin, kink, risk = text.numbers(
        "leads by ${} s - {}$, which reaches {} at $s = {}. Its partial risk there is {}."
    )
    assert np.allclose(slope * s - start, risks[:, 3] - risks[:, 1]) and margin == v.margin
    assert [kink, risk] == approx([s[gaps.argmin()], risks[gaps.argmin(), 1]], abs=2e-3)
    text.says("gives $h = {}$", v.healthy)


def bad_ties(v, text):
    assert bdt.optimal_decisions([v.first, v.second, (v.first + v.second) / 2], v.loss).all()
    text.says("to get $v = ({}, {}, {})$", v.loss @ [1, -1])
    text.says("partial risk {} at `first`, and {} at", np.array([v.first, v.second]) @ v.loss[:, 1])
    assert abs(v.loss @ [1, -1]).max() >= 1


def striped(v, text):
    beliefs = bdt.posterior(np.column_stack([v.sick, v.healthy]), [0.5, 0.5])
    risks = bdt.partial_risks(beliefs, clinic.LOSS)
    assert risks.argmin(axis=1).tolist() == [1, 0, 1, 0, 1] and np.diff(np.sort(risks))[:, 0].min() >= 0.1 - 1e-9
    assert [v.sick[2], v.healthy[2]] == [v.sick_peak, v.healthy_peak]
    text.says("the ratios $({}, {}, {}, {}, {})$", v.sick / v.healthy)
    text.says("of sickness are $({}, {}, {}, {}, {})$", beliefs[:, 0])
    edges = np.array(text.numbers(r"needs $s \le {}$ for no medicine, and ${} \le s \le {}$"))
    assert np.diff(np.sort(np.column_stack([edges, 1 - edges]) @ clinic.LOSS))[:, 0] == approx(0.1)


def dependent_bits(v, text):
    corners = np.array(list(product((0, 1), repeat=2)))
    lines = {tuple(corners @ (a, b) + c > 0) for a, b, c in product((-1, 0, 1), (-1, 0, 1), (-1.5, -0.5, 0.5, 1.5))}
    assert len(lines) == 14 and v.joint.min() >= 0 and v.joint.sum(axis=0) == approx(0.5)
    error = min(v.joint[range(4), 1 - np.array(line)].sum() for line in lines)
    assert error - v.joint.min(axis=1).sum() == approx(v.gap) and 2 * v.joint.T @ corners == approx(v.rates)
    leads = v.joint @ [1, -1]
    text.says("Here $a = {}$ and $b = {}$", leads @ corners)
    text.says("is {} when $u = {}$", abs(leads).min(), leads[3])
    text.says("the probabilities $({}, {})$", 2 * v.joint[3])
    text.says("then leads by $({}, {}, {}, {})$", leads)


def better_together(v, text):
    def error(table):
        return bdt.bayes_risk(table.reshape(-1, 2), 1 - np.eye(2))

    assert [error(v.joint.sum(axis=axis)) for axis in (0, 1, (0, 1))] == approx([1 - v.prior] * 3)
    assert error(v.joint) == approx(v.error)
    text.says("the odds at {} to {},", v.joint.sum(axis=0)[1])
    text.says("the error is {}. With both, we miss only the strays, which make {}.", 1 - v.prior, error(v.joint))


def impossible_class(v, text):
    (risks,) = bdt.partial_risks([v.posterior], v.loss)
    best, second, _ = risks.argsort()
    assert v.posterior[best] == 0 and risks[best] == approx(v.share * risks[second])
    text.says("The better of them is class {},", second)
    text.says(r"naming class {} cost ${} \cdot {} = {}$", best, v.share, risks[second], v.loss[second, best])
    text.says("are then $({}, {}, {})$", risks)


def confident_reject(v, text):
    assert bdt.decide(v.posterior, np.column_stack([v.loss, [v.cost] * 3])).tolist() == [3, 0]
    sure, unsure = bdt.partial_risks(v.posterior, v.loss).min(axis=1)
    assert v.posterior.max(axis=1) == approx(v.confidences) and v.confidences[0] > v.confidences[1] > 0.5
    assert min(sure - v.cost, v.cost - unsure) >= 0.1 - 1e-9
    text.says("has the partial risk {}.", sure)
    text.says("has {}. A price of {} lies", unsure, v.cost)


def unsettling_news(v, text):
    minutes = [20, 30, 40, 50]
    after = bdt.conditional_variances(v.joint, minutes)
    (before,) = bdt.conditional_variances([v.joint.sum(axis=0)], minutes)
    assert after[1] / before == approx(v.factor) and bdt.conditional_means(v.joint, minutes) == approx(30)
    text.says("= {}, of which the last term gives {}. The other {} must", before, (v.joint.sum(axis=1) * after)[::-1])
    text.says("so $a = {}$", v.joint[0, 0])


def misleading_peak(v, text):
    heights = v.masses / np.diff(v.edges)
    assert heights[0] / heights[2] == approx(v.ratio) and v.masses[0] == v.mass
    points = v.edges[:-1] + np.outer((np.arange(2000) + 0.5) / 2000, np.diff(v.edges))
    places = [*np.linspace(*v.edges[:2], 11), v.edges[2:].mean()]
    *peak, far = (np.log(abs(y - points)).mean(axis=0) @ v.masses for y in places)
    assert far <= min(peak) - 0.049
    written = text.number(r"= {} \quad \text{and}"), text.number("= {}. $$")
    assert written == approx((peak[5], far), abs=2e-3)


def no_threshold(v, text):
    ratios = v.likelihood[:, 0] / v.likelihood[:, 1]
    tests = [(ratios > threshold) @ v.likelihood for threshold in [0, *ratios]]
    best = max(power for power, size in tests if size <= v.budget + 1e-9)
    assert v.alarm @ v.likelihood == approx([best + v.gain, v.budget]) and (np.diff(ratios) <= -0.1 + 1e-9).all()
    text.says("the power ${} + {} = {}$", best, v.gain, v.alarm @ v.likelihood[:, 0])
    text.says("The ratios are $({}, {}, {})$", ratios)


def better_score_worse_choice(v, text):
    def score_and_error(table):
        s = table[:, 0] / table.sum(axis=1)
        return table[:, 0] @ (1 - s) ** 2 + table[:, 1] @ s**2, bdt.bayes_risk(table, 1 - np.eye(2))

    (sharp, higher), (blunt, lower) = score_and_error(v.first), score_and_error(v.second)
    assert [higher, lower] == approx(v.errors) and higher > lower and sharp <= blunt - 0.01 + 1e-9
    text.says("of the rest, for an error of {} and a score of {}.", higher, sharp)
    text.says(r"an error of {} and a score of ${} \cdot {} = {}$", lower, 1 - lower, lower, blunt)


def upset(v, text):
    assert [bdt.bayes_risk(test / 2, 1 - np.eye(2)) for test in (v.accurate, v.valuable)] == approx(v.errors)
    worthless, value = (bdt.value_of_information(test / 2, v.loss) for test in (v.accurate, v.valuable))
    assert worthless == approx(0) and value >= 0.2 - 1e-9 and v.errors[0] < v.errors[1]
    text.says("at odds above {} to 1", v.loss[1, 1] / v.loss[0, 0])
    text.says("Its odds of {} to 1", v.accurate[1, 0] / v.accurate[1, 1])
    text.says("= {}$.", value)


def lower_risk(v, text):
    joint, grid = stats.binom.pmf(np.arange(3)[:, None], 2, v.rates) * v.weights, np.arange(101) / 100
    assert grid[(joint @ (v.rates[:, None] - grid) ** 2).argmin(axis=1)] == approx(v.estimates)
    assert joint.sum(axis=1).min() > 0 and abs(np.diff(v.estimates, 2)) > 0.05
    text.says("two successes have probability {}, and two failures have {}.", joint[[0, 2], 1])
    text.says("So $y = {}$ and $z = {}$", v.weights[[0, 2]])


def steadier_and_worse(v, text):
    means, deviations, equivalents = np.transpose(
        [
            (p @ v.wealth, np.sqrt(np.cov(v.wealth, aweights=p, ddof=0)), (p @ v.wealth**0.5) ** 2)
            for p in (v.first, v.second)
        ]
    )
    assert means == approx(v.means) and min(-np.diff(means), np.diff(deviations), np.diff(equivalents)) >= 1 - 1e-9
    text.says("Its standard deviation is {},", deviations[0])
    text.says("has the standard deviation {},", deviations[1])
    text.says("= {}. The second", equivalents[0])
    text.says(")^2 = {}$", equivalents[1])


def skipper(v, text):
    lorry, blocked, glutted = story_of_the_skipper()
    assert v.prior == approx([(1 - blocked) * (1 - glutted), (1 - blocked) * glutted, blocked])
    fetches = [[v.offer, v.usual, v.usual], [v.offer, v.glut, v.glut], [v.offer, 0, v.late]]
    assert v.loss == approx(np.array([0, lorry, lorry + v.ice]) - fetches)
    assert bdt.decide(v.prior, v.loss) == 2 and not bdt.optimal_decisions(np.eye(3), v.loss)[:, 2].any()
    text.says("expects to take {}, {} and {}.", -v.prior @ v.loss)


@cache
def story_of_the_skipper():
    story = chapter_text(HOMES["skipper"])
    blocked, glutted = story.number("One day in {} the road"), story.number("on one such day in {},")
    return story.number("to the city for {},"), 1 / blocked, 1 / glutted


@every_construction
def test_the_example_and_its_working_are_right_on_every_variant(name):
    exercise, question = posed(name)
    for given in {str(given): given for given in [question.public, *question.pool]}.values():
        values = {key: np.array(value)[()] for key, value in (given | exercise.example(given)).items()}
        working = exercise.explain(given)[0]
        assert not re.search(r"<<|>>|\b(?:nan|inf|None)\b|np\.|\d{9}", working) and working.count("$") % 2 == 0
        globals()[name](SimpleNamespace(**values), Prose(working))


@every_construction
def test_an_answer_suits_next_to_no_other_variant(name):
    exercise, question = posed(name)
    places = range(len(question.pool))
    for answer in exercise.answers:
        examples = [exercise.example(given, answer) for given in question.pool[:3]]
        suited = [sum(question.is_right(example, place) for place in places) for example in examples]
        assert min(suited) >= 1 and max(suited) <= 0.02 * len(places)
    public = exercise.example(question.public)
    assert not any(question.is_right(public, place) for place in places)
    assert len({str(given) for given in question.pool}) >= 140 and len(dumps(question.stored())) < 20_000


@every_construction
def test_a_pasted_answer_earns_nothing_and_is_told_why(name):
    exercise, question = posed(name)
    own = question.given("simulated")
    friend = next(given for given in question.pool if all(np.any(np.not_equal(given[n], own[n])) for n in own))
    for given, hint in ((question.public, FITS_PUBLIC), (friend, FITS_ANOTHER)):
        verdict = question.judge(exercise.example(given), "simulated")
        assert (verdict.score, verdict.hints[0]) == (0, hint)


@every_construction
def test_a_bundle_checks_the_form_and_cannot_tell_a_mistake_from_a_right_answer(name):
    exercise, question = posed(name)
    bundled, given = loads(dumps(question.for_students())), question.given("simulated")
    for variation in [*exercise.answers, *(need.mistake for need in exercise.requirements)]:
        assert bundled.judge(exercise.example(given, variation), "simulated").state == "well formed"
    example = exercise.example(given)
    for part, value in example.items():
        negative = [] if (name, part) in ANY_SIGN else [np.full_like(value, -5).tolist()]
        for wrong in [None, "0,75", "75%", *negative]:
            verdict = bundled.judge(example | {part: wrong}, "simulated")
            assert verdict.state == ("refused" if wrong or len(example) > 1 else "not started")
            assert verdict.state == "not started" or f"`{part}`" in verdict.message


@every_construction
def test_the_statement_names_each_number_and_the_next_cell_shows_them(name):
    sources = [cell.source for cell in notebook(HOMES[name]).cells]
    statement = sources[sources.index(f'my_numbers("{name}", login)') - 1]
    assert [number for number in posed(name)[1].public if f"`{number}" not in statement] == []


def test_missing_one_target_is_not_blamed_on_the_login():
    exercise, question = posed("dependent_bits")
    for place, own in enumerate(question.pool[:20]):
        assert question.fits_elsewhere(exercise.example(own | {"gap": own["gap"] - 0.01}), place) in (None, FITS_PUBLIC)


def test_the_skippers_table_is_accepted_however_it_is_laid_out():
    exercise, question = posed("skipper")
    prior, loss = map(np.array, exercise.example(question.public).values())

    def right(prior, loss):
        return question.is_right({"prior": prior.tolist(), "loss": loss.tolist()}, None)

    for rows, columns in product(map(list, permutations(range(3))), repeat=2):
        table = loss[rows][:, columns]
        assert right(prior[rows], table + 150) and right(prior[rows], table - table.min(axis=1, keepdims=True))
    assert not any(right(prior, loss + step.reshape(3, 3)) for step in np.eye(9))
    assert not (right(prior[::-1], loss) or right(prior, 2 * loss) or right(prior, loss - [150, 0, 0]))

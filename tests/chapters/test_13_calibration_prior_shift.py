"""The numbers that Chapter 13 quotes, read from its prose, and its claims against brute force."""

import numpy as np
from pytest import approx
from scipy.special import expit, logit
from sklearn.naive_bayes import GaussianNB

import bdt_course as bdt
from bdt_course.data import clinic
from bdt_course.figures.calibration import REFERRAL_COSTS, TEMPERATURES
from tests.chapter_tools import chapter, run_text
from tests.prose import Prose, chapter_text

ID = "13_calibration_prior_shift"
text = chapter_text(ID)


def reference(name):
    return chapter(ID).exercises[name].right[0]


def test_the_clinics_table():
    names, _ = run_text(ID)
    forecast, counts = names["forecast"], text.number("the clinic's {} made-up patients") * clinic.JOINT
    assert names["joint"] == approx(clinic.JOINT) and np.array_equal(names["loss"], clinic.LOSS)
    text.says("cost {}, {} and {} if the patient is sick, and {}, {} and {} if", clinic.LOSS)
    for phrase, tied in ((r"passes {} \approx", [0, 1]), (r"from weak to strong at {} \approx", [1, 2])):
        sick = text.number(phrase)
        assert np.ptp([sick, 1 - sick] @ clinic.LOSS[:, tied]) == approx(0)
    assert forecast == approx(bdt.posterior(clinic.LIKELIHOOD, [0.5, 0.5]), abs=0.005)
    given, best = bdt.decide(forecast, clinic.LOSS), bdt.bayes_strategy(clinic.JOINT, clinic.LOSS)
    medicine = ("none", "weak", "strong")
    for x, reading in enumerate(clinic.READINGS):
        row = f"| {reading} | {{}} | {medicine[given[x]]} | {{}} | {{}} | {{}} | {medicine[best[x]]} |"
        text.says(row, forecast[x, 0], counts[x].sum(), counts[x, 0], counts[x, 0] / counts[x].sum())
    costs = counts @ clinic.LOSS
    trusting = costs[range(4), given]
    text.says("The four rows cost {} + {} + {} + {} = {}", trusting, trusting.sum())
    text.says("the right medicines would cost {}", costs.min(axis=1).sum())


def test_the_two_costs_and_the_bound():
    names, _ = run_text(ID)
    two_costs, constant = reference("two_costs"), np.tile(clinic.PRIOR, (4, 1))
    calibration, pooling = two_costs(clinic.JOINT, names["forecast"], clinic.LOSS)
    text.says("has calibration cost {} and no pooling cost", calibration)
    assert pooling == approx(0) and two_costs(clinic.JOINT, constant, clinic.LOSS)[0] == approx(0)
    text.says("no calibration cost and pooling cost {}", two_costs(clinic.JOINT, constant, clinic.LOSS)[1])
    text.says("treating nobody, at a risk of {}", bdt.risk(clinic.JOINT, clinic.LOSS, [0] * 4))
    error, spread = names["share"] @ abs(names["reports"] - names["truth"]), np.ptp(clinic.LOSS[0] - clinic.LOSS[1])
    text.says(r"the calibration error is {} and $\Delta = {}", error, spread)
    text.says("the bound is {} against a true cost of {}", spread * error, calibration)


def test_the_bound_of_theorem_13_3():
    rng = np.random.default_rng(0)
    for _ in range(300):
        joint, forecast = rng.dirichlet(np.ones(6)).reshape(3, 2), rng.dirichlet([1, 1], 3)
        loss = rng.normal(size=(2, 4))
        error = abs(joint.sum(axis=1) * forecast[:, 0] - joint[:, 0]).sum()
        assert reference("two_costs")(joint, forecast, loss)[0] <= np.ptp(loss[0] - loss[1]) * error + 1e-12


def test_certain_and_wrong():
    names, _ = run_text(ID)
    assert names["certain"].mean() > text.number("On more than {} of the images")
    text.says("about one in {} of those", 1 / names["wrong"][names["certain"]].mean())
    text.says("we take {} handwritten digits", len(names["train"].states) + len(names["test"].states))
    text.says("we have only {} cases", len(names["tune_states"]))
    text.says("on {} images a single mistake moves the loss by {}", len(names["states"]), 1 / len(names["states"]))
    deviation, cases = text.numbers("which is {} for {} cases")
    assert deviation == approx(np.sqrt(0.5 * 0.5 / cases))
    assert GaussianNB().fit(*names["train"]).predict_log_proba(names["test"].features).min() < -2e9
    reported, observed, cases = bdt.reliability(names["top"], names["right"])
    assert reported[-1] > 0.995 and observed[-1] == approx(0.92, abs=0.005) and cases[-1] > 0.95 * 449


def test_no_temperature_rescues_the_first_model():
    names, _ = run_text(ID)
    features, states = names["test"]
    logits = GaussianNB().fit(*names["train"]).predict_log_proba(features)
    assert 0 < np.mean(logits[range(len(states)), states] < text.number("a log probability below {}")) < 0.02
    temperature = bdt.fit_temperature(logits[0::2], states[0::2])
    assert temperature > 2e6 and np.median(bdt.with_temperature(logits[1::2], temperature).max(axis=1)) < 0.12


def promised_and_delivered(temperature, cost):
    names, _ = run_text(ID)
    forecast = bdt.with_temperature(names["logits"], temperature)
    loss = np.column_stack([bdt.zero_one_loss(10), np.full(10, cost)])
    delivered = bdt.average_loss(names["states"], bdt.decide(forecast, loss), loss)
    return bdt.partial_risks(forecast, loss).min(axis=1).mean(), delivered


def test_what_the_temperature_does():
    text.says("with odds of 9 to 1, becomes $({}, {})$", bdt.with_temperature(np.log([0.9, 0.1]), 2))
    cost, fitted = text.number("A referral costs {}"), round(run_text(ID)[0]["temperature"])
    text.says("It promises a loss of {} a digit and delivers {}", promised_and_delivered(1, cost))
    hot, paid = text.numbers("At $T = {} it is sure of nothing, refers nearly everything and pays {}")
    assert promised_and_delivered(hot, cost) == approx((paid, paid), abs=5e-4)
    text.says(
        "fitted temperature of {} the model promises {} and delivers {}", fitted, promised_and_delivered(fitted, cost)
    )
    temperatures = np.array(TEMPERATURES)
    promised, delivered = np.transpose([promised_and_delivered(temperature, cost) for temperature in temperatures])
    first, last, level = text.numbers("from {} to {}, where the loss is below {}")
    assert temperatures[delivered < level].tolist() == list(range(first, last + 1))
    text.says("It is least at {} and {}", np.sort(temperatures[np.argsort(delivered)[:2]]))
    assert temperatures[np.argmax(promised > delivered)] == text.number("It is least at {} and")
    for cost in REFERRAL_COSTS:
        delivered = {temperature: promised_and_delivered(temperature, cost)[1] for temperature in range(1, 11)}
        assert min(delivered.values()) < delivered[fitted] < delivered[1]


def test_reporting_more_than_one_believes():
    states = [0] * 7 + [1] * 3
    assert text.number("You believe {}") == 0.7
    scores = [bdt.brier_score([[s, 1 - s]] * 10, states) for s in (0.7, text.number("Reporting {} raises"))]
    text.says("raises the expected Brier score from {} to {}", scores)
    outcomes = 1 - np.array(states)
    text.says(r"0.3 \cdot 0.7 = {}", abs(0.7 - outcomes).mean())
    text.says(r"0.3 \cdot 1 = {}", abs(1 - outcomes).mean())
    belief, report = text.numbers("even a belief of {} is best reported as {}")
    assert reference("best_report")(belief, 1, 1) == logit(report)
    honest = Prose(chapter(ID).ideas["best_report"]).number("exaggerate for $r < {}$")
    bold, timid = (reference("best_report")(0.7, honest + change, 1) for change in (-0.1, 0.1))
    assert bold > logit(0.7) > timid


def test_the_best_report_against_every_report():
    rng, reports = np.random.default_rng(0), np.linspace(0, 1, 20_001)
    for recipe in chapter(ID).exercises["best_report"].recipes * 20:
        belief, power, stake = case = recipe.generate(rng)
        scores = stake * belief * (1 - reports) ** power + (1 - belief) * reports**power
        assert abs(expit(reference("best_report")(*case)) - reports[scores.argmin()]) < 1e-4


def test_a_new_prior():
    names, _ = run_text(ID)
    text.says("appears in {} of the sick and {} of the healthy", clinic.LIKELIHOOD[2])
    text.says("(0.3 + 0.075) = {}", bdt.posterior(clinic.LIKELIHOOD, [0.5, 0.5])[2, 0])
    text.says("that is the probability {} that we counted", names["corrected"][2, 0])
    sick = text.number("of whom {} are sick. Treating")
    joint = clinic.LIKELIHOOD * [sick, 1 - sick]
    trusting = bdt.risk(joint, clinic.LOSS, bdt.decide(names["forecast"], clinic.LOSS))
    least = bdt.bayes_risk(joint, clinic.LOSS)
    assert not bdt.bayes_strategy(joint, clinic.LOSS).any()
    text.says("Treating nobody would have risk {}", least)
    text.says("{} times worse: the risk is {}", trusting / least, trusting)
    text.says("justifies treatment, and the risk is {}", least)


def test_an_unknown_prior():
    names, _ = run_text(ID)
    found, alarmed = clinic.LIKELIHOOD[2:].sum(axis=0)
    flagged = names["share"][2:].sum()
    text.says(r"for which $\beta = {} and $\alpha = {}", 1 - found, alarmed)
    text.says("At the clinic {} of images are flagged", flagged)
    text.says("and $({} - {})/{} = {}", flagged, alarmed, found - alarmed, clinic.PRIOR[0])
    text.says("the mean report, which is {}", names["share"] @ names["reports"])
    text.says("should give you nearly {}", reference("training_prior")(names["reports"], names["share"], 0.2))
    text.says("Here are {} simulated patients, of whom {} are sick", len(names["readings"]), names["guess"][0])


def test_the_guesses_climb_the_likelihood_in_the_text():
    names, _ = run_text(ID)
    reports, old = names["unlabelled"], np.array(names["balanced"])
    guess, heights, exact = old, [], []
    for _ in range(20):
        heights.append(np.log(reports / old @ guess).sum())
        exact.append(np.log(clinic.LIKELIHOOD[names["readings"]] @ guess).sum())
        guess = bdt.shift_prior(reports, old, guess).mean(axis=0)
    assert (np.diff(heights) > 0).all() and np.diff(heights) == approx(np.diff(exact))


def test_a_constant_forecast_reproduces_every_guess():
    report = text.number('"Always {}" is calibrated')
    for guess in ([0.05, 0.95], [0.7, 0.3]):
        assert bdt.shift_prior([report, 1 - report], clinic.PRIOR, guess) == approx(guess)

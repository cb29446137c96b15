"""The numbers that Chapter 1 quotes, read from its prose."""

from itertools import product

import numpy as np
from pytest import approx

import bdt_course as bdt
from bdt_course.data import clinic
from tests.chapter_tools import chapter, run_text
from tests.prose import Prose, chapter_text

ID = "01_bayes_risk"
text = chapter_text(ID)
JOINT, LOSS = clinic.JOINT, clinic.LOSS
POSTERIOR = JOINT / JOINT.sum(axis=1, keepdims=True)


def test_the_tables_the_code_and_the_pictures_use_one_clinic():
    names, _ = run_text(ID)
    counts = JOINT * text.number("has followed up {} patients")
    for reading, row in zip((*clinic.READINGS, "total"), (*counts, counts.sum(axis=0)), strict=True):
        text.says("| " + reading + " | {} | {} | {} |", row, row.sum())
    text.says("| sick | {} | {} | {} | | healthy | {} | {} | {} |", LOSS)
    assert names["joint"] == approx(JOINT) and np.array_equal(names["loss"], LOSS)


def test_a_distinct_shadow():
    sick, healthy = clinic.LIKELIHOOD[2]
    text.says("is {} times as common among the sick ({} against {})", sick / healthy, sick, healthy)
    text.says("there are {} times as many healthy patients", clinic.PRIOR[1] / clinic.PRIOR[0])
    text.says("holds {} of each and the posterior is one {}", 1000 * JOINT[2, 0], POSTERIOR[2, 0])
    sums = r", \qquad ".join([r"{} \cdot {} + {} \cdot {} = {}"] * 3)
    s, rest = POSTERIOR[2]
    text.says(sums, [[s, if_sick, rest, if_well, s * if_sick + rest * if_well] for if_sick, if_well in LOSS.T])


def test_screening_the_public():
    text.says("a dense shadow means sickness with probability {}", POSTERIOR[3, 0])
    prior = text.number("of whom {} are sick")
    sick, healthy = clinic.LIKELIHOOD[3] * [prior, 1 - prior]
    posterior = sick / (sick + healthy)
    text.says("the posterior is {} / ({} + {}) = {}", sick, sick, healthy, posterior)
    text.says("of sickness by about {}", posterior / prior)
    well, everyone = text.numbers("still {} of every {} such people")
    assert 1 - posterior == approx(well / everyone, abs=0.005)


def test_the_cautious_strategy():
    counts, risk = 1000 * JOINT, bdt.risk(JOINT, LOSS, [0, 2, 2, 2])
    text.says("it fails the {} who are sick", counts[0, 0])
    text.says("the {} + {} + {} = {} who are healthy", counts[1:, 1], counts[1:, 1].sum())
    text.says("the average loss is {} / 1{,}000 = {}", 1000 * risk, risk)
    assert risk > bdt.risk(JOINT, LOSS, [0, 0, 0, 0]) and POSTERIOR[1, 1] > 0.5


def test_the_search_and_the_shares():
    strategies = list(product(range(3), repeat=4))
    text.says("there are $3^4 = {} strategies", len(strategies))
    text.says("a number of {} digits", len(str(3**100)))
    weighted = np.column_stack([JOINT[1], LOSS[:, 1]])
    text.says(r"the share is {} \cdot {} + {} \cdot {} = {}", weighted, JOINT[1] @ LOSS[:, 1])
    best = min(strategies, key=lambda strategy: bdt.risk(JOINT, LOSS, strategy))
    assert best == run_text(ID)[0]["winner"] == (0, 0, 1, 2)
    text.says("{} changes are enough", np.not_equal(best, (0, 2, 2, 2)).sum())


def test_where_the_medicine_changes():
    slopes, intercepts = LOSS[0] - LOSS[1], LOSS[1]
    lines = slopes[0], intercepts[1], -slopes[1], intercepts[2], -slopes[2]
    text.says("the straight lines {}s$, {} - {}s$ and {} - {}s$", lines)
    text.says("to weak at $s = {}, and from weak to strong at $s = {}", -np.diff(intercepts) / np.diff(slopes))


def test_the_model_answer_on_spam():
    answer = Prose(chapter(ID).written_questions["what_is_left_out"].model_answer)
    spam = answer.number("At present {} of messages are spam")
    honest = answer.numbers("for {} of all messages and $v$ for {}")
    loss = [[1, 0], [0, 1]]  # Rows: spam, honest. Columns: pass, block.
    before, after = np.column_stack([[spam, 0], honest]), np.column_stack([[0, spam], honest])
    installed = bdt.bayes_strategy(before, loss)
    answer.says("promises risk {}", bdt.risk(before, loss, installed))
    answer.says("the risk is {} + {} = {}", spam, honest[0], bdt.risk(after, loss, installed))
    answer.says("Passing everything has risk {}", bdt.risk(after, loss, [0, 0]))

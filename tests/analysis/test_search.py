"""The search against brute force, and against the device's own code."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lprbench.analysis import evidence, lineup, outcomes
from lprbench.analysis.answers import Planner, rule_of
from lprbench.analysis.calibration import calibrate_many, fit_scaling
from lprbench.analysis.candidates import PREFERENCE, Design, every_subset, joined, variants
from lprbench.analysis.pool import Member, PlateSet, Pool
from lprbench.analysis.search import search_pool
from lprbench.analysis.search_schema import Question, Search
from lprbench.device.pipeline.poll import Poll
from lprbench.device.pipeline.sequences import Reading
from lprbench.device.pipeline.vote import STRATEGIES
from tests.analysis.definitions import mean_rate
from tests.analysis.samples import simulated_pool, with_validation
from tests.analysis.test_fusion import pools


def on_the_device(line, design):
    """The rate and the latency that the device's code gives on the stored readings."""
    poll = Poll(rule_of(line, design, False).model_dump(mode="json"), len(design.voters))
    rows, rates, times = [line.rows[voter] for voter in design.voters], [], []
    for plates in line.pool.plate_sets:
        right = []
        for plate, truth in enumerate(plates.truths):
            times.append(0)

            def ask(wave, plates=plates, plate=plate):
                asked = [rows[member] for member in wave]
                times[-1] += sum(line.pool.members[row].latency_ms for row in asked)
                return [
                    Reading(plates.texts[r][plate], plates.confidences[r][plate]) for r in asked
                ]

            right.append(poll(ask).text == truth)
        rates.append(np.mean(right))
    return pytest.approx((np.mean(rates), np.mean(times)))


def assert_all_hold_on_the_device(line, candidates, rows):
    for row in rows:
        predicted = (candidates.rates[row, 0], candidates.latencies[row, 0])
        assert predicted == on_the_device(line, candidates.design(row)), candidates.design(row)


@settings(max_examples=40)
@given(pools())
def test_every_candidate_does_on_the_device_what_the_search_expects(pool):
    lines = lineup.line_up([pool], lineup.Leaning())
    everyone = tuple(range(len(pool.members)))
    cascades = [variants(lines, Design(everyone, rule), [0.4, 0.7]) for rule in PREFERENCE]
    candidates = joined([every_subset(lines, STRATEGIES), *cascades])
    assert_all_hold_on_the_device(lines[0], candidates, range(len(candidates.rates)))


def test_so_do_sixteen_quarrelsome_members_across_blocks(monkeypatch):
    monkeypatch.setattr(outcomes, "_BLOCK_PLATES", 16)
    rng = np.random.default_rng(0)
    texts = rng.choice(["AB1"] * 4 + ["AB7", "A81", "AB", "B1", "AB11", ""], (16, 40)).tolist()
    plates = PlateSet("lot", "test", None, ["AB1"] * 40, texts, rng.random((16, 40)).tolist())
    members = [Member(name=str(n), latency_ms=rng.uniform(1, 9)) for n in range(16)]
    lines = lineup.line_up([Pool(members, [plates])], lineup.Leaning())
    plain = every_subset(lines, STRATEGIES)
    everyone = np.flatnonzero(plain.subsets == 0xFFFF)
    assert_all_hold_on_the_device(lines[0], plain, [*rng.choice(len(plain.rates), 80), *everyone])
    for rule in PREFERENCE:
        cascades = variants(lines, Design((0, 3, 4, 8, 9, 15), rule), [0.4])
        assert_all_hold_on_the_device(lines[0], cascades, range(7))


def test_the_frontier_is_that_of_brute_force():
    pool = simulated_pool(list("abcde"), 120, seed=3)
    search = search_pool(pool)
    best_first = ["abcde".index(member.name) for member in search.members]
    points = {
        (
            round(sum(pool.members[r].latency_ms for r in rows), 9),
            mean_rate(pool.plate_sets, rows, s),
        )
        for size in range(1, 6)
        for rows in combinations(best_first, size)
        for s in STRATEGIES
    }
    unbeaten = [
        p for p in points if not any(o != p and o[0] <= p[0] and o[1] >= p[1] for o in points)
    ]
    found = [(round(e.latency_ms, 9), e.recognition_rate) for e in search.frontier]
    assert found == [(ms, float(rate)) for ms, rate in sorted(unbeaten)] and len(found) > 2
    for ensemble in search.frontier:
        assert any(
            plan.predicted_ms <= ensemble.latency_ms + 1e-6
            and plan.selection_rate >= ensemble.selection_rate
            for plan in search.plans
        )
    [plates] = pool.plate_sets
    anyone = np.mean((np.array(plates.texts) == plates.truths).any(axis=0))
    assert search.ceiling.recognition_rate == pytest.approx(anyone)
    assert Search.model_validate_json(search.model_dump_json()) == search


def test_test_plates_take_no_part_in_a_choice_on_validation_plates():
    pool = with_validation(simulated_pool(list("abcde"), 400))
    val, test = pool.plate_sets
    upset = replace(test, texts=test.texts[::-1], confidences=test.confidences[::-1])
    first, second = (search_pool(replace(pool, plate_sets=[val, each])) for each in (test, upset))
    assert first.answer.rule == second.answer.rule and first.answer.members == second.answer.members
    assert [p.run_shares for p in first.plans] == [p.run_shares for p in second.plans]
    assert first.answer.evidence != second.answer.evidence
    assert (first.answer.evidence.method, first.notes) == ("validation", [])
    assert first.answer.evidence.recognition_rate == pytest.approx(
        first.answer.plan.recognition_rate
    )


def guessers(repeats):
    """Seven members that toss a coin for each car, and repeat it in each of its frames."""
    rng = np.random.default_rng(1)
    texts = rng.choice(["A", "B"], (7, 60)).repeat(repeats, axis=1).tolist()
    confidences = rng.random((7, 60)).repeat(repeats, axis=1).tolist()
    groups = np.arange(60).repeat(repeats).tolist()
    plates = PlateSet("lot", "test", None, ["A"] * len(groups), texts, confidences, groups)
    return Pool([Member(name=str(n), latency_ms=1) for n in range(7)], [plates])


def test_cross_validation_by_whole_groups_sees_through_luck():
    once, repeated = (search_pool(guessers(repeats)).answer for repeats in (1, 6))
    for answer in (once, repeated):
        assert answer.evidence.method == "cross-validation"
        assert answer.evidence.interval[0] < 0.5 < answer.evidence.interval[1]
        assert answer.evidence.recognition_rate < answer.plan.recognition_rate - 0.05
        assert answer.evidence.gain_interval[0] < 0
    (folds,) = evidence._folds(guessers(6).plate_sets)
    assert (folds.reshape(60, 6) == folds[::6, None]).all() and set(folds) == set(range(5))


def test_a_real_gain_is_told_from_chance_and_too_few_plates_are_called_so():
    found = search_pool(with_validation(simulated_pool(list("abcde"), 3000))).answer.evidence
    assert 0 < found.gain_interval[0] < found.gain == found.recognition_rate - found.best_model_rate
    few = search_pool(simulated_pool(list("ab"), 4))
    assert (few.answer.evidence.method, few.answer.evidence.gain_interval) == (None, None)
    assert "too few to cross-validate" in few.notes[0]


def test_past_the_limit_a_heuristic_keeps_the_best_and_the_fastest_and_says_so(monkeypatch):
    monkeypatch.setattr(lineup, "MAX_EXHAUSTIVE", 4)
    pool = with_validation(simulated_pool(list("abcdefg"), 600))
    search = search_pool(pool)
    fastest = min(pool.members, key=lambda member: member.latency_ms)
    assert {fastest.name, search.members[0].name} <= set(search.searched)
    assert (len(search.searched), len(search.members), search.exhaustive) == (4, 7, False)
    assert "heuristic" in search.notes[0]


def test_a_further_vote_joins_only_where_it_gains():
    # Each member drops or garbles another character, which only alignment can mend.
    texts = [[text] * 20 for text in ("XABC12", "BC123", "ABD123")]
    plates = PlateSet("lot", "val", None, ["ABC123"] * 20, texts, [[0.5] * 20] * 3)
    members = [Member(name=name, latency_ms=1) for name in "abc"]
    search = search_pool(Pool(members, [plates, replace(plates, split="test")]))
    gains = {trial.strategy: trial.gain for trial in search.further_votes}
    assert gains == {"calibrated": 0, "weighted": 0, "aligned": 1}
    assert (search.answer.plan.strategy, search.answer.plan.recognition_rate) == ("aligned", 1)
    only = search_pool(simulated_pool(list("abc"), 8), Question(strategy="hc"))
    assert {plan.strategy for plan in only.plans} == {"hc"} and not only.further_votes


def test_shared_inputs_count_once_and_missed_plates_not_at_all():
    figures = {"latency_ms": 2, "pre_ms": 0.5, "post_ms": 0.1}
    shapes = {"a": [1, 8], "b": [1, 8], "c": [1, 9]}
    members = [Member(name=name, input_shape=shape, **figures) for name, shape in shapes.items()]
    texts = [["A", "A", ""], ["A", "B", ""], ["A", "B", ""]]
    plates = PlateSet("lot", "test", None, list("AAA"), texts, [[1] * 3] * 3, missed=frozenset([2]))
    pool = Pool(members, [plates])
    planner = Planner(pool, *lineup.line_up([pool], lineup.Leaning()))
    plan = planner.plan(Design((0, 1, 2), "mv-hc"))
    assert plan.run_shares == {"a": 1, "b": 1, "c": 0.5}
    assert plan.predicted_ms == pytest.approx(2 + 1.5 + 0.5 * 2 + 2.5 * 0.6)
    assert planner.plan(Design((0,), "mv-hc")).predicted_ms == 2


@given(st.lists(st.tuples(st.sampled_from([0, 1e-9, 0.5, 1]), st.booleans()), max_size=9))
def test_calibration_is_finite_and_never_turns_confidence_around(cast):
    confidences, right = np.array(cast, float).reshape(-1, 2).T
    chances = calibrate_many(np.linspace(0, 1, 5), fit_scaling(confidences, right > 0))
    assert (np.diff(chances) >= 0).all() and 0 <= chances[0] <= chances[-1] <= 1


def test_calibration_finds_the_true_chances():
    rng = np.random.default_rng(0)
    confidences = rng.random(20_000)
    right = rng.random(20_000) < calibrate_many(confidences, (2, -1))
    assert fit_scaling(confidences, right) == pytest.approx((2, -1), abs=0.1)

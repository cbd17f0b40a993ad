from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lprbench.analysis import outcomes
from lprbench.analysis.fusion import fuse_pool
from lprbench.analysis.pool import Member, PlateSet, Pool
from lprbench.device.pipeline.vote import STRATEGIES
from lprbench.errors import InputError
from tests.analysis.definitions import mean_rate
from tests.analysis.samples import simulated_pool


def exactly(size, elements):
    return st.lists(elements, min_size=size, max_size=size)


@st.composite
def pools(draw):
    names = draw(st.permutations("abcde"))[: draw(st.integers(2, 5))]
    members = [Member(name=name, latency_ms=draw(st.integers(1, 3))) for name in names]
    plate_sets = []
    for dataset in range(draw(st.integers(1, 2))):
        size = draw(st.integers(1, 4))
        truths = draw(exactly(size, st.sampled_from(["A", "AO", "A0A"])))
        near = st.sampled_from(truths) | st.text("AO0", max_size=3)
        texts = draw(exactly(len(names), exactly(size, near)))
        confidences = draw(exactly(len(names), exactly(size, st.sampled_from([0.0, 0.5, 1.0]))))
        plate_sets.append(PlateSet(str(dataset), "test", None, truths, texts, confidences))
    return Pool(members, plate_sets)


def by_brute_force(pool, folded):
    members, sets = pool.members, pool.plate_sets
    best_first = sorted(
        range(len(members)),
        key=lambda r: (-mean_rate(sets, [r], "hc", folded), members[r].latency_ms, members[r].name),
    )
    fastest_first = sorted(best_first, key=lambda r: (members[r].latency_ms, best_first.index(r)))
    for ranking, order in (("accuracy", best_first), ("speed", fastest_first)):
        for size in range(1, len(order) + 1):
            top = order[:size]
            for rule in STRATEGIES:
                rate = mean_rate(sets, [r for r in best_first if r in top], rule, folded)
                latency = sum(members[r].latency_ms for r in top)
                yield ranking, rule, [members[r].name for r in top], float(rate), latency


def figures(fusion):
    return [
        (e.ranking, e.strategy, e.models, e.recognition_rate, pytest.approx(1000 / e.fps))
        for e in fusion.ensembles
    ]


@settings(max_examples=120)
@given(pools(), st.booleans())
def test_every_ensemble_follows_the_definitions(pool, folded):
    assert figures(fuse_pool(pool, folded=folded)) == list(by_brute_force(pool, folded))


def test_twelve_members_follow_the_definitions_across_blocks(monkeypatch):
    monkeypatch.setattr(outcomes, "_BLOCK_PLATES", 64)
    pool = simulated_pool(list("abcdefghijkl"), 150)
    assert figures(fuse_pool(pool)) == list(by_brute_force(pool, False))


def won_by(winner, dataset, split, role):
    texts = [["AB" if name == winner else "XX"] for name in "ab"]
    return PlateSet(dataset, split, role, ["AB"], texts, [[0.5], [0.5]])


def pair(*plate_sets):
    return Pool([Member(name="a", latency_ms=1), Member(name="b", latency_ms=2)], list(plate_sets))


def test_choices_are_made_on_validation_plates_and_reported_on_test_plates():
    fusion = fuse_pool(pair(won_by("b", "lot", "val", None), won_by("a", "lot", "test", None)))
    assert fusion.chosen_on.split == "val"
    assert (fusion.best.models, fusion.best.recognition_rate) == (["b"], 0)
    assert not fusion.notes


def test_cross_sets_take_no_part_in_a_choice_while_there_are_intra_sets():
    cross = [won_by("a", "road", "val", "cross"), won_by("a", "road", "test", "cross")]
    fusion = fuse_pool(pair(won_by("b", "lot", "test", "intra"), *cross))
    assert (fusion.chosen_on.split, fusion.chosen_on.datasets) == ("test", ["lot"])
    best = fusion.members[0]
    assert (best.name, best.recognition_rate) == ("b", 0.5)
    assert (best.recognition_rate_intra, best.recognition_rate_cross) == (1, 0)
    assert "only test plates" in fusion.notes[0]
    assert fuse_pool(pair(*cross)).chosen_on.datasets == ["road"]


def test_an_untimed_member_leaves_figures_null_and_no_speed_ranking():
    members = [Member(name="a", latency_ms=2), Member(name="b")]
    pool = replace(pair(won_by("a", "lot", "test", None)), members=members)
    fusion = fuse_pool(pool, strategy="hc")
    assert [(e.latency_ms, e.fps) for e in fusion.ensembles] == [(2, 500), (None, None)]
    assert "no latency for b" in fusion.notes[-1]
    with pytest.raises(InputError, match="no latency for b"):
        fuse_pool(pool, ranking="speed")


def test_pools_that_cannot_be_fused_are_refused():
    with pytest.raises(InputError, match="no test plates"):
        fuse_pool(pair(won_by("a", "lot", "val", None)))
    with pytest.raises(InputError, match="up to 100 models"):
        fuse_pool(simulated_pool([str(number) for number in range(101)], 1))

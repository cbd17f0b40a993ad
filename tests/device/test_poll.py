import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lprbench.deploy.fusion_rule import FusionRule
from lprbench.device.pipeline.further_votes import (
    FURTHER_STRATEGIES,
    aligned_vote,
    calibrate,
    weighted_vote,
)
from lprbench.device.pipeline.poll import Poll
from lprbench.device.pipeline.sequences import Reading
from lprbench.device.pipeline.vote import STRATEGIES
from tests.analysis.definitions import fused_text

AS_GIVEN = (1, 0)
texts = st.sampled_from(["AB", "AB", "AB", "AA", "BB", "B", "ABA", "BA", ""])
casts = st.lists(st.tuples(texts, st.sampled_from([0.0, 0.3, 0.6, 1.0])), min_size=1, max_size=8)


def poll(cast, **rule):
    """The outcome, and the waves of members that were asked."""
    waves = []

    def ask(wave):
        waves.append(list(wave))
        return [Reading(*cast[member]) for member in wave]

    spec = FusionRule(**{"calibration": [AS_GIVEN] * len(cast), **rule}).model_dump(mode="json")
    return Poll(spec, len(cast))(ask), waves


def full_vote(cast, strategy):
    read, confidences = zip(*cast, strict=True)
    if strategy == "aligned":
        return aligned_vote(read, confidences)
    if strategy == "weighted":
        return weighted_vote(read, confidences)
    return fused_text(cast, "mv-hc" if strategy == "calibrated" else strategy)


@settings(max_examples=500)
@given(casts, st.randoms(use_true_random=True))
def test_early_exit_always_equals_the_full_vote(cast, rng):
    order = rng.sample(range(len(cast)), len(cast))
    for strategy in (*STRATEGIES, *FURTHER_STRATEGIES):
        reading, waves = poll(cast, strategy=strategy, order=order)
        assert reading.text == full_vote(cast, strategy)
        asked = [member for wave in waves for member in wave]
        assert asked == order[: len(asked)]


@pytest.mark.parametrize(
    ("read", "strategy", "waves"),
    [
        ("AAAAAAAA", "mv-hc", [[0, 1, 2, 3, 4]]),
        ("AAAABAAA", "mv-hc", [[0, 1, 2, 3, 4], [5]]),
        ("AABCDAA", "mv-bm", [[0, 1, 2, 3], [4, 5]]),
        ("AABCDAA", "mvcp-bm", [[0, 1, 2, 3], [4, 5], [6]]),
        ("AAA", "hc", [[0, 1, 2]]),
    ],
)
def test_members_are_asked_only_while_they_could_change_the_text(read, strategy, waves):
    assert poll([(text, 0.5) for text in read], strategy=strategy)[1] == waves


def test_a_cascade_calls_the_others_only_in_doubt():
    rule = {"order": [2, 0, 1], "alone_above": 0.8}
    others = [("A", 0.6), ("A", 0.7)]
    assert poll([*others, ("B", 0.81)], **rule) == (("B", 0.81), [[2]])
    assert poll([*others, ("B", 0.79)], **rule) == (("A", 0.7), [[2], [0], [1]])
    assert poll([*others, ("", 1.0)], **rule)[0].text == "A"
    modest = [AS_GIVEN, AS_GIVEN, (1, 2)]
    assert poll([*others, ("B", 0.5)], **rule, calibration=modest)[0].text == "B"


def test_calibration_lets_a_modest_member_beat_a_boastful_one():
    cast, scalings = [("A", 0.99), ("B", 0.8)], [(1, -5), AS_GIVEN]
    assert poll(cast, strategy="mv-hc", calibration=scalings)[0].text == "A"
    assert poll(cast, strategy="calibrated", calibration=scalings)[0] == ("B", 0.8)
    assert calibrate(1.0, 1e6, 0) == 1 and calibrate(0.0, 1e6, 0) == 0


def test_one_sure_member_outweighs_two_doubtful_ones():
    assert weighted_vote(["A", "A", "B"], [0.2, 0.3, 0.9]) == "B"
    assert weighted_vote(["", "A", "B"], [1, 0, 0]) == "A"


def test_alignment_survives_dropped_and_added_characters():
    cast = [("XABC12", 0.9), ("BC123", 0.8), ("ABD123", 0.7)]
    assert full_vote(cast, "aligned") == "ABC123" != full_vote(cast, "mvcp-hc")
    assert poll(cast, strategy="aligned")[0] == ("ABC123", 0.7)


def test_folded_votes_agree_and_keep_a_voters_spelling():
    cast = [("X1", 0.9), ("O1", 0.5), ("0I", 0.6)]
    assert poll(cast)[0].text == "X1"
    assert poll(cast, folded=True)[0] == ("0I", 0.6)

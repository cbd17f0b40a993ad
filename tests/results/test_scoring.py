import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lprbench.results.scoring import mean_rates, rate_interval, score_texts


def levenshtein(a, b):
    row = list(range(len(b) + 1))
    for i, x in enumerate(a, 1):
        above, row = row, [i]
        for j, y in enumerate(b, 1):
            row.append(min(above[j] + 1, row[-1] + 1, above[j - 1] + (x != y)))
    return row[-1]


TEXTS = st.text("AO0가", max_size=4)


@given(st.lists(st.tuples(TEXTS.filter(bool), TEXTS), min_size=1, max_size=8))
def test_figures_follow_their_definitions(pairs):
    truths, texts = zip(*pairs, strict=True)
    scores = score_texts(truths, texts)
    edits = sum(levenshtein(*pair) for pair in pairs)
    agreeing = sum(x == y for a, b in pairs for x, y in zip(a, b, strict=False))
    assert scores.n == len(pairs)
    assert scores.recognition_rate == pytest.approx(np.mean([a == b for a, b in pairs]))
    assert scores.recognition_rate_folded == pytest.approx(
        np.mean([a.replace("O", "0") == b.replace("O", "0") for a, b in pairs])
    )
    assert scores.edit_distance == pytest.approx(edits / len(pairs))
    assert scores.cer == pytest.approx(edits / sum(map(len, truths)))
    assert scores.character_accuracy == pytest.approx(
        agreeing / sum(max(len(a), len(b)) for a, b in pairs)
    )


def test_the_interval_matches_the_normal_approximation_for_independent_plates():
    right = np.arange(1000) < 800
    assert rate_interval(right, range(1000)) == pytest.approx((0.775, 0.825), abs=0.003)


def test_more_frames_of_the_same_cars_do_not_narrow_the_interval():
    right = np.arange(20) < 15
    frames = rate_interval(right.repeat(30), np.arange(20).repeat(30))
    assert frames == rate_interval(right, range(20))


def test_a_perfect_score_on_few_plates_is_not_certain():
    assert rate_interval(np.ones(10, bool), range(10)) == pytest.approx((0.6915, 1), abs=1e-4)


def test_means_over_datasets_ignore_their_sizes():
    large = score_texts(["A"] * 99, ["A"] * 99).model_copy(update={"role": "intra"})
    means = mean_rates({"large": large, "small": score_texts(["A"], ["B"])})
    assert (means.all, means.intra, means.cross) == (0.5, 1, None)


def test_one_track_has_no_interval():
    assert rate_interval(np.array([True, False, True]), [0, 0, 0]) is None

import numpy as np
import pytest

from lprbench.export.parity import check_parity
from lprbench.export.probe import Probe
from lprbench.models.contract import Contract

PROBE = Probe("plates", [np.zeros((8, 8, 3), np.uint8)] * 4, real=True)
SURE = [[0.0, 0.0, 0.9, 0.1], [0.0, 0.9, 0.1, 0.0], [0.0, 0.0, 0.9, 0.1]]


def parity(expected, found, kind="ctc", alphabet="ABC", precision="fp16", trained=True):
    contract = Contract(
        input={"height": 100, "width": 100}, decoder={"kind": kind, "alphabet": alphabet}
    )
    reference, artefact = (4 * [np.array([rows], float)] for rows in (expected, found))
    return check_parity(reference, artefact, contract, PROBE, precision, trained)


def test_rounding_passes_at_fp16_but_not_at_fp32():
    rounded = np.array(SURE) + 0.01
    assert parity(SURE, rounded).passed
    assert not parity(SURE, rounded, precision="fp32").passed


@pytest.mark.parametrize("found", [np.full((3, 4), np.nan), np.full((3, 4), np.inf), SURE[:2]])
def test_nan_infinity_and_another_shape_fail(found):
    outcome = parity(SURE, found)
    assert not outcome.passed and outcome.max_difference is None


def test_close_numbers_that_read_otherwise_fail_trained_weights_only():
    tied, tipped = [[0, 0.51, 0.49, 0]], [[0, 0.49, 0.51, 0]]
    assert not parity(tied, tipped).passed
    assert parity(tied, tipped, trained=False).passed


def test_tokens_count_up_to_the_end_and_no_further():
    assert parity(SURE, [*SURE[:2], [0, 0, 0, 1]], "tokens", "AB").passed
    assert not parity(SURE, [SURE[0], [0, 0, 0, 1], SURE[2]], "tokens", "AB").passed


def test_a_moved_box_fails():
    box = [[50], [50], [40], [10], [0.9]]
    assert parity(box, box, "plate-boxes").passed
    assert not parity(box, [[50], [53], [40], [10], [0.9]], "plate-boxes").passed


def test_untrained_scores_that_lie_close_together_get_a_closer_limit():
    flat = np.array([[0.24, 0.25, 0.25, 0.26]])
    assert parity(flat, flat + 1e-4, trained=False).passed
    assert not parity(flat, flat[:, ::-1], trained=False).passed


def test_boxes_given_as_fractions_are_held_to_the_same_limit():
    decoder = {"kind": "plate-boxes", "box_scale": (100, 100)}
    contract = Contract(input={"height": 100, "width": 100}, decoder=decoder)
    box = np.array([[[0.5], [0.5], [0.4], [0.1], [0.9]]])
    moved = box + np.array([[[0.01], [0], [0], [0], [0]]])
    outcome = check_parity(4 * [box], 4 * [moved], contract, PROBE, "fp32", True)
    assert outcome.max_difference == pytest.approx(0.01)


@pytest.mark.parametrize(
    ("precision", "errors", "passed"),
    [
        ("fp16", [0, 0, 0, 0.08], True),
        ("fp16", [0, 0, 0.08, 0.08], False),
        ("fp16", [0, 0, 0, np.nan], False),
        ("fp32", [0, 0, 0, 0.08], False),
    ],
)
def test_fp32_alone_may_not_sway_a_rare_plate(precision, errors, passed):
    contract = Contract(input={"height": 8, "width": 8}, decoder={"kind": "ctc", "alphabet": "ABC"})
    sure = np.array([SURE])
    outcome = check_parity(4 * [sure], [sure + e for e in errors], contract, PROBE, precision, True)
    assert outcome.passed == passed

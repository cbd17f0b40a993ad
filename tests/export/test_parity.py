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
    reference, artefact = (
        lambda _, rows=rows: np.array([rows], float) for rows in (expected, found)
    )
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

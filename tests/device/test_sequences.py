import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lprbench.device.pipeline.decoders import make_decoder
from lprbench.device.pipeline.text import fold, normalise
from lprbench.models.contract import DecoderSpec


def decode(rows, **spec):
    return make_decoder(DecoderSpec(alphabet="AB1", **spec).model_dump())(rows, None)


def peaked(indices, classes, peak=0.9):
    rows = np.full((len(indices), classes), (1 - peak) / (classes - 1), np.float32)
    rows[np.arange(len(indices)), indices] = peak
    return rows[None]


@given(st.lists(st.integers(0, 3), min_size=1, max_size=12))
def test_ctc_merges_repeats_and_then_drops_blanks(indices):
    text = "".join("_AB1"[index] for index, _ in itertools.groupby(indices)).replace("_", "")
    reading = decode(peaked(indices, 4), kind="ctc")
    assert reading.text == text
    assert reading.confidence == pytest.approx(0.9 ** len(indices) if text else 0, rel=1e-5)


def test_positions_keep_repeats_and_read_a_flat_output():
    flat = peaked([0, 0, 2, 3], 4).reshape(1, -1)
    assert decode(flat, kind="positions", blank="last").text == "AA1"


def test_tokens_stop_at_the_end_and_leave_it_out_of_the_confidence():
    reading = decode(peaked([2, 2, 4, 1, 3], 5), kind="tokens")
    assert reading == ("AA1", pytest.approx(0.9**3))


def test_logits_read_as_their_probabilities():
    logits = np.log(peaked([1, 0, 2], 4)) + 7
    assert decode(logits, kind="ctc", output="logits") == ("AB", pytest.approx(0.9**3))


def test_an_alphabet_of_the_wrong_size_is_an_error():
    with pytest.raises(ValueError, match="alphabet"):
        decode(peaked([1, 2, 3, 0], 5), kind="ctc")


def test_texts_are_compared_composed_upper_case_and_without_separators():
    assert normalise("ab-1.2 \u1100\u1161\u00a0o") == "AB12가O"
    assert fold("OI01L") == "0101L"

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lprbench.device.pipeline.boxes import MAX_CANDIDATES, iou_matrix, reading_order, suppress
from lprbench.device.pipeline.decoders import make_decoder
from lprbench.device.pipeline.preprocess import Placement, Preprocessor
from lprbench.models.contract import DecoderSpec, InputSpec

UNMOVED = Placement(1, 1, 0, 0, 1000, 1000)
seeds = st.integers(0, 2**32 - 1)


def decoder(kind, **settings):
    return make_decoder(DecoderSpec(kind=kind, **settings).model_dump(mode="json"))


def output_of(*candidates):
    return np.array(candidates, np.float32).T[None]


def random_boxes(rng, count):
    corners = rng.uniform(0, 50, (count, 2))
    return np.hstack([corners, corners + rng.uniform(1, 30, (count, 2))])


def test_iou_of_known_boxes():
    others = [[0, 0, 10, 10], [5, 0, 15, 10], [20, 20, 30, 30], [3, 3, 3, 3]]
    assert iou_matrix([[0, 0, 10, 10, 0.9]], others)[0] == pytest.approx([1, 1 / 3, 0, 0])
    assert iou_matrix([[3, 3, 3, 3]], [[3, 3, 3, 3]]) == 0
    assert iou_matrix([], others).shape == (0, 4)


@given(seeds, st.integers(0, 40), st.floats(0.1, 0.9))
def test_suppression_agrees_with_torchvision(seed, count, threshold):
    import torch
    from torchvision.ops import nms

    rng = np.random.default_rng(seed)
    boxes, scores = random_boxes(rng, count), rng.random(count)
    expected = nms(torch.tensor(boxes), torch.tensor(scores), threshold).tolist()
    assert suppress(boxes, scores, threshold) == expected


def test_a_flood_of_boxes_is_cut_to_the_best():
    left = np.arange(3000.0)
    boxes = np.column_stack([left, left * 0, left + 1, left * 0 + 1])
    assert suppress(boxes, left, 0.5) == list(range(2999, 2999 - MAX_CANDIDATES, -1))


@pytest.mark.parametrize("resize", ["letterbox", "stretch", "pad"])
def test_plate_boxes_come_back_in_image_pixels(resize):
    image = np.zeros((200, 400, 3), np.uint8)
    image[60:100, 120:280] = 255
    spec = InputSpec(height=100, width=300, resize=resize, pad_value=0)
    batch, placement = Preprocessor(spec.model_dump(mode="json"))(image)
    rows, columns = np.nonzero(batch[0, 0] > 0.5)
    seen = [columns.mean() + 0.5, rows.mean() + 0.5, np.ptp(columns) + 1, np.ptp(rows) + 1]
    found = decoder("plate-boxes")(output_of([*seen, 0.6], [*seen, 0.9], [9] * 4 + [0]), placement)
    assert found == pytest.approx(np.array([[120, 60, 280, 100, 0.9]]))


def test_boxes_are_clipped_and_those_in_the_padding_dropped():
    placement = Placement(1, 1, 0, 50, 100, 40)
    found = decoder("plate-boxes")(output_of([50, 9, 8, 8, 0.9], [98, 70, 20, 8, 0.5]), placement)
    assert found.tolist() == [[88, 16, 100, 24, 0.5]]


def test_nothing_found():
    quiet = output_of([5, 5, 2, 2, 0.1], [np.nan, 5, 2, 2, 0.9])
    assert decoder("plate-boxes")(quiet, UNMOVED).shape == (0, 5)
    assert decoder("character-boxes", alphabet="A")(quiet, UNMOVED) == ("", 0)


def test_characters_are_suppressed_across_classes_and_scores_multiplied():
    output = output_of(
        [40, 20, 10, 20, 0.1, 0.5], [20, 20, 10, 20, 0.8, 0], [21, 20, 9, 20, 0, 0.7]
    )
    reading = decoder("character-boxes", alphabet="ab")(output, UNMOVED)
    assert reading == ("AB", pytest.approx(0.4))


def test_logits_become_scores():
    output = output_of([20, 20, 10, 10, 0], [60, 20, 10, 10, -1000])
    assert decoder("plate-boxes", output="logits")(output, UNMOVED)[:, 4].tolist() == [0.5]


def test_an_alphabet_of_the_wrong_length_is_an_error():
    with pytest.raises(ValueError, match="alphabet"):
        decoder("character-boxes", alphabet="ABC")(output_of([5, 5, 2, 2, 0.9]), UNMOVED)


@given(seeds, st.sampled_from([(7,), (2,), (3, 4), (2, 5), (4, 4)]), st.floats(-30, 30))
def test_tilted_plates_of_one_or_two_rows_are_read_in_order(seed, rows, degrees):
    rng = np.random.default_rng(seed)
    centres = [((i - n / 2) * 14, row * 24) for row, n in enumerate(rows) for i in range(n)]
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    turned = np.array(centres) @ [[cos, sin], [-sin, cos]] + rng.uniform(-1, 1, (len(centres), 2))
    half = np.array([6, 10]) @ np.abs([[cos, sin], [sin, cos]])
    shuffled = rng.permutation(len(centres))
    boxes = np.hstack([turned - half, turned + half])[shuffled]
    assert shuffled[reading_order(boxes)].tolist() == list(range(len(centres)))


def test_a_stacked_pair_on_one_row_is_read_downwards():
    digits = [[14 * i, 0, 14 * i + 12, 20] for i in range(1, 8)]
    boxes = np.array([[1, 0, 11, 9], [0, 11, 10, 20], *digits], float)
    assert reading_order(boxes) == list(range(9))

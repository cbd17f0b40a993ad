import numpy as np
import pytest

from lprbench.results.detection import score_boxes

PLATE = [0, 0, 100, 20]


def score(truths, detections):
    return score_boxes(list(map(np.array, truths)), list(map(np.array, detections)))


def test_a_label_takes_only_one_detection():
    rates = score([[PLATE]], [[[*PLATE, 0.8], [*PLATE, 0.9]]]).iou_50
    assert (rates.precision, rates.recall, rates.ap) == (0.5, 1, 1)
    assert rates.f1 == pytest.approx(2 / 3)


def test_a_loose_box_counts_at_one_half_but_not_at_seven_tenths():
    scores = score([[PLATE]], [[[0, 0, 100, 32, 0.9]]])
    assert (scores.iou_50.recall, scores.iou_70.recall) == (1, 0)


def test_average_precision_ranks_detections_across_images():
    scores = score(
        [[PLATE], [], [PLATE], [PLATE]], [[[*PLATE, 0.9]], [[*PLATE, 0.8]], [[*PLATE, 0.7]], []]
    )
    assert (scores.n, scores.images) == (3, 4)
    assert scores.iou_50.ap == pytest.approx((1 + 2 / 3) / 3)


def test_precision_without_detections_is_unknown_and_not_zero():
    rates = score([[PLATE]], [[]]).iou_50
    assert (rates.precision, rates.recall, rates.f1, rates.ap) == (None, 0, 0, 0)

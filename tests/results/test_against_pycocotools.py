import numpy as np
import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from lprbench.results.detection import score_boxes


def scenes(seed):
    """Crowded labels, and detections that are near, doubled, missing or false."""
    rng = np.random.default_rng(seed)
    for _ in range(120):
        corners = rng.uniform(0, 80, (rng.integers(0, 4), 2))
        labels = np.hstack([corners, corners + rng.uniform([40, 10], [90, 30], corners.shape)])
        near = np.repeat(labels, rng.integers(0, 3, len(labels)), axis=0)
        boxes = np.vstack([near + rng.uniform(-4, 4, near.shape), [[0, 0, 50, 20]]])
        yield labels, np.column_stack([boxes, rng.random(len(boxes))])


def evaluated(labels, detections, iou, recall_levels=None):
    def annotations(images):
        rows = [(image, box) for image, boxes in enumerate(images) for box in boxes]
        return [
            {"id": at, "image_id": image, "category_id": 1, "iscrowd": 0, "area": 1}
            | {"bbox": [*box[:2], *(box[2:4] - box[:2])], "score": box[-1]}
            for at, (image, box) in enumerate(rows, 1)
        ]

    truth = COCO()
    truth.dataset = {
        "info": {},
        "images": [{"id": at} for at in range(len(labels))],
        "categories": [{"id": 1}],
        "annotations": annotations(labels),
    }
    truth.createIndex()
    coco = COCOeval(truth, truth.loadRes(annotations(detections)), "bbox")
    coco.params.iouThrs, coco.params.areaRng = np.array([iou]), coco.params.areaRng[:1]
    if recall_levels is not None:
        coco.params.recThrs = recall_levels
    coco.evaluate()
    coco.accumulate()
    hits = np.concatenate([each["dtMatches"][0] for each in coco.evalImgs if each]) > 0
    return hits.mean(), coco.eval["recall"][0, 0, 0, -1], coco.eval["precision"][..., -1].mean()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("iou", [0.5, 0.7])
def test_detection_figures_agree_with_pycocotools(seed, iou):
    labels, detections = zip(*scenes(seed), strict=True)
    scores = score_boxes(labels, detections)
    ours = scores.iou_50 if iou == 0.5 else scores.iou_70
    precision, recall, ap_at_101_levels = evaluated(labels, detections, iou)
    assert 0.1 < recall < 0.9
    f1 = 2 * precision * recall / (precision + recall)
    assert (ours.precision, ours.recall, ours.f1) == pytest.approx((precision, recall, f1))
    # Ours is the whole area under the curve, which COCO samples.
    every_level = (np.arange(scores.n) + 0.5) / scores.n
    assert ours.ap == pytest.approx(evaluated(labels, detections, iou, every_level)[2])
    assert ours.ap == pytest.approx(ap_at_101_levels, abs=0.01)

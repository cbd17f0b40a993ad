"""Does INT8 keep a trained model's accuracy on the calibration plates?"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lprbench.device.pipeline.stage import Stage
from lprbench.export.formats import Infer
from lprbench.export.probe import Probe
from lprbench.models.contract import Contract
from lprbench.results.detection import score_boxes

# Half of the point that INT8 may lose, since a few hundred plates measure it roughly.
_MAX_LOSS = 0.005
# Readings that INT8 tips both ways cancel only by luck. The loss must keep this many standard
# errors below the whole point, which is one-sided 90% confidence.
_MAX_PLAUSIBLE_LOSS, _STANDARD_ERRORS = 0.01, 1.28
# One wrong reading turned into another costs nothing here, but shows how far the model has moved.
_MAX_CHANGED_SHARE = 0.05


class AccuracyGuard:
    def __init__(self, source: Infer, contract: Contract, plates: Probe) -> None:
        self._contract, self._plates = contract, plates
        self._before = self._answers(source)

    def passes(self, artefact: Infer) -> bool:
        before, after, labels = self._before, self._answers(artefact), self._plates.labels
        if self._contract.task == "ocr":
            old, new = ([text for text, _ in each] for each in (before, after))
            return reads_as_well(old, new, [plate.text for (plate,) in labels])
        boxes = [np.array([plate.box for plate in plates]) for plates in labels]
        was, now = score_boxes(boxes, before), score_boxes(boxes, after)
        return max(was.iou_50.f1 - now.iou_50.f1, was.iou_70.f1 - now.iou_70.f1) <= _MAX_LOSS

    def _answers(self, infer: Infer) -> list[Any]:
        return list(map(Stage(self._contract.model_dump(mode="json"), infer), self._plates.images))


def reads_as_well(
    source: Sequence[str], artefact: Sequence[str], truths: Sequence[str | None]
) -> bool:
    before, after = np.array(source), np.array(artefact)
    losses = (before == truths).astype(float) - (after == truths)
    plausible = losses.mean() + _STANDARD_ERRORS * losses.std() / len(losses) ** 0.5
    return bool(
        losses.mean() <= _MAX_LOSS
        and plausible <= _MAX_PLAUSIBLE_LOSS
        and np.mean(before != after) <= _MAX_CHANGED_SHARE
    )

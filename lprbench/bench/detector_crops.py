"""Crops cut by one detector, on the host, so that every reader on every board gets the same."""

import threading
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lprbench.bench.plan import Plan
from lprbench.data.records import Plate
from lprbench.deploy.parts import part_of
from lprbench.device.measure.system import usable_cores
from lprbench.device.parts import open_part
from lprbench.device.pipeline.boxes import iou_matrix
from lprbench.device.pipeline.stage import Stage
from lprbench.errors import InputError
from lprbench.export.errors import ExportError
from lprbench.export.exporter import Exporter

_MIN_IOU = 0.5


class Cropper:
    def __init__(self, label: str, detect: Stage) -> None:
        self.label, self._detect = label, detect
        self._one_at_a_time = threading.Lock()

    def __call__(self, image: np.ndarray, plates: Sequence[Plate]) -> list[Plate | None]:
        """Each plate with the detector's box, or None if it was missed. One box serves one."""
        with self._one_at_a_time:
            boxes = self._detect(image)[:, :4]
        overlaps = iou_matrix(boxes, np.array([plate.box for plate in plates]))
        found: list[Plate | None] = [None] * len(plates)
        # Surest first, as detections are scored.
        for box, overlap in zip(boxes.tolist(), overlaps, strict=True):
            free = overlap * [each is None for each in found]
            if free.max() >= _MIN_IOU:
                found[free.argmax()] = replace(plates[free.argmax()], box=tuple(box))
        return found


def open_cropper(plan: Plan) -> Cropper | None:
    if not plan.detector:
        return None
    model = plan.models[plan.detector]
    exporter = Exporter(model, plan.export_folder)
    form = exporter.source.own_form or ("onnx", "fp32")
    try:
        if reason := exporter.unsupported_reason(*form):
            raise ExportError(reason)
        artefact = exporter.export(*form, plan.plates_for(model))
    except ExportError as error:
        raise InputError(f"--detector {plan.detector} cannot cut the crops: {error}") from None
    part = part_of(artefact.manifest, plan.detector, model.provenance).model_dump(mode="json")
    return Cropper(plan.detector, open_part(part, str(artefact.path.parent), usable_cores()))

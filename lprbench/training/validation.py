"""Scores a network as `lprbench run` would: in FP32, through the device's own pipeline."""

from collections.abc import Iterator
from statistics import fmean
from typing import Any

import numpy as np
import torch
from torch import nn

from lprbench.device.pipeline.decoders import make_decoder
from lprbench.device.pipeline.preprocess import Preprocessor
from lprbench.models.contract import Contract
from lprbench.results.detection import score_boxes
from lprbench.results.scoring import score_texts
from lprbench.training.examples import Example
from lprbench.training.history import Validation
from lprbench.training.sources import Item

SCORE_NAMES = {"ocr": "recognition rate", "detection": "F1 (IoU 0.5 and 0.7)"}

# Bounds the memory of a validation batch: 170 small crops, or one 640 x 640 scene.
_PIXELS_A_BATCH = 1 << 19


class Validator:
    def __init__(self, sets: dict[str, list[Item]], contract: Contract) -> None:
        self._sets = sets
        self._score = self._score_reader if contract.task == "ocr" else self._score_detector
        self._preprocess = Preprocessor(contract.input.model_dump(mode="json"))
        self._decode = make_decoder(contract.decoder.model_dump(mode="json"))
        self._batch_size = max(1, _PIXELS_A_BATCH // (contract.input.height * contract.input.width))

    def __call__(self, network: nn.Module, step: int, loss: float) -> Validation:
        network.eval()
        scores, tie_breaks, figures = zip(
            *(self._score(network, items) for items in self._sets.values()), strict=True
        )
        return Validation(
            step=step,
            loss=loss,
            score=fmean(scores),
            tie_break=fmean(tie_breaks),
            sets=dict(zip(self._sets, figures, strict=True)),
        )

    def _score_reader(self, network: nn.Module, items: list[Item]) -> tuple[float, float, dict]:
        texts = [reading.text for _, reading in self._outputs(network, items)]
        accuracy = score_texts([item.text for item in items], texts)
        kept = {"n", "recognition_rate", "recognition_rate_folded", "character_accuracy"}
        figures = accuracy.model_dump(include=kept)
        return accuracy.recognition_rate, accuracy.character_accuracy, figures

    def _score_detector(self, network: nn.Module, items: list[Item]) -> tuple[float, float, dict]:
        pairs = [(example.boxes, found) for example, found in self._outputs(network, items)]
        accuracy = score_boxes(*zip(*pairs, strict=True))
        loose, tight = accuracy.iou_50, accuracy.iou_70
        figures = {"n": accuracy.n, "f1_iou_50": loose.f1, "f1_iou_70": tight.f1}
        return (loose.f1 + tight.f1) / 2, (loose.ap + tight.ap) / 2, figures

    def _outputs(self, network: nn.Module, items: list[Item]) -> Iterator[tuple[Example, Any]]:
        device = next(network.parameters()).device
        for start in range(0, len(items), self._batch_size):
            chunk = items[start : start + self._batch_size]
            examples = [item.example().cropped() for item in chunk]
            inputs, placements = zip(*(self._preprocess(e.image) for e in examples), strict=True)
            with torch.no_grad():
                outputs = network(torch.from_numpy(np.concatenate(inputs)).to(device)).cpu().numpy()
            for example, output, placement in zip(examples, outputs, placements, strict=True):
                yield example, self._decode(output[None], placement)

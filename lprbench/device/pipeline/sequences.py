"""Decoders for outputs with one row of class probabilities a step."""

from typing import Any, Dict, NamedTuple, Tuple

import numpy as np

from .preprocess import Placement
from .text import normalise


class Reading(NamedTuple):
    text: str
    confidence: float


class SequenceDecoder:
    """Greedy decoding. The confidence is the product of the chosen probabilities."""

    def __init__(self, spec: Dict[str, Any]) -> None:
        alphabet = list(spec["alphabet"])
        if spec["kind"] == "tokens":
            self._classes = [""] * spec["special_tokens"] + alphabet
        else:
            self._classes = ["", *alphabet] if spec["blank"] == "first" else [*alphabet, ""]
        self._merges_repeats = spec["kind"] == "ctc"
        self._end_token = spec["end_token"] if spec["kind"] == "tokens" else None
        self._takes_logits = spec["output"] == "logits"

    def __call__(self, output: np.ndarray, placement: Placement) -> Reading:
        indices, probabilities = self._best_classes(output)
        chosen = indices.tolist()
        if self._end_token in chosen:
            length = chosen.index(self._end_token)
            chosen, probabilities = chosen[:length], probabilities[:length]
        if self._merges_repeats:
            chosen = [index for index, before in zip(chosen, [-1, *chosen]) if index != before]
        text = normalise("".join([self._classes[index] for index in chosen]))
        return Reading(text, float(probabilities.prod(dtype=np.float64)) if text else 0.0)

    def steps(self, output: np.ndarray) -> np.ndarray:
        """The output as (steps, classes) probabilities."""
        count = len(self._classes)
        flat = output.ndim == 2 and output.shape[0] == 1 and output.size % count == 0
        if output.shape[-1] != count and not flat:
            raise ValueError(
                "the output has shape {}, but the alphabet and its special classes make {} "
                "classes: check the model's alphabet".format(output.shape, count)
            )
        rows = output.reshape(-1, count)
        if self._takes_logits:
            rows = np.exp(rows - rows.max(axis=1, keepdims=True))
            rows /= rows.sum(axis=1, keepdims=True)
        return rows

    def _best_classes(self, output: np.ndarray) -> Tuple[np.ndarray, np.ndarray]:
        rows = self.steps(output)
        indices = rows.argmax(axis=1)
        return indices, rows[np.arange(len(rows)), indices]

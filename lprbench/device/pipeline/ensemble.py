"""Several readers as one."""

from typing import Any, Dict

import numpy as np

from ..parts import open_part
from .sequences import Reading
from .vote import vote


class Ensemble:
    def __init__(self, recipe: Dict[str, Any], folder: str, threads: int) -> None:
        self.stages = [open_part(part, folder, threads) for part in recipe["members"]]
        self._strategy = recipe["fusion"]["strategy"]

    def __call__(self, crop: np.ndarray) -> Reading:
        texts, confidences = zip(*(stage(crop) for stage in self.stages))
        text = vote(texts, confidences, self._strategy)
        return Reading(text, max((c for t, c in zip(texts, confidences) if t == text), default=0.0))

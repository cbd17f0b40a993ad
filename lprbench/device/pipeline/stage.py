"""One model, from an image to its reading or its boxes."""

from typing import Any, Callable, Dict

import numpy as np

from .decoders import make_decoder
from .preprocess import Preprocessor


class Stage:
    def __init__(self, contract: Dict[str, Any], infer: Callable[[np.ndarray], np.ndarray]) -> None:
        self.preprocess = Preprocessor(contract["input"])
        self.infer = infer
        self.decode = make_decoder(contract["decoder"])

    def __call__(self, image: np.ndarray) -> Any:
        batch, placement = self.preprocess(image)
        output = self.infer(batch)
        # Decoders would turn NaN into an ordinary wrong reading, and so into a wrong accuracy.
        if np.isnan(output).any():
            raise ValueError("the network gave NaN")
        return self.decode(output, placement)

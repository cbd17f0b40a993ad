"""The table of decoders. Each is built from a contract's `decoder` part."""

from typing import Any, Callable, Dict

import numpy as np

from .boxes import CharacterBoxDecoder, PlateBoxDecoder
from .preprocess import Placement
from .sequences import SequenceDecoder

Decoder = Callable[[np.ndarray, Placement], Any]

_DECODERS: Dict[str, Callable[[Dict[str, Any]], Decoder]] = {
    "ctc": SequenceDecoder,
    "positions": SequenceDecoder,
    "tokens": SequenceDecoder,
    "character-boxes": CharacterBoxDecoder,
    "plate-boxes": PlateBoxDecoder,
}


def make_decoder(spec: Dict[str, Any]) -> Decoder:
    """Readers give a `Reading`; plate detectors give rows of x1, y1, x2, y2, score."""
    return _DECODERS[spec["kind"]](spec)

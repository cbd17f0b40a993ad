"""A blank plate, as a region hands it over for lettering."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

import numpy as np

from lprbench.data.records import Box
from lprbench.data.synth.grammar import Symbols
from lprbench.data.synth.paint import Colour


@dataclass(frozen=True, slots=True)
class Blank:
    image: np.ndarray
    ink: Colour
    pattern: str
    symbols: Symbols
    rows: tuple[Box, ...]
    """Where each piece of the pattern between row breaks goes, as fractions of the image."""
    widest: float = 1.15
    """How far characters may be widened to fill a row; 1 leaves them 0.56 of their height."""
    bare_one: bool = False
    """The digit 1 is a bare stroke, as in Britain, Brazil and China."""


@dataclass(frozen=True, slots=True)
class Design:
    blank: Callable[[Random, bool], Blank]
    """Its second argument asks for two rows."""
    alphabet: str

"""Plate texts from patterns such as "LL*DDD-L/DD"."""

import string
import zlib
from collections.abc import Mapping, Sequence
from random import Random

from lprbench.data.records import Split
from lprbench.device.pipeline.text import fold

Symbols = Mapping[str, Sequence[str]]
"""What each letter of a pattern may stand for. Anything else in a pattern stands for itself."""

ROW_BREAK = "/"
EMBLEM = "*"
_UNREAD = str.maketrans("", "", " -." + EMBLEM + ROW_BREAK)
_OWNERS: tuple[Split, ...] = ("train", "train", "train", "val", "test")


def latin_symbols(without: str = "") -> dict[str, Sequence[str]]:
    """L is a letter, D a digit and A either."""
    letters = "".join(letter for letter in string.ascii_uppercase if letter not in without)
    return {"L": letters, "D": string.digits, "A": letters + string.digits * 2}


def label_of(lettering: str) -> str:
    return lettering.translate(_UNREAD)


def split_of(text: str) -> Split:
    """Every text belongs to one split under all seeds, so no test plate is ever trained on."""
    return _OWNERS[zlib.crc32(fold(text).encode()) % len(_OWNERS)]


def fill_pattern(rng: Random, pattern: str, symbols: Symbols, split: Split) -> str:
    choices = [symbols.get(symbol, symbol) for symbol in pattern]
    while True:
        lettering = "".join([each[int(rng.random() * len(each))] for each in choices])
        if split_of(label_of(lettering)) == split:
            return lettering

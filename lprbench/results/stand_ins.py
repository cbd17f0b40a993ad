"""Texts and confidences that stand in for a plate's readings, and vote just as those do."""

from collections.abc import Iterator, Sequence
from itertools import chain, count

import numpy as np

from lprbench.device.pipeline.text import fold, normalise

# No O or I, which folding would change. The ideographs serve where many members disagree.
_LETTERS = "ABCDEFGHJKLMNPQRSTUVWXYZ"
_IDEOGRAPHS = 0x4E00
_LOOKALIKES = ("O0", "I1")
_DIGITS = (4, 7, 10)
# Powers of ten are exact up to here, which makes a rounded value print short.
_MAX_DECIMALS = 22


def stand_in_texts(texts: Sequence[str]) -> list[str]:
    """For one plate's truth and then its readings. Only their lengths, and where they agree, stay.

    At each position the first character met becomes A, the next that differs B, and so on. Where
    both O and 0 or both I and 1 are met, they become such a pair, so that folding works too.
    """
    distinct = {text: normalise(text) for text in dict.fromkeys(texts)}
    if len(distinct) == 1:
        return ["A" * len(distinct[texts[0]])] * len(texts)
    keys = [
        _key([text[position] for text in distinct.values() if position < len(text)])
        for position in range(max(map(len, distinct.values())))
    ]
    stand_ins = {
        text: "".join(key[character] for key, character in zip(keys, normal, strict=False))
        for text, normal in distinct.items()
    }
    return [stand_ins[text] for text in texts]


def _key(characters: list[str]) -> dict[str, str]:
    alike: dict[str, list[str]] = {}
    for character in dict.fromkeys(characters):
        alike.setdefault(fold(character), []).append(character)
    letters, pairs = _letters(), iter(_LOOKALIKES)
    key: dict[str, str] = {}
    for members in alike.values():
        key.update(zip(members, next(pairs if len(members) > 1 else letters), strict=True))
    return key


def _letters() -> Iterator[str]:
    return chain(_LETTERS, map(chr, count(_IDEOGRAPHS)))


def shorten_confidences(confidences: np.ndarray) -> np.ndarray:
    """With a row a member: each plate's, to the fewest digits that keep their order and ties."""
    # Digits count from the nearer of 0 and 1, since 0.99999 and 0.9999999 are far apart in odds.
    distance = np.minimum(abs(confidences), abs(1 - confidences))
    zeros = -np.ceil(np.log10(np.where(distance > 0, np.minimum(distance, 1), 1)))
    order = confidences.argsort(axis=0)

    def steps(values: np.ndarray) -> np.ndarray:
        return np.sign(np.diff(np.take_along_axis(values, order, axis=0), axis=0))

    shortest, original = confidences, steps(confidences)
    for digits in reversed(_DIGITS):
        decimals = zeros + digits
        scale = 10.0 ** np.minimum(decimals, _MAX_DECIMALS)
        rounded = np.where(
            decimals > _MAX_DECIMALS, confidences, np.rint(confidences * scale) / scale
        )
        shortest = np.where((steps(rounded) == original).all(axis=0), rounded, shortest)
    return shortest

"""Votes by position among one plate's readings in successive frames. An empty text abstains."""

from collections import defaultdict, deque
from difflib import SequenceMatcher
from operator import itemgetter
from typing import Deque, Dict, List

from .sequences import Reading
from .text import fold
from .vote import vote

NOTHING = Reading("", 0.0)

_MIN_LIKENESS = 0.6


class WindowVote:
    """Paper K's vote: the commonest character at each position, over the latest frames."""

    def __init__(self, frames: int) -> None:
        self._readings: Deque[Reading] = deque(maxlen=frames)

    def add(self, reading: Reading) -> None:
        self._readings.append(reading)

    def result(self) -> Reading:
        voters = [reading for reading in self._readings if reading.text]
        if not voters:
            return NOTHING
        texts, confidences = zip(*voters)
        text = texts[0] if len(set(texts)) == 1 else vote(texts, confidences, "mvcp-hc")
        agreeing = (each.confidence for each in voters if each.text == text)
        return Reading(text, max(agreeing, default=min(confidences)))


class TrackVote:
    """A vote over any number of frames, in constant memory.

    A track begins or ends far away or half out of view, and those frames can be the many. So each
    reading weighs its confidence, and only readings of the weightiest length choose characters.
    """

    def __init__(self) -> None:
        self._voters = 0
        self._weights_by_length: Dict[int, List[Dict[str, float]]] = {}

    def add(self, reading: Reading) -> None:
        if reading.text:
            self._voters += 1
            for weights, character in zip(self._positions(len(reading.text)), reading.text):
                weights[character] += reading.confidence

    def absorb(self, other: "TrackVote") -> None:
        self._voters += other._voters
        for length, positions in other._weights_by_length.items():
            for own, theirs in zip(self._positions(length), positions):
                for character, weight in theirs.items():
                    own[character] += weight

    def result(self) -> Reading:
        """The confidence is the voters' mean, with 0 for a dissenter at the weakest place."""
        if not self._voters:
            return NOTHING
        positions = max(self._weights_by_length.values(), key=lambda each: sum(each[0].values()))
        characters, weights = zip(*(max(each.items(), key=itemgetter(1)) for each in positions))
        return Reading("".join(characters), min(weights) / self._voters)

    def _positions(self, length: int) -> List[Dict[str, float]]:
        if length not in self._weights_by_length:
            self._weights_by_length[length] = [defaultdict(float) for _ in range(length)]
        return self._weights_by_length[length]


def likeness(first: str, second: str) -> float:
    """Up to 1 for texts that may be readings of one plate, and 0 for any others."""
    ratio = 1.0 if first == second else SequenceMatcher(None, fold(first), fold(second)).ratio()
    return ratio if first and ratio >= _MIN_LIKENESS else 0.0

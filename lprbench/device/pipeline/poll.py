"""Which members must read a plate, and what they then agree on."""

from typing import Any, Callable, Dict, List, Sequence, Tuple

from .further_votes import aligned_vote, calibrate, weight_of, weighted_vote
from .sequences import Reading
from .text import fold
from .vote import vote

# These give a text that no member need have read, so all other voters can unite against a leader.
BY_CHARACTER = ("mvcp-bm", "mvcp-hc", "aligned")
CALIBRATED = ("calibrated", "weighted")

Ask = Callable[[Sequence[int]], Sequence[Reading]]
"""Has the members with these numbers read the plate."""


class Poll:
    """Carries out a recipe's `fusion` rule."""

    def __init__(self, rule: Dict[str, Any], members: int) -> None:
        self._strategy = rule["strategy"]
        self._order = list(rule["order"] or range(members))
        self._calibration = rule["calibration"]
        self._alone_above = rule["alone_above"]
        self._folded = rule["folded"]

    def __call__(self, ask: Ask) -> Reading:
        """No member is asked once those that remain cannot change the text."""
        readings: Dict[int, Reading] = {}
        if self._alone_above is not None or len(self._order) == 1:
            first = self._order[0]
            reading = readings[first] = ask([first])[0]
            if len(self._order) == 1 or self._is_sure(first, reading):
                return reading
        while True:
            wave = self._order[len(readings) : len(readings) + self._needed(readings)]
            if not wave:
                return self._outcome(readings)
            readings.update(zip(wave, ask(wave)))

    def _is_sure(self, member: int, reading: Reading) -> bool:
        chance = calibrate(reading.confidence, *self._calibration[member])
        return bool(reading.text) and chance >= self._alone_above

    def _needed(self, readings: Dict[int, Reading]) -> int:
        """The fewest further votes that could settle it. Each adds at most 1 to a lead."""
        remaining = len(self._order) - len(readings)
        if self._strategy == "hc" or not remaining:
            return remaining
        totals: Dict[str, float] = {}
        for text, confidence in zip(*self._ballots(readings)):
            if text:
                weight = weight_of(confidence) if self._strategy == "weighted" else 1
                totals[text] = totals.get(text, 0) + weight
        leader, *rivals = sorted([*totals.values(), 0, 0], reverse=True)
        lead = leader - (sum(rivals) if self._strategy in BY_CHARACTER else rivals[0])
        return max(0, int((remaining - lead) // 2) + 1)

    def _ballots(self, readings: Dict[int, Reading]) -> Tuple[List[str], List[float]]:
        texts, confidences = [], []
        for member in sorted(readings):
            text, confidence = readings[member]
            if self._strategy in CALIBRATED:
                confidence = calibrate(confidence, *self._calibration[member])
            texts.append(fold(text) if self._folded else text)
            confidences.append(confidence)
        return texts, confidences

    def _outcome(self, readings: Dict[int, Reading]) -> Reading:
        texts, confidences = self._ballots(readings)
        if self._strategy == "weighted":
            winner = weighted_vote(texts, confidences)
        elif self._strategy == "aligned":
            winner = aligned_vote(texts, confidences)
        else:
            strategy = "mv-hc" if self._strategy == "calibrated" else self._strategy
            winner = vote(texts, confidences, strategy)
        cast = [readings[member] for member in sorted(readings)]
        # A voter's own spelling stands for a folded text.
        agreeing = [reading for reading, text in zip(cast, texts) if text == winner]
        if agreeing:
            return max(agreeing, key=lambda reading: reading.confidence)
        return Reading(winner, min(reading.confidence for reading in cast if reading.text))

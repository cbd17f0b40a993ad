"""Labels that are likely wrong: independent models agree on another text, and are sure of it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from lprbench.results.schema import Entry

SURE = 0.9
MIN_SURE_MODELS = 2


@dataclass(frozen=True)
class Column:
    """One entry's readings of one dataset's plates."""

    entry: Entry
    texts: list[str]
    confidences: list[float]
    lacks_characters: bool
    """Whether some label has a character that the model cannot give."""

    def can_spell(self, truth: str) -> bool:
        """A result holds no alphabets, so a model has a character if it ever gave it."""
        return not self.lacks_characters or self._characters.issuperset(truth)

    @cached_property
    def _characters(self) -> frozenset[str]:
        return frozenset("".join(self.texts))


def independent(columns: Sequence[Column]) -> list[Column]:
    """The first of each model. Its seeds, its copies and ensembles would repeat its mistakes."""
    chosen = []
    seen: set[str | None] = set()
    for column in columns:
        marks = {column.entry.model, column.entry.weights_sha256} - {None}
        if column.entry.task == "ocr" and not marks & seen:
            chosen.append(column)
            seen |= marks
    return chosen


def suspected_labels(truths: Sequence[str], checkers: Sequence[Column]) -> dict[int, str]:
    """The likelier text for each suspected plate, by its index. `checkers` are independent."""
    suspected = {}
    for at, truth in enumerate(truths):
        sure = [c for c in checkers if c.confidences[at] >= SURE and c.texts[at]]
        if len(sure) < MIN_SURE_MODELS or any(c.texts[at] == truth for c in sure):
            continue
        # Models that cannot give the label's characters would all agree on the nearest they can.
        able = [column for column in checkers if column.can_spell(truth)]
        for text, votes in Counter(column.texts[at] for column in able).most_common(1):
            sure_votes = sum(c.texts[at] == text and c.can_spell(truth) for c in sure)
            if votes > len(able) / 2 and sure_votes >= MIN_SURE_MODELS:
                suspected[at] = text
    return suspected

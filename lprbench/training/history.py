"""What has happened in a run so far, and what follows from it: the best step, plateaus, the end."""

from typing import Protocol

from pydantic import BaseModel


class Validation(BaseModel):
    step: int
    loss: float
    """The mean training loss since the validation before."""
    score: float
    """The mean over validation sets: recognition rate, or a detector's F1 at IoU 0.5 and 0.7."""
    tie_break: float
    """Character accuracy or AP, which move long before the score leaves zero."""
    sets: dict[str, dict[str, float]] = {}


class History(BaseModel):
    step: int = 0
    validations: list[Validation] = []
    loss_sum: float = 0
    """Since the last validation."""
    seconds: float = 0
    cpu_seconds: float = 0

    @property
    def best(self) -> Validation:
        """Of equals, the latest."""
        return max(reversed(self.validations), key=lambda each: (each.score, each.tie_break))

    def stalls(self) -> list[int]:
        """For each validation, how many in a row had brought no gain by then."""
        counts, best = [0], (-1.0, -1.0)
        for each in self.validations:
            counts.append(0 if (each.score, each.tie_break) > best else counts[-1] + 1)
            best = max(best, (each.score, each.tie_break))
        return counts[1:]

    def plateaus(self, patience: int) -> int:
        return sum(count > 0 and count % patience == 0 for count in self.stalls())

    def has_stalled(self, patience: int | None) -> bool:
        return patience is not None and patience in self.stalls()


class Observer(Protocol):
    """Whoever shows the run to the user."""

    def note(self, message: str) -> None: ...

    def advance(self, activity: str, done: int, total: int) -> None: ...

    def validated(self, validation: Validation, steps: int) -> None: ...

"""How a recipe's members come to one reading. `device.pipeline.ensemble` carries it out."""

from typing import Self

from pydantic import PositiveInt, model_validator

from lprbench.config import Config
from lprbench.device.pipeline.further_votes import FURTHER_STRATEGIES
from lprbench.device.pipeline.poll import CALIBRATED
from lprbench.device.pipeline.vote import STRATEGIES
from lprbench.errors import choices_hint
from lprbench.models.contract import Fraction

Scaling = tuple[float, float]
"""The slope and the intercept that turn the log-odds of a confidence into calibrated ones."""


class FusionRule(Config):
    """Members are numbered from 0, best first."""

    strategy: str = "mv-hc"
    order: tuple[int, ...] | None = None
    """In which members run. Default: best first."""
    calibration: tuple[Scaling, ...] | None = None
    alone_above: Fraction | None = None
    """A cascade: the first to run answers alone from this calibrated confidence up."""
    folded: bool = False
    """O and 0, and I and 1, count as the same vote."""
    member_threads: PositiveInt = 1
    """The most that each of several members gets. With one each, they run side by side."""
    one_graph: tuple[tuple[PositiveInt, ...], ...] | None = None
    """Each member's output shape, where all are joined in one file."""

    @model_validator(mode="after")
    def _can_be_carried_out(self) -> Self:
        known = (*STRATEGIES, *FURTHER_STRATEGIES)
        if self.strategy not in known:
            hint = choices_hint(self.strategy, known)
            raise ValueError(f"unknown strategy '{self.strategy}'. {hint}")
        if not self.calibration and (self.strategy in CALIBRATED or self.alone_above is not None):
            raise ValueError(
                "a cascade, and the calibrated and weighted votes, need a calibration. "
                "'lprbench fuse --search --save' makes one"
            )
        return self

    def check_members(self, count: int) -> None:
        if self.order is not None and sorted(self.order) != list(range(count)):
            raise ValueError(f"the order must hold each number from 0 to {count - 1} once")
        for key in ("calibration", "one_graph"):
            if getattr(self, key) is not None and len(getattr(self, key)) != count:
                raise ValueError(f"the {key} must have one item for each of the {count} members")

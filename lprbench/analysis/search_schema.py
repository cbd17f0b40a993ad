"""What `lprbench fuse --search` is asked, and the file that it writes, format version 1."""

from typing import Annotated, Literal

from pydantic import Field, PositiveFloat, PositiveInt

from lprbench.analysis.fusion_schema import Ensemble, Fusion, Rates
from lprbench.analysis.pool import Detector, Member
from lprbench.config import Config
from lprbench.deploy.fusion_rule import FusionRule
from lprbench.results.record import Record
from lprbench.results.schema import PlatformRecord


class Question(Config):
    """The limits hold for a frame where a detector is chosen, and else for a plate."""

    min_fps: PositiveFloat | None = None
    min_accuracy: Annotated[float, Field(gt=0, le=1)] | None = None
    max_memory_bytes: PositiveInt | None = None
    max_joules: PositiveFloat | None = None
    max_size_bytes: PositiveInt | None = None
    plates_per_frame: PositiveFloat = 1
    with_detector: bool = True
    strategy: Literal["hc", "mv-bm", "mv-hc", "mvcp-bm", "mvcp-hc"] | None = None
    folded: bool = False
    runtime: str | None = None
    precision: str | None = None
    exported_only: bool = False
    """Leaves out PyTorch entries, which a recipe cannot hold."""

    @property
    def seeks_speed(self) -> bool:
        """With only accuracy held, the fastest is wanted. Otherwise the most accurate is."""
        return self.min_accuracy is not None and self.min_fps is None


class Plan(Rates):
    """An ensemble as it would be deployed."""

    strategy: str
    models: list[str]
    """Best first."""
    run_shares: dict[str, float]
    """In the order of running: on what share of the selection plates each member runs."""
    alone_above: float | None
    """For a cascade, the calibrated confidence from which the first to run answers alone."""
    predicted_ms: float
    predicted_fps: float


class Forecast(Record):
    """Predicted costs, and the rates on the selection plates and on the evidence's."""

    latency_ms: float
    fps: float
    memory_bytes: int | None
    joules: float | None
    size_bytes: int | None
    selection_rate: float
    recognition_rate: float


class Evidence(Record):
    """The readers' rate on test plates that took no part in the choice, unless `method` is None."""

    method: Literal["validation", "cross-validation"] | None
    recognition_rate: float
    interval: tuple[float, float] | None
    best_model: str
    best_model_rate: float
    gain: float
    gain_interval: tuple[float, float] | None
    """95%, from a paired test on whole groups. None where the groups are too few."""


class Answer(Record):
    platform: PlatformRecord | None
    unmet: list[str]
    """The question's keys that it misses. Then nothing fits, and this is the nearest."""
    plan: Plan
    members: list[Member]
    rule: FusionRule
    readers: Forecast
    """For one plate's crop."""
    detector: Detector | None
    frame: Forecast | None
    """With the detector, whose recall multiplies the rates."""
    evidence: Evidence
    chosen_on_tests_of: list[str]
    """The `test_fingerprint` of each dataset whose test plates took part in the choice."""

    @property
    def forecast(self) -> Forecast:
        """The one that the limits hold for."""
        return self.frame or self.readers


class VoteTrial(Record):
    strategy: str
    gain: float
    """Its mean gain over `mv-hc` on the selection plates, for the top 3, 4, ... models."""

    @property
    def kept(self) -> bool:
        return self.gain > 0


class Search(Fusion):
    """`ensembles` also holds the frontier under Paper F's definitions."""

    question: Question
    searched: list[str]
    """The models of which every subset was tried."""
    exhaustive: bool
    ceiling: Rates
    """Of the plates that any member reads right."""
    further_votes: list[VoteTrial]
    plans: list[Plan]
    """The frontier with early exit, cascades and further votes, fastest first."""
    answer: Answer

    @property
    def frontier(self) -> list[Ensemble]:
        return [ensemble for ensemble in self.ensembles if ensemble.ranking == "frontier"]


class FleetSearch(Record):
    format_version: Literal[1] = 1
    devices: list[Search]
    common: list[Answer]
    """One ensemble for all devices, as it would run on each."""
    notes: list[str]

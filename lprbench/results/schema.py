"""The result file, format version 1.

Rates are fractions, units are in the key, and what could not be measured is None, never 0.
"""

from typing import Literal, Self

from pydantic import PositiveFloat, model_validator

from lprbench.results.conditions import Conditions, Energy
from lprbench.results.pipeline import FrameLabels, PipelineAccuracy, Sightings
from lprbench.results.record import Record, Role, ScoredSplit

FORMAT_VERSION = 1
_MAX_CORE_WAIT_SHARE = 0.05


class PlatformRecord(Record):
    name: str
    label: str | None = None
    """Tells several boards of one platform apart."""
    connection: Literal["local", "ssh", "bundle"] = "local"
    board: str | None = None
    """The model in the device tree."""
    gpu: str | None = None
    cpu: str | None = None
    machine: str | None = None
    system: str | None = None
    cores: int | None = None
    physical_cores: int | None = None
    pointer_bits: int | None = None
    memory_bytes: int | None = None
    release: str | None = None
    """The vendor's system release, such as `L4T 32.7.1`."""
    power_mode: str | None = None
    governor: str | None = None
    clocks_pinned: bool | None = None

    @property
    def title(self) -> str:
        return self.label or self.name


class PlateColumns(Record):
    """The plates of one split. Each entry's readings follow the same order."""

    images: list[str]
    truths: list[str]
    groups: list[int]
    """Equal for the plates of one track or one identity, which are not independent."""
    missed: list[int] = []
    """The plates that the detector which cut the crops did not find. They count as wrong."""


class SkippedRecord(Record):
    name: str
    reason: str


class DatasetRecord(Record):
    name: str
    layout: str
    sha256: str
    """Of the labels and the pixels that were scored."""
    sha256_by_task: dict[str, str] = {}
    """The same for one task's test images, whatever else the run measured."""
    test_fingerprint: str | None = None
    """Of the test split's names and labels, before any limit."""
    plates: dict[ScoredSplit, PlateColumns] = {}
    scenes: dict[ScoredSplit, int] = {}
    """The number of images that detectors were scored on."""
    frames: FrameLabels | None = None
    cropped_by: str | None = None
    """The detector whose boxes the readers got, in place of the labelled ones."""
    skipped: list[SkippedRecord] = []
    notes: list[str] = []


class Readings(Record):
    texts: list[str]
    confidences: list[float]


class OcrAccuracy(Record):
    n: int
    recognition_rate: float
    recognition_rate_folded: float
    recognition_rate_interval: tuple[float, float] | None = None
    """95%, from resampling whole groups. None where the groups are too few or alike to vary."""
    character_accuracy: float
    cer: float
    edit_distance: float
    out_of_alphabet: int = 0
    """Plates with a character that the model cannot give. They count as wrong."""
    role: Role | None = None
    """None where the model's training sets are unknown."""


class SweepPoint(Record):
    """A reader's figures with every labelled box displaced by a known amount."""

    kind: Literal["jitter", "drift"]
    pixels: float
    n: int
    cer: float
    recognition_rate: float


class MatchRates(Record):
    precision: float | None
    recall: float
    f1: float
    ap: float


class DetectionAccuracy(Record):
    n: int
    images: int
    iou_50: MatchRates
    iou_70: MatchRates
    role: Role | None = None


class MeanRates(Record):
    """Unweighted means over datasets."""

    all: float
    intra: float | None = None
    cross: float | None = None


class Latency(Record):
    mean: PositiveFloat
    p50: float
    p90: float
    p99: float
    interval: tuple[float, float] | None = None
    """95%, of the mean, from the spread between processes. None with only one."""
    process_means: list[float] = []
    process_calls: list[int] = []
    """How many of `latency_samples_ms` each process gave, in order."""
    stages: dict[str, float] = {}
    """A pipeline's mean share for each of its stages."""
    pre: float | None = None
    infer: float | None = None
    post: float | None = None
    network: float | None = None
    """The runtime alone, called back to back. It is no share of the mean."""


class Soak(Record):
    """A long run without a pause."""

    seconds: float
    fps: float
    """Over the last quarter, when the board is at its hottest."""
    fps_by_window: list[float]
    """In windows of equal length."""
    conditions: Conditions | None = None


class Prediction(Record):
    """What a search expected of an ensemble, before it was measured."""

    platform: str | None = None
    latency_ms: float | None = None
    """For one plate."""
    memory_bytes: int | None = None
    joules: float | None = None
    recognition_rate: float | None = None
    folded: bool = False
    chosen_on: list[str] = []
    """The `test_fingerprint` of each dataset whose test plates took part in the choice."""


class Composition(Record):
    """What an ensemble or a pipeline is made of."""

    members: list[str]
    strategy: str
    detector: str | None = None
    predicted: Prediction | None = None


class Parity(Record):
    """How an artefact compared with PyTorch."""

    passed: bool
    source: str
    inputs: int
    same_outputs: int
    max_difference: float | None
    """None where the artefact gave NaN or infinity."""
    tolerance: float


class Quantisation(Record):
    calibrated_on: str
    images: int
    int8_layers: int
    float_layers: list[str]
    """Those that could have been INT8, and were kept in floating point for accuracy."""


class Entry(Record):
    model: str
    task: Literal["ocr", "detection", "ensemble", "pipeline"]
    runtime: str
    precision: str
    status: Literal["ok", "unsupported", "failed"]
    reason: str | None = None
    label: str = ""
    """Names one set of weights within the result; the same for all its runtimes."""
    trained: bool = True
    variant: str | None = None
    trained_on: list[str] = []
    seed: int | None = None
    seen: list[str] = []
    """Fingerprints of the splits that trained or chose the weights."""
    composition: Composition | None = None
    weights_sha256: str | None = None
    artefact_sha256: str | None = None
    input_shape: list[int] | None = None
    arithmetic: str | None = None
    provider: str | None = None
    threads: int | None = None
    versions: dict[str, str] = {}
    gpu: str | None = None
    parity: Parity | None = None
    """As checked on the device, in the arithmetic that was timed."""
    quantisation: Quantisation | None = None
    params: int | None = None
    flops: int | None = None
    uncounted_operators: list[str] = []
    size_bytes: int | None = None
    peak_memory_bytes: int | None = None
    model_memory_bytes: int | None = None
    """The share of the peak above the bare runtime."""
    gpu_memory_bytes: int | None = None
    available_memory_fall_bytes: int | None = None
    """For GPU entries: how much less memory the whole machine had free."""
    load_ms: float | None = None
    first_call_ms: float | None = None
    latency_ms: Latency | None = None
    fps: float | None = None
    core_wait_share: float | None = None
    """The share of the timing that its threads spent waiting for a free core."""
    soak: Soak | None = None
    energy: Energy | None = None
    conditions: Conditions | None = None
    flags: dict[str, str] = {}
    """Why its speed is in doubt, such as `throttled` or `noisy`, each with what to do."""
    accuracy: dict[str, OcrAccuracy] | None = None
    validation_accuracy: dict[str, OcrAccuracy] | None = None
    mean_recognition_rate: MeanRates | None = None
    sweep: dict[str, list[SweepPoint]] = {}
    detection: dict[str, DetectionAccuracy] | None = None
    validation_detection: dict[str, DetectionAccuracy] | None = None
    pipeline: dict[str, PipelineAccuracy] | None = None
    notes: list[str] = []
    latency_samples_ms: list[float] = []
    readings: dict[str, dict[ScoredSplit, Readings]] = {}
    sightings: dict[str, Sightings] = {}

    @property
    def key(self) -> tuple[str, str, str, str]:
        """Unique within a result."""
        return self.label, self.task, self.runtime, self.precision

    @property
    def timed_on_a_busy_machine(self) -> bool:
        return (self.core_wait_share or 0) > _MAX_CORE_WAIT_SHARE

    @model_validator(mode="after")
    def _label_defaults_to_the_model(self) -> Self:
        self.label = self.label or self.model
        return self


class TimingMethod(Record):
    warmup_s: float
    measure_s: float
    min_iterations: int
    processes: int = 1


class Result(Record):
    format_version: Literal[1] = 1
    lprbench_version: str | None = None
    created: str | None = None
    complete: bool = True
    """False for the journal of a run that was cut short."""
    redacted: bool = False
    """True for a copy without plate texts and image names."""
    suite: str | None = None
    plan_sha256: str | None = None
    """In a journal: of all that was asked for, so that only the same run resumes a journal."""
    platform: PlatformRecord
    timing: TimingMethod | None = None
    datasets: list[DatasetRecord] = []
    entries: list[Entry]

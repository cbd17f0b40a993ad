"""A suite says what to measure."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, PositiveInt, field_validator, model_validator

from lprbench.bench.study_settings import ExpectedDataset, TrainingGroup
from lprbench.config import Config, find_shipped, read_yaml, validate
from lprbench.data.datasets import load_dataset
from lprbench.data.records import Dataset
from lprbench.data.synth.dataset import synthetic_dataset
from lprbench.data.synth.spec import SynthSpec
from lprbench.deploy.tracking import Tracking
from lprbench.results.record import Role
from lprbench.training.missing_splits import cut_missing_splits
from lprbench.training.recipe import TestShare

RuntimeName = Literal["torch", "torch-cuda-graph", "onnxruntime", "tensorrt", "tflite", "openvino"]
Precision = Literal["fp32", "fp16", "bf16", "int8", "fp16+int8"]
Threads = Annotated[int, Field(ge=1, le=1024)]
_Seconds = Annotated[float, Field(ge=0, le=86_400)]
_PlateCount = Annotated[int, Field(ge=0, le=1_000_000)]


class SyntheticPlates(SynthSpec):
    test: Annotated[_PlateCount, Field(ge=1)] = 500
    val: _PlateCount = 0


class DatasetSource(Config):
    path: Path | None = None
    layout: str | None = None
    encoding: str | None = None
    synthetic: SyntheticPlates | None = None
    name: str | None = None
    role: Role | None = None
    """Overrides what the models' `trained_on` names imply."""
    test_share: TestShare | None = None
    """Cut the test and validation splits that it lacks, as a training recipe with this key does."""

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        if (self.path is None) == (self.synthetic is None):
            raise ValueError("give either 'path' or 'synthetic'")
        return self

    def load(self) -> Dataset:
        if self.path:
            dataset = load_dataset(self.path, self.layout, self.encoding)
            if self.test_share:
                cut_missing_splits(dataset, self.test_share)
            return dataset
        assert self.synthetic
        spec = SynthSpec(**self.synthetic.model_dump(exclude={"test", "val"}))
        return synthetic_dataset(spec, {"test": self.synthetic.test, "val": self.synthetic.val})


class Timing(Config):
    """The first three are for each process."""

    warmup_s: _Seconds = 0.5
    measure_s: _Seconds = 1.0
    min_iterations: Annotated[int, Field(ge=1, le=10_000)] = 10
    processes: Annotated[int, Field(ge=1, le=100)] = 5
    energy_s: _Seconds = 3.0
    soak_s: _Seconds = 0


class PipelineSettings(Config):
    strategy: Literal["hc", "mv-bm", "mv-hc", "mvcp-bm", "mvcp-hc"] = "mv-hc"
    tracking: Tracking = Tracking()


class Suite(Config):
    format_version: Literal[1] = 1
    name: str
    models: tuple[str, ...] = ()
    recipes: tuple[str, ...] = ()
    detector: str | None = None
    """Readers get its crops, in place of the labelled boxes."""
    pipeline: PipelineSettings | None = None
    """Also measure the detector and all readers as one."""
    datasets: tuple[DatasetSource, ...] = ()
    expects: tuple[ExpectedDataset, ...] = ()
    """Each of `datasets` must be one of these, and takes its name."""
    train: tuple[TrainingGroup, ...] = ()
    """Models to train on the expected sets that are present, and then to measure."""
    score_cross: bool = True
    """If false, a model that was trained on some of the datasets is scored only on those."""
    runtimes: tuple[RuntimeName, ...] = ()
    precisions: tuple[Precision, ...] = ()
    """Left empty, these two are whatever the platform and the model allow."""
    leave_out: tuple[RuntimeName | Precision, ...] = ()
    """Runtimes and precisions to take only when named, or when a model can have no other."""
    sweep: bool = False
    """Also score readers with the labelled boxes displaced by known amounts."""
    try_unsupported: bool = False
    calibrate: Path | None = None
    limit: PositiveInt | None = None
    threads: Threads | None = None
    timing: Timing = Timing()
    timeout_s: Annotated[_Seconds, Field(gt=0)] = 300
    """How long a worker may stay silent before it counts as hung."""

    @model_validator(mode="after")
    def _has_something_to_measure(self) -> Self:
        if not (self.models or self.recipes or self.detector or self.train):
            raise ValueError("the key 'models' is missing or empty. List at least one model")
        if self.pipeline and not self.detector:
            raise ValueError("a pipeline needs a detector. Add --detector, or 'detector'")
        if self.sweep and self.detector:
            raise ValueError("a sweep moves the labelled boxes. Leave out the detector")
        return self

    @model_validator(mode="after")
    def _trains_on_expected_sets(self) -> Self:
        intra = {each.name for each in self.expects if each.role == "intra"}
        if self.train and not intra:
            raise ValueError("'train' needs datasets. List them under 'expects'")
        if unknown := [name for group in self.train for name in group.only if name not in intra]:
            raise ValueError(f"'only' names {unknown[0]}, which is no intra set of 'expects'")
        return self

    @field_validator("datasets", mode="before")
    @classmethod
    def _a_bare_path_is_a_dataset(cls, sources: object) -> object:
        if not isinstance(sources, list):
            return sources
        return [{"path": each} if isinstance(each, str | Path) else each for each in sources]


def load_suite(name_or_path: str, **flags: Any) -> Suite:
    """The suite, with each flag that is not None in place of its key, or of that in `timing`."""
    path = find_shipped("suites", name_or_path)
    suite = validate({"name": path.stem} | read_yaml(path), Suite, str(path))
    overrides = {key: value for key, value in flags.items() if value is not None}
    timing = {key: overrides.pop(key) for key in Timing.model_fields if key in overrides}
    given = validate(overrides.get("timing", {}), Timing, "timing")
    overrides["timing"] = dict(suite.timing) | given.model_dump(exclude_unset=True) | timing
    # As a flag, it only switches the suite's own settings on.
    if isinstance(overrides.get("pipeline"), bool) and overrides.pop("pipeline"):
        overrides["pipeline"] = suite.pipeline or {}
    suite = _anchored(suite, path.parent)
    if isinstance(overrides.get("models"), list | tuple):
        overrides = _narrowed_training(suite, overrides.pop("models")) | overrides
    return validate(dict(suite) | overrides, Suite, "The command line")


def _narrowed_training(suite: Suite, models: Sequence[str]) -> dict[str, Any]:
    """A name that the suite trains stands for those weights. Other models run as they are."""
    groups = [
        group.model_copy(update={"models": chosen})
        for group in suite.train
        if (chosen := tuple(name for name in group.models if name in models))
    ]
    trained = [name for group in groups for name in group.models]
    return {"train": groups, "models": [name for name in models if name not in trained]}


def _anchored(suite: Suite, folder: Path) -> Suite:
    """Paths in a suite start from its folder, so that it means the same from anywhere."""
    datasets = tuple(
        each.model_copy(update={"path": folder / each.path.expanduser()}) if each.path else each
        for each in suite.datasets
    )

    def path(name: str) -> str:
        return str(folder / Path(name).expanduser())

    def model(name: str) -> str:
        return path(name) if Path(name).suffix else name

    return suite.model_copy(
        update={
            "datasets": datasets,
            "models": tuple(map(model, suite.models)),
            "train": tuple(g.model_copy(update={"recipe": model(g.recipe)}) for g in suite.train),
            "detector": suite.detector and model(suite.detector),
            "recipes": tuple(name if name == "default" else path(name) for name in suite.recipes),
            "calibrate": suite.calibrate and folder / suite.calibrate.expanduser(),
        }
    )

"""A suite says what to measure."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, PositiveInt, field_validator, model_validator

from lprbench.config import Config, find_shipped, read_yaml, validate
from lprbench.data.datasets import load_dataset
from lprbench.data.records import Dataset
from lprbench.data.synth.dataset import synthetic_dataset
from lprbench.data.synth.spec import SynthSpec
from lprbench.results.record import Role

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

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        if (self.path is None) == (self.synthetic is None):
            raise ValueError("give either 'path' or 'synthetic'")
        return self

    def load(self) -> Dataset:
        if self.path:
            return load_dataset(self.path, self.layout, self.encoding)
        assert self.synthetic
        spec = SynthSpec(**self.synthetic.model_dump(exclude={"test", "val"}))
        return synthetic_dataset(spec, {"test": self.synthetic.test, "val": self.synthetic.val})


class Timing(Config):
    warmup_s: _Seconds = 0.5
    measure_s: _Seconds = 2.0
    min_iterations: Annotated[int, Field(ge=1, le=10_000)] = 30


class Suite(Config):
    format_version: Literal[1] = 1
    name: str
    models: Annotated[tuple[str, ...], Field(min_length=1)]
    datasets: tuple[DatasetSource, ...] = ()
    runtimes: tuple[RuntimeName, ...] = ()
    precisions: tuple[Precision, ...] = ()
    """Left empty, these two are whatever the platform and the model allow."""
    leave_out: tuple[RuntimeName | Precision, ...] = ()
    """Runtimes and precisions to take only when named, or when a model can have no other."""
    calibrate: Path | None = None
    limit: PositiveInt | None = None
    threads: Threads | None = None
    timing: Timing = Timing()
    timeout_s: Annotated[_Seconds, Field(gt=0)] = 300
    """How long a worker may stay silent before it counts as hung."""

    @field_validator("datasets", mode="before")
    @classmethod
    def _a_bare_path_is_a_dataset(cls, sources: object) -> object:
        if not isinstance(sources, list):
            return sources
        return [{"path": each} if isinstance(each, str | Path) else each for each in sources]


def load_suite(name_or_path: str, **flags: Any) -> Suite:
    """The suite, with each flag that is not None in place of its key."""
    path = find_shipped("suites", name_or_path)
    suite = validate({"name": path.stem} | read_yaml(path), Suite, str(path))
    overrides = {key: value for key, value in flags.items() if value is not None}
    return validate(dict(_anchored(suite, path.parent)) | overrides, Suite, "The command line")


def _anchored(suite: Suite, folder: Path) -> Suite:
    """Paths in a suite start from its folder, so that it means the same from anywhere."""
    datasets = tuple(
        each.model_copy(update={"path": folder / each.path.expanduser()}) if each.path else each
        for each in suite.datasets
    )
    models = tuple(
        str(folder / Path(name).expanduser()) if Path(name).suffix else name
        for name in suite.models
    )
    calibrate = suite.calibrate and folder / suite.calibrate.expanduser()
    return suite.model_copy(update={"datasets": datasets, "models": models, "calibrate": calibrate})

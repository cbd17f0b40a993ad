"""What a worker measures: one model, an ensemble, or a whole pipeline."""

import abc
import itertools
from time import perf_counter
from typing import Any, Callable, Dict, Iterable, Iterator, List, Optional, Sequence

import numpy as np

from .parts import open_part
from .pipeline.ensemble import Ensemble
from .pipeline.plates import Pipeline
from .pipeline.stage import Stage
from .runtimes.base import name_arithmetic


class Subject(abc.ABC):
    shares: Sequence[str] = ("whole",)

    @property
    @abc.abstractmethod
    def stages(self) -> List[Stage]:
        """Every model in use."""

    @abc.abstractmethod
    def answer(self, image: np.ndarray) -> Any:
        """In a form that JSON can hold."""

    def timed(self, image: np.ndarray) -> Sequence[float]:
        """The seconds of each of `shares`."""
        started = perf_counter()
        self.answer(image)
        return (perf_counter() - started,)

    def network_calls(self, images: List[np.ndarray]) -> Optional[Iterator[Sequence[float]]]:
        """For one model: the seconds of its runtime alone, called back to back."""
        return None

    def prepare_for(self, images: List[np.ndarray]) -> None:  # noqa: B027
        """Opens what would otherwise open with the first image to need it."""

    def start_sequence(self) -> None:  # noqa: B027
        """Only a pipeline remembers earlier images."""

    def follow(
        self, images: Iterable[Optional[np.ndarray]], after_each: Callable[[], None]
    ) -> Iterator[np.ndarray]:
        """The images, with a new sequence started at each None."""
        for image in images:
            if image is None:
                self.start_sequence()
            else:
                yield image
                after_each()

    def describe(self, image: np.ndarray) -> Dict[str, Any]:
        """What really ran."""
        runtimes: List[Any] = [(stage.infer, stage.preprocess(image)[0]) for stage in self.stages]
        facts = [runtime.describe(batch) for runtime, batch in runtimes]
        if len(facts) == 1:
            return facts[0]
        kinds = [each["arithmetic"] for each in facts]
        return {
            "provider": " and ".join(sorted({each["provider"] for each in facts})),
            "arithmetic": name_arithmetic("+".join(kinds).split("+")) if all(kinds) else None,
            "versions": dict(pair for each in facts for pair in each["versions"].items()),
            "gpu": next((each["gpu"] for each in facts if "gpu" in each), None),
        }


class ModelSubject(Subject):
    shares = ("pre", "infer", "post")

    def __init__(self, stage: Stage) -> None:
        self._stage = stage

    @property
    def stages(self) -> List[Stage]:
        return [self._stage]

    def answer(self, image: np.ndarray) -> Any:
        output = self._stage(image)
        return output.tolist() if isinstance(output, np.ndarray) else output

    def timed(self, image: np.ndarray) -> Sequence[float]:
        stage, infer = self._stage, self._stage.infer
        started = perf_counter()
        batch, placement = stage.preprocess(image)
        prepared = perf_counter()
        output = infer(batch)
        inferred = perf_counter()
        stage.decode(output, placement)
        return prepared - started, inferred - prepared, perf_counter() - inferred

    def network_calls(self, images: List[np.ndarray]) -> Iterator[Sequence[float]]:
        infer = self._stage.infer
        for batch in itertools.cycle([self._stage.preprocess(image)[0] for image in images]):
            started = perf_counter()
            infer(batch)
            yield (perf_counter() - started,)


class EnsembleSubject(Subject):
    def __init__(self, ensemble: Ensemble) -> None:
        self._ensemble = ensemble

    @property
    def stages(self) -> List[Stage]:
        return self._ensemble.stages

    def answer(self, image: np.ndarray) -> Any:
        return self._ensemble(image)


class PipelineSubject(Subject):
    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        self.shares = (*pipeline.laps, "other")

    @property
    def stages(self) -> List[Stage]:
        return self._pipeline.stages

    def answer(self, image: np.ndarray) -> Any:
        return self._pipeline(image)

    def timed(self, image: np.ndarray) -> Sequence[float]:
        (whole,) = super().timed(image)
        laps = [self._pipeline.laps[name] for name in self.shares[:-1]]
        return (*laps, whole - sum(laps))

    def prepare_for(self, images: List[np.ndarray]) -> None:
        for image in images:
            self._pipeline.detector.open_for(image)

    def start_sequence(self) -> None:
        self._pipeline.start_sequence()


def open_subject(job: Dict[str, Any]) -> Subject:
    """A job gives each file's whole path, so there is no folder to name."""
    if "recipe" not in job:
        return ModelSubject(open_part(job["part"], "", job["threads"]))
    if job["task"] == "ensemble":
        return EnsembleSubject(Ensemble(job["recipe"], "", job["threads"]))
    return PipelineSubject(Pipeline(job["recipe"], "", job["threads"]))


def build_engines(job: Dict[str, Any]) -> None:
    """Opening does it. A pipeline would open a detector only when an image needs its shape."""
    open_subject(job)
    for part in job["recipe"]["detectors"] if job["task"] == "pipeline" else ():
        open_part(part, "", job["threads"])

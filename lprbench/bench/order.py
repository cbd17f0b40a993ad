"""An order holds all that is needed to measure one board's entries and to score the answers."""

from base64 import b64decode, b64encode
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from pydantic import BaseModel, Field

from lprbench.data.records import Box
from lprbench.device.control.supervise import Job
from lprbench.models.contract import Contract
from lprbench.results.record import Role, ScoredSplit
from lprbench.results.schema import Entry, Result


class RawOutput(BaseModel):
    shape: list[int]
    data: str

    @classmethod
    def of(cls, output: np.ndarray) -> Self:
        return cls(
            shape=list(output.shape), data=b64encode(output.astype("<f4").tobytes()).decode()
        )

    @property
    def array(self) -> np.ndarray:
        return np.frombuffer(b64decode(self.data), "<f4").reshape(self.shape)


class Reference(BaseModel):
    """What a model's source gives for the images of the parity check."""

    contract: Contract
    source: str
    image_shapes: list[list[int]]
    outputs: list[RawOutput]


class ScoredSet(BaseModel):
    dataset: str
    split: ScoredSplit
    role: Role | None
    images: int
    displaced: tuple[int, Literal["jitter", "drift"], float] | None = None
    """For a level of the sweep: its number, its kind and its pixels."""


class Assignment(BaseModel):
    entry: Entry
    """Without figures."""
    job: Job | None = None
    """None for an entry that is unsupported, or that failed before it reached the device."""
    scoring: Job = {}
    """What the first process's job has besides."""
    scored: list[ScoredSet] = []
    alphabet: str = ""
    checked: bool = False
    tracking: dict[str, Any] = {}


class Order(BaseModel):
    format_version: Literal[1] = 1
    header: Result
    assignments: list[Assignment]
    references: dict[str, Reference]
    """By the hash of the weights."""
    boxes: dict[str, dict[ScoredSplit, list[list[Box]]]]
    swept: dict[str, list[list[str]]]
    """For each dataset, the truths of each level of the sweep."""
    processes: int
    soak_s: float
    files: dict[str, Path] = Field({}, exclude=True)
    """What the device needs, by its name there."""

    @property
    def rounds(self) -> int:
        """Each process is a round, and a soak is one more."""
        return self.processes + bool(self.soak_s)

    def turns(self) -> Iterator[tuple[int, int]]:
        """Assignment and round. Entries take turns, so a drift in speed falls on all alike."""
        for round_number in range(self.rounds):
            for index, assignment in enumerate(self.assignments):
                if assignment.job:
                    yield index, round_number

    def job(self, index: int, round_number: int) -> Job:
        assignment = self.assignments[index]
        assert assignment.job
        if round_number == 0:
            return assignment.job | assignment.scoring
        later = assignment.job | {"builds_engines": False}
        return later | {"soak_s": self.soak_s} if round_number == self.processes else later

    def title(self, index: int, round_number: int) -> str:
        entry = self.assignments[index].entry
        task = " pipeline" if entry.task == "pipeline" else ""
        turn = "soak" if round_number == self.processes else f"process {round_number + 1}"
        return f"{entry.label}{task} on {entry.runtime} {entry.precision}, {turn}"

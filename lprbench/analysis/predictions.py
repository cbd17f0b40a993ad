"""The members of a predictions CSV, which holds one row for each plate and model."""

import unicodedata
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean

from lprbench.analysis.pool import Member, PlateSet, Pool
from lprbench.analysis.prediction_cells import parse_confidence, parse_latency, parse_plate
from lprbench.data.splits import split_named
from lprbench.data.tables import Row, read_table
from lprbench.errors import InputError
from lprbench.results.record import ScoredSplit

_COLUMNS = ("dataset", "image", "truth", "model", "text", "confidence")


def pool_from_predictions(path: Path, encoding: str | None = None) -> Pool:
    """Refuses any table that is not exactly one reading of every plate by every model."""
    table = _Table()
    for row in read_table(path, _COLUMNS, encoding):
        try:
            table.add(row)
        except ValueError as error:
            raise InputError(f"{path}, line {row.line}: {error}") from None
    try:
        return table.pool()
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None


@dataclass(slots=True)
class _Plate:
    line: int
    truth_cell: str
    truth: str
    readings: dict[int, tuple[str, float]] = field(default_factory=dict)
    """By the model's number."""


class _Table:
    def __init__(self) -> None:
        self._plates: dict[tuple[str, ScoredSplit], dict[str, _Plate]] = defaultdict(dict)
        self._models: dict[str, int] = {}
        self._latencies: dict[str, list[float]] = defaultdict(list)
        self._training_rows = 0

    def add(self, row: Row) -> None:
        cells = row.cells
        split = split_named(cells.get("split") or "test")
        if split is None:
            raise ValueError(f"unknown split '{cells['split'][:20]}'. Write test, val or train.")
        if split == "train":
            self._training_rows += 1
            return
        for column in ("dataset", "image", "model"):
            if not cells[column]:
                raise ValueError(f"the {column} is empty. Fill it in on every row.")
            # macOS spells the accents of file names differently from other systems.
            cells[column] = unicodedata.normalize("NFC", cells[column])
        name = cells["model"]
        model = self._models.setdefault(name, len(self._models))
        plate = self._plate(row, split)
        if model in plate.readings:
            raise ValueError(
                f"a second row for {name} on {cells['image']}, a plate first seen on line "
                f"{plate.line}. Keep one row for each plate and model."
            )
        text = (
            plate.truth if cells["text"] == plate.truth_cell else parse_plate("text", cells["text"])
        )
        # A member that abstains has no use for a confidence, and often gives none.
        plate.readings[model] = (text, parse_confidence(cells["confidence"]) if text else 0.0)
        if cells.get("latency_ms"):
            self._latencies[name].append(parse_latency(cells["latency_ms"], cells["confidence"]))

    def _plate(self, row: Row, split: ScoredSplit) -> _Plate:
        plates = self._plates[row.cells["dataset"], split]
        image, cell = row.cells["image"], row.cells["truth"]
        if image not in plates:
            plates[image] = _Plate(row.line, cell, parse_plate("truth", cell))
        plate = plates[image]
        if not plate.truth:
            raise ValueError("the truth is empty. Label the plate, or remove its rows.")
        if cell != plate.truth_cell and parse_plate("truth", cell) != plate.truth:
            raise ValueError(
                f"the truth of {image} is '{cell}', but '{plate.truth_cell}' on line {plate.line}. "
                "Correct one, or give each plate of the image a name of its own."
            )
        return plate

    def pool(self) -> Pool:
        members = [Member(name=name, latency_ms=self._mean_latency(name)) for name in self._models]
        plate_sets = [self._plate_set(*key, plates) for key, plates in self._plates.items()]
        notes = []
        if self._training_rows:
            notes.append(f"Rows of the train split were left out: {self._training_rows:,}.")
        plate_count = sum(len(plates.truths) for plates in plate_sets)
        notes += [
            f"The latency of {name} is the mean of {len(timed):,} of its {plate_count:,} rows."
            for name, timed in self._latencies.items()
            if len(timed) < plate_count
        ]
        return Pool(members, plate_sets, notes=notes)

    def _mean_latency(self, name: str) -> float | None:
        if name not in self._latencies:
            return None
        latency = fmean(self._latencies[name])
        if latency == 0:
            raise ValueError(f"every latency_ms of {name} is 0. Measure it, or leave it empty.")
        return latency

    def _plate_set(self, dataset: str, split: ScoredSplit, plates: dict[str, _Plate]) -> PlateSet:
        for image, plate in plates.items():
            if len(plate.readings) < len(self._models):
                name = next(name for name, row in self._models.items() if row not in plate.readings)
                raise ValueError(
                    f"{name} has no row for {image}, the {split} plate of {dataset} on line "
                    f"{plate.line}. Add one, with an empty text if the model read nothing."
                )
        rows = self._models.values()
        return PlateSet(
            dataset,
            split,
            None,
            [plate.truth for plate in plates.values()],
            [[plate.readings[row][0] for plate in plates.values()] for row in rows],
            [[plate.readings[row][1] for plate in plates.values()] for row in rows],
        )

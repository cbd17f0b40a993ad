"""A copy of a result that can be shared: no plate text, image name or track name."""

from typing import Any

import numpy as np

from lprbench.results.record import Record
from lprbench.results.schema import PlateColumns, Readings, Result, SkippedRecord
from lprbench.results.stand_ins import shorten_confidences, stand_in_texts

REDACTED = "redacted"


def redact(result: Result) -> Result:
    """Stored figures stay as they are, and the copy fuses and compares as the original does."""
    copy: Result = _known_parts(result)
    copy.redacted = True
    # Free text goes whole, since any of it may quote a plate or name an image.
    for entry in copy.entries:
        entry.notes, entry.sightings = [], {}
        if entry.reason and entry.status != "unsupported":
            entry.reason = REDACTED
    readings = [entry.readings for entry in copy.entries]
    for entry in copy.entries:
        entry.readings = {}
    for dataset in copy.datasets:
        dataset.notes, dataset.frames = [], None
        dataset.skipped = [SkippedRecord(name="", reason=REDACTED) for _ in dataset.skipped]
        for split, plates in dataset.plates.items():
            columns = []
            for entry, by_dataset in zip(copy.entries, readings, strict=True):
                # Only readings that get their stand-ins find their way back into the copy.
                if column := by_dataset.get(dataset.name, {}).get(split):
                    entry.readings.setdefault(dataset.name, {})[split] = column
                    columns.append(column)
            _disguise(plates, columns)
    return copy


def _known_parts(value: Any) -> Any:
    """A deep copy without the keys of later releases, which could hold anything."""
    if isinstance(value, Record):
        fields = type(value).model_fields
        return value.model_construct(**{key: _known_parts(getattr(value, key)) for key in fields})
    if isinstance(value, dict):
        return {key: _known_parts(each) for key, each in value.items()}
    if isinstance(value, list):
        is_nested = value and isinstance(value[0], Record | dict | list)
        return list(map(_known_parts, value) if is_nested else value)
    return value


def _disguise(plates: PlateColumns, columns: list[Readings]) -> None:
    plates.images = [""] * len(plates.images)
    if not plates.truths:
        return
    by_plate = zip(plates.truths, *(column.texts for column in columns), strict=True)
    plates.truths, *texts = map(list, zip(*map(stand_in_texts, by_plate), strict=True))
    if columns:
        confidences = shorten_confidences(np.array([column.confidences for column in columns]))
        for column, own_texts, own_confidences in zip(columns, texts, confidences, strict=True):
            column.texts, column.confidences = own_texts, own_confidences.tolist()

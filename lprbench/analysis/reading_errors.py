"""One dataset's wrong readings: their types, the confusions, suspected labels and worst plates."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cpdist

from lprbench.analysis.error_schema import DatasetErrors, GalleryPlate, Misreading, ReaderErrors
from lprbench.analysis.error_types import Pair, align, ranked, tally
from lprbench.analysis.suspected_labels import Column, independent, suspected_labels
from lprbench.results.schema import Entry, PlateColumns


def add_reading_errors(
    found: DatasetErrors,
    plates: PlateColumns,
    columns: Sequence[Column],
    shown: Sequence[Column],
    worst: int,
) -> None:
    """All `columns` check the labels, and those in `shown` are analysed."""
    checkers, missed = independent(columns), set(plates.missed)
    suspected = suspected_labels(plates.truths, checkers)
    read = [at for at in range(len(plates.truths)) if at not in missed]
    pooled: Counter[Pair] = Counter()
    for column in shown:
        readings = ((plates.truths[at], column.texts[at], suspected.get(at)) for at in read)
        counts, confused = tally(readings, len(missed))
        errors = ReaderErrors(**subject(column.entry), **dict(counts), confusions=ranked(confused))
        found.readers = [*found.readers, errors]
        pooled += confused
    found.confusions = ranked(pooled)
    found.label_checkers = len(checkers)
    for at, text in suspected.items():
        plate = _gallery_plate(plates, at, [c for c in checkers if c.can_spell(plates.truths[at])])
        plate.readings = [reading for reading in plate.readings if reading.text == text]
        found.suspected_labels.append(plate)
    found.suspected_labels.sort(key=lambda plate: -len(plate.readings[0].models) / plate.models)
    found.worst = _worst(plates, shown, missed | suspected.keys(), worst)


def subject(entry: Entry) -> dict[str, str]:
    name = f"{entry.label} (ensemble)" if entry.task == "ensemble" else entry.label
    return {"name": name, "runtime": entry.runtime, "precision": entry.precision}


def _worst(
    plates: PlateColumns, columns: Sequence[Column], left_out: Collection[int], count: int
) -> list[GalleryPlate]:
    """Misread by the most models, then with the most edits. One car's frames give only one."""
    edits = np.array([cpdist(plates.truths, c.texts, scorer=Levenshtein.distance) for c in columns])
    misread, total = np.count_nonzero(edits, axis=0), edits.sum(axis=0, dtype=int)
    chosen: dict[int, int] = {}
    for at in np.lexsort((-total, -misread)).tolist():
        if len(chosen) == count or not misread[at]:
            break
        if at not in left_out:
            chosen.setdefault(plates.groups[at], at)
    return [_gallery_plate(plates, at, columns) for at in chosen.values()]


def _gallery_plate(plates: PlateColumns, at: int, columns: Sequence[Column]) -> GalleryPlate:
    truth, readers = plates.truths[at], defaultdict(list)
    for column in columns:
        if column.texts[at] != truth:
            readers[column.texts[at]].append(subject(column.entry)["name"])
    order = sorted(readers, key=lambda t: (-len(readers[t]), Levenshtein.distance(truth, t)))
    return GalleryPlate(
        index=at,
        image=plates.images[at],
        truth=truth,
        wrong=sum(map(len, readers.values())),
        models=len(columns),
        readings=[Misreading(text=t, models=readers[t], aligned=align(truth, t)) for t in order],
    )

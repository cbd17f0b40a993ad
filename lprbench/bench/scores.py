"""From a worker's answers to its entry's accuracy."""

from typing import Any

import numpy as np

from lprbench.bench.order import Assignment, Order, ScoredSet
from lprbench.results.detection import score_boxes
from lprbench.results.pipeline import Sightings
from lprbench.results.pipeline_scoring import score_pipeline
from lprbench.results.schema import DatasetRecord, Entry, Readings, SweepPoint
from lprbench.results.scoring import mean_rates, score_texts


def add_scores(
    entry: Entry, assignment: Assignment, scored: ScoredSet, outputs: list[Any], order: Order
) -> None:
    record = next(each for each in order.header.datasets if each.name == scored.dataset)
    if scored.displaced:
        level, kind, pixels = scored.displaced
        scores = score_texts(order.swept[record.name][level], [text for text, _ in outputs])
        figures = scores.model_dump(include={"n", "cer", "recognition_rate"})
        points = [
            *entry.sweep.get(record.name, ()),
            SweepPoint(kind=kind, pixels=pixels, **figures),
        ]
        entry.sweep = entry.sweep | {record.name: points}
    elif entry.task == "detection":
        _add_detection(entry, scored, order.boxes[record.name][scored.split], outputs)
    elif entry.task == "pipeline":
        _add_pipeline(entry, assignment, scored, record, outputs)
    else:
        _add_reading(entry, assignment, scored, record, outputs)


def _add_reading(
    entry: Entry, assignment: Assignment, scored: ScoredSet, record: DatasetRecord, outputs: list
) -> None:
    plates, name = record.plates[scored.split], record.name
    missed, given = set(plates.missed), iter(outputs)
    outputs = [("", 0.0) if at in missed else next(given) for at in range(len(plates.truths))]
    # Confidences keep all their digits, since rounding would make ties that fusion must break.
    readings = Readings(texts=[text for text, _ in outputs], confidences=[c for _, c in outputs])
    splits = entry.readings.get(name, {}) | {scored.split: readings}
    entry.readings = entry.readings | {name: splits}
    accuracy = score_texts(plates.truths, readings.texts, plates.groups)
    alphabet = set(assignment.alphabet)
    accuracy.out_of_alphabet = sum(not alphabet.issuperset(truth) for truth in plates.truths)
    accuracy.role = scored.role
    if scored.split == "val":
        entry.validation_accuracy = (entry.validation_accuracy or {}) | {name: accuracy}
    else:
        entry.accuracy = (entry.accuracy or {}) | {name: accuracy}
        entry.mean_recognition_rate = mean_rates(entry.accuracy)


def _add_detection(entry: Entry, scored: ScoredSet, labels: list, outputs: list) -> None:
    accuracy = score_boxes(list(map(np.array, labels)), list(map(np.array, outputs)))
    accuracy.role = scored.role
    scores = {scored.dataset: accuracy}
    if scored.split == "val":
        entry.validation_detection = (entry.validation_detection or {}) | scores
    else:
        entry.detection = (entry.detection or {}) | scores


def _add_pipeline(
    entry: Entry, assignment: Assignment, scored: ScoredSet, record: DatasetRecord, outputs: list
) -> None:
    assert record.frames
    sightings = Sightings.of(outputs)
    accuracy = score_pipeline(record.frames, sightings, assignment.tracking)
    accuracy.role = scored.role
    entry.pipeline = (entry.pipeline or {}) | {record.name: accuracy}
    entry.sightings = entry.sightings | {record.name: sightings}

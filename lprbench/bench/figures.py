"""From what a worker sent to the figures of its entry."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from lprbench.bench.plan import PlannedDataset
from lprbench.bench.staging import StagedDataset
from lprbench.device.pipeline.text import normalise
from lprbench.models.model import Model
from lprbench.results.detection import score_boxes
from lprbench.results.record import ScoredSplit
from lprbench.results.schema import Entry, Latency, Readings
from lprbench.results.scoring import mean_rates, score_texts


@dataclass(frozen=True)
class ScoredSet:
    """One split of one dataset that a model is run over."""

    planned: PlannedDataset
    staged: StagedDataset
    split: ScoredSplit


def add_timing(entry: Entry, shares_ms: dict[str, list[float]]) -> None:
    totals = np.sum(list(shares_ms.values()), axis=0)
    p50, p90, p99 = np.percentile(totals, [50, 90, 99])
    shares = {name: float(np.mean(samples)) for name, samples in shares_ms.items()}
    entry.latency_ms = Latency(mean=totals.mean(), p50=p50, p90=p90, p99=p99, **shares)
    entry.fps = 1000 / entry.latency_ms.mean
    entry.latency_samples_ms = totals.round(4).tolist()
    if entry.timed_on_a_busy_machine:
        entry.notes.append(
            f"On {entry.runtime} {entry.precision} it waited for a free core "
            f"{entry.core_wait_share:.0%} of the time, so its speed is too low. "
            "Stop other programs or lower --threads, and run again."
        )


def add_scores(entry: Entry, model: Model, scored: ScoredSet, outputs: list[Any]) -> None:
    add = _add_reading_scores if entry.task == "ocr" else _add_detection_scores
    add(entry, model, scored, outputs)


def _add_reading_scores(entry: Entry, model: Model, scored: ScoredSet, outputs: list[Any]) -> None:
    record = scored.staged.record
    plates = record.plates[scored.split]
    # Confidences keep all their digits, since rounding would make ties that fusion must break.
    readings = Readings(texts=[text for text, _ in outputs], confidences=[c for _, c in outputs])
    entry.readings.setdefault(record.name, {})[scored.split] = readings
    accuracy = score_texts(plates.truths, readings.texts, plates.groups)
    alphabet = set("".join(map(normalise, model.contract.decoder.alphabet)))
    accuracy.out_of_alphabet = sum(not alphabet.issuperset(truth) for truth in plates.truths)
    accuracy.role = scored.planned.role_for(model.provenance)
    if scored.split == "val":
        entry.validation_accuracy = (entry.validation_accuracy or {}) | {record.name: accuracy}
    else:
        entry.accuracy = (entry.accuracy or {}) | {record.name: accuracy}
        entry.mean_recognition_rate = mean_rates(entry.accuracy)


def _add_detection_scores(
    entry: Entry, model: Model, scored: ScoredSet, outputs: list[Any]
) -> None:
    labels = [np.array(boxes) for boxes in scored.staged.splits[scored.split].boxes]
    accuracy = score_boxes(labels, [np.array(boxes) for boxes in outputs])
    accuracy.role = scored.planned.role_for(model.provenance)
    scores = {scored.staged.record.name: accuracy}
    if scored.split == "val":
        entry.validation_detection = (entry.validation_detection or {}) | scores
    else:
        entry.detection = (entry.detection or {}) | scores

"""Measures one entry in a fresh worker."""

from collections.abc import Sequence
from typing import Any

from lprbench.bench.figures import ScoredSet, add_scores, add_timing
from lprbench.bench.launch import WorkerError
from lprbench.bench.plan import PlannedDataset, PlannedEntry
from lprbench.bench.staging import StagedDataset
from lprbench.bench.workspace import Workspace
from lprbench.export.manifest import Artefact
from lprbench.export.probe import Probe
from lprbench.results.schema import Entry

_TIMING_IMAGES = 64

Data = Sequence[tuple[PlannedDataset, StagedDataset]]


def measure(
    entry: Entry,
    planned: PlannedEntry,
    artefact: Artefact | None,
    data: Data,
    probe: Probe,
    workspace: Workspace,
) -> Entry:
    """A copy of `entry` with its figures. A WorkerError leaves no partial figures behind."""
    entry, model, images = entry.model_copy(deep=True), planned.model, workspace.images
    timing_files = _timing_files(entry, data)
    if not timing_files:
        timing_files = [images.add(image) for image in probe.images]
        entry.notes.append(
            f"No dataset has {'plate texts' if entry.task == 'ocr' else 'plate boxes'}, so it has "
            f"no accuracy, and it was timed on images of '{probe.source}'."
        )
    scored = _scored_sets(entry, planned, data)
    listed = [each.staged.splits[each.split].files[entry.task] for each in scored]
    job = {
        "runtime": planned.runtime,
        "artefact": str(artefact.path.resolve()) if artefact else None,
        "model": model.reference,
        "weights_sha256": model.sha256,
        "contract": model.contract.model_dump(mode="json"),
        "timing_list": images.add_list(timing_files),
        "scored_lists": [images.add_list(files) for files in listed],
    }
    outputs: list[list[Any]] = [[] for _ in scored]
    for message in workspace.run_job(job):
        if message["event"] == "measured":
            entry = entry.model_copy(update=message["facts"])
            add_timing(entry, message["shares_ms"])
        elif message["event"] == "outputs":
            outputs[message["list"]] += message["outputs"]
    if list(map(len, outputs)) != list(map(len, listed)):
        raise WorkerError("the worker did not answer for every image")
    for each, answers in zip(scored, outputs, strict=True):
        add_scores(entry, model, each, answers)
    return entry


def _timing_files(entry: Entry, data: Data) -> list[str]:
    """Spread evenly over the test images, and the same for every entry of a task."""
    files = [file for _, staged in data for file in staged.splits["test"].files[entry.task]]
    count = min(len(files), _TIMING_IMAGES)
    return [files[index * len(files) // count] for index in range(count)]


def _scored_sets(entry: Entry, planned: PlannedEntry, data: Data) -> list[ScoredSet]:
    provenance = planned.model.provenance
    if provenance is None:
        return []
    scored = []
    for dataset, staged in data:
        if dataset.was_seen_by(provenance):
            entry.notes.append(
                f"Not scored on {staged.record.name}: these weights were trained or chosen on "
                "those plates. Give it a dataset with a separate test split."
            )
            continue
        scored += [
            ScoredSet(dataset, staged, split)
            for split, images in staged.splits.items()
            if (images.files["ocr"] if entry.task == "ocr" else any(images.boxes))
        ]
    return scored

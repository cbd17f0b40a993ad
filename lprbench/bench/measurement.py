"""Measures one entry in a fresh worker."""

from base64 import b64decode
from collections.abc import Sequence
from typing import Any

import numpy as np
import psutil

from lprbench.bench.figures import ScoredSet, add_scores, add_timing
from lprbench.bench.launch import WorkerError
from lprbench.bench.plan import PlannedDataset, PlannedEntry
from lprbench.bench.staging import StagedDataset
from lprbench.bench.workspace import Workspace
from lprbench.export.conversion import reference_outputs
from lprbench.export.isolation import call_isolated, stop_child
from lprbench.export.manifest import Artefact
from lprbench.export.parity import Outputs, check_parity, describe_failure
from lprbench.export.probe import Probe
from lprbench.results.schema import Entry, Parity

_TIMING_IMAGES = 64
# With less, the idle converter could push a model into swap while it is timed.
_SPARE_MEMORY_BYTES = 3 << 30
# A Jetson Nano is slow to build an engine, and says nothing meanwhile.
_ENGINE_BUILD_S = 2 * 3600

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
        "precision": planned.precision,
        "artefact": str(artefact.path.resolve()) if artefact else None,
        "model": model.reference,
        "weights_sha256": model.sha256,
    }
    if planned.runtime == "tensorrt":
        # In a worker of its own, so that the builder's memory is not taken for the model's.
        list(workspace.run_job(job, _ENGINE_BUILD_S))
    is_the_source = not artefact.manifest.parity if artefact else planned.precision == "fp32"
    checked = [] if is_the_source and planned.runtime != "torch-cuda-graph" else probe.images
    expected = call_isolated(reference_outputs, model, checked) if checked else []
    if psutil.virtual_memory().available < _SPARE_MEMORY_BYTES:
        stop_child()
    lists = {
        "contract": model.contract.model_dump(mode="json"),
        "timing_list": images.add_list(timing_files),
        "parity_list": images.add_list([images.add(image) for image in checked]),
        "scored_lists": [images.add_list(files) for files in listed],
    }
    outputs: list[list[Any]] = [[] for _ in scored]
    found: list[np.ndarray] = []
    for message in workspace.run_job(job | lists):
        if message["event"] == "measured":
            entry = entry.model_copy(update=message["facts"])
            add_timing(entry, message["shares_ms"])
        elif message["event"] == "raw":
            found.append(np.frombuffer(b64decode(message["data"]), "<f4").reshape(message["shape"]))
            if len(found) == len(expected):
                entry.parity = _require_parity(expected, found, planned, probe)
        elif message["event"] == "outputs":
            outputs[message["list"]] += message["outputs"]
    if len(found) != len(checked) or list(map(len, outputs)) != list(map(len, listed)):
        raise WorkerError("the worker did not answer for every image")
    for each, answers in zip(scored, outputs, strict=True):
        add_scores(entry, model, each, answers)
    return entry


def _require_parity(
    expected: Outputs, found: Outputs, planned: PlannedEntry, probe: Probe
) -> Parity:
    model = planned.model
    parity = check_parity(expected, found, model.contract, probe, planned.precision, model.trained)
    if not parity.passed:
        raise WorkerError(f"on the device, {describe_failure(parity)}")
    return parity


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

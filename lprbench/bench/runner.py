"""Carries out a plan: stage the images, then export and measure each entry in turn."""

import itertools
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Protocol

from lprbench import __version__
from lprbench.bench.launch import UnsupportedEntry, WorkerError
from lprbench.bench.measurement import Data, measure
from lprbench.bench.plan import Plan, PlannedEntry
from lprbench.bench.staging import SCORED_SPLITS, stage_dataset
from lprbench.bench.workspace import Workspace, open_workspace
from lprbench.device.measure.system import describe_machine
from lprbench.export.errors import ExportError
from lprbench.export.exporter import Exporter
from lprbench.export.formats import FORMAT_OF_RUNTIME
from lprbench.export.probe import ExportPlates
from lprbench.results.schema import DatasetRecord, Entry, PlatformRecord, Result, TimingMethod
from lprbench.results.store import Journal, write_result

_MAX_REASON_LENGTH = 400
_FOLDERS_OF_A_PATH = re.compile(r"(?<![\w/.])(?:/|[A-Za-z]:\\)(?:[^/\\\n:'\"]+[/\\])+")


class Observer(Protocol):
    def begin(self, description: str, total: int) -> None: ...
    def describe(self, description: str) -> None: ...
    def advance(self, steps: int) -> None: ...
    def dataset_ready(self, dataset: DatasetRecord) -> None: ...


def run_plan(plan: Plan, out: Path, observer: Observer) -> Result:
    with open_workspace(plan) as workspace:
        data = _stage(plan, workspace, observer)
        result = _header(plan, data)
        journal = Journal(out)
        journal.start(result)
        observer.begin("Measuring", len(plan.entries))
        for entry in _entries(plan, data, workspace, observer):
            journal.add(entry)
            result.entries.append(entry)
            observer.advance(1)
    write_result(result, out)
    journal.path.unlink(missing_ok=True)
    return result


def _stage(plan: Plan, workspace: Workspace, observer: Observer) -> Data:
    tasks = {entry.model.contract.task for entry in plan.entries}
    data = []
    for planned in plan.datasets:
        dataset = planned.dataset
        images = sum(sample.split in SCORED_SPLITS for sample in dataset.samples)
        observer.begin(f"Preparing {dataset.name}", images)
        staged = stage_dataset(dataset, tasks, workspace.images, observer.advance)
        observer.dataset_ready(staged.record)
        data.append((planned, staged))
    return data


def _header(plan: Plan, data: Data) -> Result:
    return Result(
        lprbench_version=__version__,
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        suite=plan.suite.name,
        platform=PlatformRecord(name=plan.platform.name, **describe_machine()),
        timing=TimingMethod(**plan.suite.timing.model_dump()),
        datasets=[staged.record for _, staged in data],
        entries=[],
    )


def _entries(plan: Plan, data: Data, workspace: Workspace, observer: Observer) -> Iterator[Entry]:
    for model, entries in itertools.groupby(plan.entries, key=lambda each: each.model):
        exporter, plates = Exporter(model, plan.export_folder), plan.plates_for(model)
        for planned in entries:
            observer.describe(f"{planned.label} on {planned.runtime} {planned.precision}")
            yield _entry(planned, plan, exporter, plates, data, workspace)


def _entry(
    planned: PlannedEntry,
    plan: Plan,
    exporter: Exporter,
    plates: ExportPlates,
    data: Data,
    workspace: Workspace,
) -> Entry:
    entry = _unmeasured(planned)
    if planned.unsupported_reason:
        entry.status, entry.reason = "unsupported", planned.unsupported_reason
        return entry
    try:
        artefact = None
        if planned.runtime in FORMAT_OF_RUNTIME:
            artefact = exporter.export(
                FORMAT_OF_RUNTIME[planned.runtime], planned.precision, plates
            )
            manifest = artefact.manifest
            entry.size_bytes, entry.artefact_sha256 = manifest.size_bytes, manifest.sha256
            entry.quantisation = manifest.quantisation
        complexity = exporter.complexity
        entry.params, entry.flops = complexity.params, complexity.flops
        entry.uncounted_operators = list(complexity.uncounted_operators)
        entry.threads = plan.threads
        return measure(entry, planned, artefact, data, plates.probe, workspace)
    except (ExportError, WorkerError) as error:
        entry.status = "unsupported" if isinstance(error, UnsupportedEntry) else "failed"
        entry.reason = _shareable(error)
        return entry


def _unmeasured(planned: PlannedEntry) -> Entry:
    model = planned.model
    provenance = model.provenance.model_dump(exclude={"seen"}) if model.provenance else {}
    return Entry(
        model=model.name,
        label=planned.label,
        task=model.contract.task,
        runtime=planned.runtime,
        precision=planned.precision,
        status="ok",
        trained=model.trained,
        weights_sha256=model.sha256,
        input_shape=list(model.contract.input.shape),
        **provenance,
    )


def _shareable(error: Exception) -> str:
    """One line, with paths cut to their file names: results get shared, and paths name people."""
    return " ".join(_FOLDERS_OF_A_PATH.sub("", str(error)).split())[:_MAX_REASON_LENGTH]

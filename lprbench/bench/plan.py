"""From a suite and a platform to the list of entries. All bad input shows up here, before work."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from lprbench.bench.platform import Platform
from lprbench.bench.sampling import limit_dataset
from lprbench.bench.suite import Suite
from lprbench.data.records import Dataset, Split, fingerprint
from lprbench.errors import InputError
from lprbench.export.calibration import load_calibration, without_test_plates
from lprbench.export.exporter import Exporter
from lprbench.export.formats import FORMAT_OF_RUNTIME, is_quantised
from lprbench.export.probe import ExportPlates
from lprbench.export.selection import select_pairs
from lprbench.models.catalogue import resolve_model
from lprbench.models.model import REFERENCE_VARIANT, Model, Provenance
from lprbench.results.record import Role


@dataclass(frozen=True)
class PlannedEntry:
    model: Model
    label: str
    runtime: str
    precision: str
    unsupported_reason: str | None


@dataclass(frozen=True)
class PlannedDataset:
    dataset: Dataset
    whole: Dataset
    """Before any limit, which must not change how a model is exported."""
    role: Role | None
    fingerprints: dict[Split, str]
    """Taken before any limit, so that they match what a checkpoint says it has seen."""
    own_name: str
    """The name that training would have recorded, whatever the suite calls it."""

    def was_seen_by(self, provenance: Provenance) -> bool:
        """Whether the plates to be scored trained or chose these weights."""
        # A set without splits trained whole, and one corrected label changes its fingerprint.
        same_set = not self.dataset.has_splits and self.own_name in provenance.trained_on
        return self.fingerprints["test"] in provenance.seen or (same_set and not self.role)

    def role_for(self, provenance: Provenance | None) -> Role | None:
        if self.role or not (provenance and provenance.trained_on):
            return self.role
        seen = {split for split, each in self.fingerprints.items() if each in provenance.seen}
        # `us-crops/test` and `us-crops/train` are splits of one dataset.
        names = {name.partition("/")[0] for name in (self.own_name, self.dataset.name)}
        if "train" in seen or any(n.partition("/")[0] in names for n in provenance.trained_on):
            return "intra"
        # A set that chose the weights was not trained on, but neither is it unseen.
        return None if seen else "cross"


@dataclass(frozen=True)
class Plan:
    suite: Suite
    platform: Platform
    threads: int
    export_folder: Path
    datasets: list[PlannedDataset]
    entries: list[PlannedEntry]
    calibration: Dataset | None

    def plates_for(self, model: Model) -> ExportPlates:
        datasets = [planned.whole for planned in self.datasets]
        if not any(is_quantised(entry.precision) for entry in self.entries):
            return ExportPlates(model, datasets)
        if self.calibration:
            return ExportPlates(model, datasets, [self.calibration])
        # As in every choice, cross sets stay out while there are intra sets.
        roles = [planned.role_for(model.provenance) for planned in self.datasets]
        barred = "cross" if "intra" in roles else ""
        choosing = [each for each, role in zip(datasets, roles, strict=True) if role != barred]
        return ExportPlates(model, datasets, without_test_plates(choosing, datasets))


def make_plan(suite: Suite, platform: Platform, export_folder: Path) -> Plan:
    entries = [
        entry
        for label, model in resolve_models(suite.models).items()
        for entry in _entries(Exporter(model, export_folder), label, suite, platform)
    ]
    threads = suite.threads or platform.default_threads()
    datasets = _datasets(suite)
    scored = [planned.whole for planned in datasets]
    tasks = {entry.model.contract.task for entry in entries}
    calibration = load_calibration(suite.calibrate, scored, tasks) if suite.calibrate else None
    return Plan(suite, platform, threads, export_folder, datasets, entries, calibration)


def resolve_models(references: Sequence[str]) -> dict[str, Model]:
    """Each distinct model, under a label that tells it from the others."""
    models = {(model.name, model.sha256): model for model in map(resolve_model, references)}
    uses = Counter(map(_plain_label, models.values()))
    return {
        label if uses[label := _plain_label(model)] == 1 else f"{label}#{model.sha256[:6]}": model
        for model in models.values()
    }


def _plain_label(model: Model) -> str:
    variant = model.provenance.variant if model.provenance else REFERENCE_VARIANT
    name = model.name if variant in (REFERENCE_VARIANT, model.name) else f"{model.name}@{variant}"
    return name + model.size_suffix


def _entries(
    exporter: Exporter, label: str, suite: Suite, platform: Platform
) -> list[PlannedEntry]:
    candidates = [
        (runtime, precision)
        for runtime in suite.runtimes or platform.runtimes
        for precision in suite.precisions or platform.runtimes.get(runtime, ("fp32",))
    ]
    named = (suite.runtimes, suite.precisions)
    choices = select_pairs(
        candidates, named, partial(_unsupported_reason, exporter, platform), suite.leave_out
    )
    return [PlannedEntry(exporter.model, label, *pair, reason) for pair, reason in choices]


def _unsupported_reason(
    exporter: Exporter, platform: Platform, runtime: str, precision: str
) -> str | None:
    offered = {str(name): precisions for name, precisions in platform.runtimes.items()}
    if precision not in offered.get(runtime, ()):
        return f"the platform '{platform.name}' does not offer {runtime} at {precision}"
    if runtime in FORMAT_OF_RUNTIME:
        return exporter.unsupported_reason(FORMAT_OF_RUNTIME[runtime], precision)
    if precision not in ("fp32", "fp16"):
        return f"{runtime} runs only at fp32 and fp16"
    if exporter.model.graph_file:
        return "an ONNX or TFLite file has no PyTorch network"
    return exporter.missing_extra()


def _datasets(suite: Suite) -> list[PlannedDataset]:
    planned: dict[str, PlannedDataset] = {}
    for source in suite.datasets:
        dataset = source.load()
        own_name, dataset.name = dataset.name, source.name or dataset.name
        if dataset.name in planned:
            raise InputError(
                f"Two datasets are named '{dataset.name}'. Rename a folder, or list them in a "
                "suite with a 'name' each."
            )
        if not dataset.split("test"):
            dataset = _as_test_split(dataset)
        splits = {sample.split for sample in dataset.samples}
        prints = {split: fingerprint(dataset.split(split)) for split in splits}
        limited = limit_dataset(dataset, suite.limit) if suite.limit else dataset
        planned[dataset.name] = PlannedDataset(limited, dataset, source.role, prints, own_name)
    return list(planned.values())


def _as_test_split(dataset: Dataset) -> Dataset:
    """Someone who names a lone training or validation folder wants those plates scored."""
    splits = " and ".join(sorted({sample.split for sample in dataset.samples}))
    note = f"There is no test split, so its {splits} plates were scored. Models may have seen them."
    samples = [replace(sample, split="test") for sample in dataset.samples]
    return replace(dataset, samples=samples, notes=[*dataset.notes, note])

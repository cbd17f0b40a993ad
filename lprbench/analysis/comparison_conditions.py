"""What differs between two runs: what spoils a comparison, and what merely explains it."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from lprbench.analysis.comparison_entry import ComparedEntry
from lprbench.analysis.comparison_schema import ComparedResult, Difference, Obstacle
from lprbench.results.schema import DatasetRecord, Entry, Result

_OF_THE_PLATFORM = (
    *("board", "cpu", "gpu", "cores", "system", "release"),
    *("power_mode", "governor", "clocks_pinned"),
)
# The names under which runtimes report their versions, where those are not their own.
_LIBRARIES = {"torch-cuda-graph": ("torch",), "tflite": ("ai-edge-litert", "tflite-runtime")}


def describe_result(name: str, result: Result) -> ComparedResult:
    ran = [entry for entry in result.entries if entry.status == "ok"]
    return ComparedResult(
        name=name,
        platform=result.platform,
        created=result.created,
        complete=result.complete,
        redacted=result.redacted,
        timing=result.timing,
        gpus=sorted({entry.gpu for entry in ran if entry.gpu}),
        threads=sorted({entry.threads for entry in ran if entry.threads}),
        runtimes=sorted(set(map(_runtime_with_version, ran))),
    )


def _runtime_with_version(entry: Entry) -> str:
    libraries = (entry.runtime, *_LIBRARIES.get(entry.runtime, ()))
    versions = (entry.versions[name] for name in libraries if name in entry.versions)
    return f"{entry.runtime} {next(versions, '')}".strip()


def same_datasets(first: Result, other: Result, task: str) -> dict[str, str]:
    """The first result's name for each dataset of the other that sets the very same task."""
    names = {}
    for dataset in other.datasets:
        twins = [each.name for each in first.datasets if _are_twins(each, dataset, task)]
        if twins:
            names[dataset.name] = dataset.name if dataset.name in twins else twins[0]
    return names


def _are_twins(first: DatasetRecord, other: DatasetRecord, task: str) -> bool:
    task = "ocr" if task == "ensemble" else task
    if task == "ocr" and _crops(first) != _crops(other):
        return False
    if task in first.sha256_by_task and task in other.sha256_by_task:
        return first.sha256_by_task[task] == other.sha256_by_task[task]
    return first.sha256 == other.sha256


def _crops(dataset: DatasetRecord) -> tuple[str | None, int]:
    plates = dataset.plates.get("test")
    return dataset.cropped_by, len(plates.truths) if plates else 0


def unshared_datasets(first: Result, other: Result, task: str) -> list[str]:
    return [
        dataset.name
        for own, rest in ((first, other), (other, first))
        for dataset in own.datasets
        if not any(_are_twins(dataset, each, task) for each in rest.datasets)
    ]


def timing_changes(first: Result, other: Result) -> list[str]:
    # More processes measure the same thing more surely, so their number is no obstacle.
    before, after = (
        each.timing.model_dump(exclude={"processes"}) if each.timing else {}
        for each in (first, other)
    )
    changes = _changes(before, after)
    if changes and not (before and after):
        return ["one of them does not say how it timed"]
    return [f"{key} is {now} and was {then}" for key, then, now in changes]


def entry_obstacles(before: ComparedEntry, after: ComparedEntry) -> set[Obstacle]:
    first, other = before.entry, after.entry
    obstacles: set[Obstacle] = set()
    if _weights(first) != _weights(other):
        obstacles.add("weights")
    if first.energy and other.energy and first.energy.covers != other.energy.covers:
        obstacles.add("sensor")
    return obstacles


def _weights(entry: Entry) -> tuple[object, ...]:
    # Seeded weights take a new hash whenever the networks' code changes, but cost the same.
    identity = entry.weights_sha256 if entry.trained else entry.params
    parts = entry.composition and entry.composition.model_dump(exclude={"predicted"})
    return entry.model, entry.trained, identity, parts


def differences(
    name: str, first: Result, other: Result, pairs: Iterable[tuple[Entry, Entry]]
) -> list[Difference]:
    """Those of the whole run, then those of the pairs of matching entries."""
    concerned: dict[tuple[str, Any, Any], list[str]] = defaultdict(list)
    concerned.update({each: [] for each in _changes(_of_result(first), _of_result(other))})
    for before, after in pairs:
        for change in _changes(_of_entry(before), _of_entry(after)):
            concerned[change].append(f"{after.label} on {after.runtime} {after.precision}")
    return [
        Difference(
            result=name, condition=condition, first=_text(then), value=_text(now), entries=entries
        )
        for (condition, then, now), entries in concerned.items()
    ]


def _of_result(result: Result) -> dict[str, Any]:
    return {key.replace("_", " "): getattr(result.platform, key) for key in _OF_THE_PLATFORM} | {
        "processes an entry": result.timing and result.timing.processes,
        "lprbench version": result.lprbench_version,
    }


def _of_entry(entry: Entry) -> dict[str, Any]:
    tracking = next((scores.tracking for scores in (entry.pipeline or {}).values()), {})
    return {
        "threads": entry.threads,
        "arithmetic": entry.arithmetic,
        "provider": entry.provider,
        "entry's gpu": entry.gpu,
        "INT8 calibration": entry.quantisation and entry.quantisation.calibrated_on,
        **{f"{library} version": version for library, version in entry.versions.items()},
        **{f"tracking's {setting}": str(value) for setting, value in tracking.items()},
    }


def _changes(before: dict[str, Any], after: dict[str, Any]) -> list[tuple[str, Any, Any]]:
    keys = (key for key in before | after if before.get(key) != after.get(key))
    return [(key, before.get(key), after.get(key)) for key in keys]


def _text(value: object) -> str | None:
    return None if value is None else str(value)

"""The members of a result: one for each set of trained OCR weights."""

import math
import sys
from collections import defaultdict
from collections.abc import Callable

from lprbench.analysis.pool import Member, PlateSet, Pool
from lprbench.device.pipeline.text import normalise
from lprbench.errors import InputError, choices_hint
from lprbench.results.record import Role
from lprbench.results.schema import Entry, Result

Requirement = tuple[Callable[[Entry], bool], str]
"""A test of an entry, and the reason to give when none of a model's entries passes it."""


def pool_from_result(
    result: Result, runtime: str | None = None, precision: str | None = None
) -> Pool:
    """Each model joins through its fastest `ok` entry of the given runtime and precision."""
    usable, left_out = usable_entries(result, runtime, precision)
    fastest = [min(entries, key=lambda entry: _latency(entry) or math.inf) for entries in usable]
    return pool_of_entries(result, fastest, left_out)


def usable_entries(
    result: Result, runtime: str | None, precision: str | None, *further: Requirement
) -> tuple[list[list[Entry]], dict[str, str]]:
    """For each model the entries that can vote, and the reason for each model that has none."""
    readers = [entry for entry in result.entries if entry.task == "ocr"]
    _check_measured("runtime", runtime, {entry.runtime for entry in readers})
    _check_measured("precision", precision, {entry.precision for entry in readers})
    by_label = defaultdict(list)
    for entry in readers:
        by_label[entry.label].append(entry)

    requirements = [*_requirements(readers, runtime, precision), *further]
    usable, left_out = [], {}
    for label, entries in by_label.items():
        for holds, reason in requirements:
            entries = list(filter(holds, entries))
            if not entries:
                left_out[label] = reason
                break
        else:
            usable.append(entries)
    return usable, left_out


def pool_of_entries(result: Result, voters: list[Entry], left_out: dict[str, str]) -> Pool:
    notes = [] if result.complete else ["The run was cut short, so models may be missing."]
    members = [member_of(entry) for entry in voters]
    plate_sets = _plate_sets(result, voters)
    if cut := {each.name: each.cropped_by for each in result.datasets if each.cropped_by}:
        notes.append(
            f"The crops of {', '.join(cut)} were cut by {', '.join(dict.fromkeys(cut.values()))}, "
            "so the plates that it missed count as wrong."
        )
    return Pool(members, plate_sets, result.platform, left_out, notes, result.redacted)


def _check_measured(option: str, given: str | None, measured: set[str]) -> None:
    if given is not None and measured and given not in measured:
        hint = choices_hint(given, sorted(measured))
        raise InputError(f"No OCR entry of the result has the {option} '{given}'. {hint}")


def _requirements(
    readers: list[Entry], runtime: str | None, precision: str | None
) -> list[Requirement]:
    def matches(entry: Entry) -> bool:
        return runtime in (None, entry.runtime) and precision in (None, entry.precision)

    def tested_on(entry: Entry) -> set[str]:
        return {name for name, splits in entry.readings.items() if "test" in splits}

    usable = [e for e in readers if e.trained and e.status == "ok" and matches(e)]
    datasets = {name for entry in usable for name in tested_on(entry)}
    wanted = " ".join(filter(None, [runtime, precision]))
    return [
        (lambda entry: entry.trained, "its weights are untrained"),
        (matches, f"it has no {wanted} entry"),
        (lambda entry: entry.status == "ok", "it failed or was unsupported"),
        (lambda entry: bool(tested_on(entry)), "the result holds none of its readings"),
        (lambda entry: tested_on(entry) == datasets, "it did not read every dataset"),
    ]


def _latency(entry: Entry) -> float | None:
    return entry.latency_ms.mean if entry.latency_ms else None


def member_of(entry: Entry) -> Member:
    peak, share = entry.peak_memory_bytes, entry.model_memory_bytes
    return Member(
        name=entry.label,
        model=entry.model,
        runtime=entry.runtime,
        precision=entry.precision,
        weights_sha256=entry.weights_sha256,
        latency_ms=_latency(entry),
        timed_on_a_busy_machine=entry.timed_on_a_busy_machine,
        flags=list(entry.flags),
        threads=entry.threads,
        input_shape=entry.input_shape,
        pre_ms=entry.latency_ms.pre if entry.latency_ms else None,
        post_ms=entry.latency_ms.post if entry.latency_ms else None,
        model_memory_bytes=share,
        runtime_memory_bytes=None if peak is None or share is None else peak - share,
        joules=entry.energy.joules if entry.energy else None,
        size_bytes=entry.size_bytes,
    )


def _plate_sets(result: Result, voters: list[Entry]) -> list[PlateSet]:
    plate_sets = []
    for dataset in result.datasets:
        for split, plates in dataset.plates.items():
            columns = [entry.readings.get(dataset.name, {}).get(split) for entry in voters]
            readings = [column for column in columns if column is not None]
            if plates.truths and len(readings) == len(voters):
                plate_sets.append(
                    PlateSet(
                        dataset.name,
                        split,
                        _role(dataset.name, voters),
                        _normalised(plates.truths),
                        [_normalised(column.texts) for column in readings],
                        [column.confidences for column in readings],
                        plates.groups,
                        frozenset(plates.missed),
                        # The whole dataset's hash changes with what else a run measures.
                        dataset.test_fingerprint or dataset.sha256,
                    )
                )
    return plate_sets


def _normalised(texts: list[str]) -> list[str]:
    # Most members read the same text, and one copy of it is enough.
    return [sys.intern(normalise(text)) for text in texts]


def _role(dataset: str, voters: list[Entry]) -> Role | None:
    """Intra if any member trained on the set; cross only if every member is known not to have."""
    roles = set()
    for entry in voters:
        scores = {**(entry.validation_accuracy or {}), **(entry.accuracy or {})}
        roles.add(scores[dataset].role if dataset in scores else None)
    if "intra" in roles:
        return "intra"
    return "cross" if roles == {"cross"} else None

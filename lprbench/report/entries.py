"""A result in the terminal."""

from collections.abc import Iterator

from rich.table import Table

from lprbench.report.cells import (
    MISSING,
    UNTRAINED_NOTE,
    entry_form,
    entry_name,
    make_table,
    milliseconds,
    percent,
    rate_interval,
    three_digits,
)
from lprbench.report.costs import cost_tables
from lprbench.report.pipeline_tables import pipeline_tables
from lprbench.results.schema import Entry, Latency, OcrAccuracy, Quantisation, Result


def entry_tables(result: Result) -> Iterator[tuple[str, Table]]:
    """Each table with its heading."""
    measured = [entry for entry in result.entries if entry.status == "ok"]
    if sized := {entry.label: entry for entry in measured if not entry.composition}:
        yield "Models", _models(list(sized.values()))
    yield _speed_heading(result, measured), _speed(result.entries)
    yield from cost_tables(measured)
    yield from pipeline_tables(result)
    for dataset in result.datasets:
        name = dataset.name
        readers = [(e, e.accuracy[name]) for e in measured if e.accuracy and name in e.accuracy]
        if readers:
            yield f"Reading {name}: {readers[0][1].n:,} test plates", _reading(readers)
        if detectors := [entry for entry in measured if name in (entry.detection or {})]:
            yield (
                f"Detection on {name}: {dataset.scenes['test']:,} test images",
                _detection(detectors, name),
            )


def entry_remarks(result: Result) -> list[str]:
    """What the tables have no room for, each said once."""
    remarks = []
    for entry in result.entries:
        if entry.reason:
            remarks.append(describe_refusal(entry))
        if not entry.trained:
            remarks.append(UNTRAINED_NOTE)
        remarks += [
            f"{entry_name(entry)} on {entry_form(entry)}: {flag}: {advice}"
            for flag, advice in entry.flags.items()
        ]
        remarks += [f"{entry.label}: {note}" for note in entry.notes]
        remarks += [
            f"{entry.label}: {scores.out_of_alphabet:,} plates of {name} have a character "
            "outside its alphabet, and count as wrong."
            for name, scores in (entry.accuracy or {}).items()
            if scores.out_of_alphabet
        ]
        if entry.quantisation:
            remarks.append(_describe_int8(entry, entry.quantisation))
        if entry.uncounted_operators:
            remarks.append(
                f"{entry.label}: FLOPs leave out {', '.join(entry.uncounted_operators)}."
            )
    return list(dict.fromkeys(remarks))


def _describe_int8(entry: Entry, int8: Quantisation) -> str:
    caveat = "" if entry.trained else " Trained weights may keep some in floating point."
    return (
        f"{entry.label} on {entry_form(entry)}: "
        f"{int8.int8_layers} of {int8.int8_layers + len(int8.float_layers)} layers are INT8, "
        f"calibrated on {int8.images} images of {int8.calibrated_on}.{caveat}"
    )


def describe_refusal(entry: Entry) -> str:
    return f"{entry.label} on {entry_form(entry)}: {entry.status}: {entry.reason}"


def _models(entries: list[Entry]) -> Table:
    rows = (
        [
            entry_name(entry),
            "x".join(map(str, (entry.input_shape or [])[1:])),
            MISSING if entry.params is None else f"{entry.params:,}",
            three_digits(entry.flops, 1e9),
        ]
        for entry in entries
    )
    return make_table(["Model"], ["Input", "Params", "GFLOPs"], rows)


def _speed_heading(result: Result, measured: list[Entry]) -> str:
    platform = result.platform
    threads = " or ".join(sorted({str(entry.threads) for entry in measured}))
    gpus = sorted({entry.gpu for entry in measured if entry.gpu})
    conditions = filter(
        None,
        [
            platform.board,
            platform.power_mode,
            *gpus,
            platform.cpu,
            threads and f"threads: {threads}",
        ],
    )
    return f"Speed at batch 1 on {platform.title} ({', '.join(conditions)})"


def _speed(entries: list[Entry]) -> Table:
    rows = (
        [
            entry_name(entry),
            entry_form(entry),
            entry.arithmetic or MISSING if entry.status == "ok" else entry.status,
            three_digits(entry.size_bytes, 1e6),
            three_digits(entry.peak_memory_bytes, 1e6),
            milliseconds(entry.latency_ms.mean if entry.latency_ms else None),
            _margin(entry.latency_ms),
            milliseconds(entry.latency_ms.p99 if entry.latency_ms else None),
            three_digits(entry.fps) + ("!" if entry.flags else ""),
        ]
        for entry in entries
    )
    figures = ["Ran in", "Size\nMB", "Memory\nMB", "Mean\nms", "95%\n±", "p99\nms", "FPS"]
    return make_table(["Model", "Runtime"], figures, rows)


def _margin(latency: Latency | None) -> str:
    if not (latency and latency.interval):
        return MISSING
    return f"{latency.interval[1] / latency.mean - 1:.1%}"


def _reading(scored: list[tuple[Entry, OcrAccuracy]]) -> Table:
    rows = (
        [
            entry.label,
            entry_form(entry),
            percent(scores.recognition_rate),
            rate_interval(scores.recognition_rate_interval),
            percent(scores.recognition_rate_folded),
            percent(scores.character_accuracy),
            percent(scores.cer),
            f"{scores.edit_distance:.3f}",
        ]
        for entry, scores in scored
    )
    figures = ["Plates\nright", "95%\ninterval", "Folded", "Chars\nright", "CER", "Edits"]
    return make_table(["Model", "Runtime"], figures, rows)


def _detection(entries: list[Entry], dataset: str) -> Table:
    scored = [(entry, entry.detection[dataset]) for entry in entries if entry.detection]
    rows = (
        [
            entry.label,
            entry_form(entry),
            iou,
            *map(percent, (at.precision, at.recall, at.f1, at.ap)),
        ]
        for entry, scores in scored
        for iou, at in (("0.5", scores.iou_50), ("0.7", scores.iou_70))
    )
    return make_table(["Model", "Runtime"], ["IoU", "Precision", "Recall", "F1", "AP"], rows)

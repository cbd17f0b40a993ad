"""An error analysis as tables."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from lprbench.analysis.error_schema import (
    ERROR_TYPES,
    Confusion,
    DatasetErrors,
    ErrorAnalysis,
    GalleryPlate,
    Misreading,
    TypeCounts,
)
from lprbench.analysis.suspected_labels import MIN_SURE_MODELS, SURE
from lprbench.report.error_wording import GAP, basis, count, form_of, share
from lprbench.report.table import Cell, Table
from lprbench.report.temporal_tables import failure_table, stability_table, sweep_table

_CONFUSIONS, _SUSPECTED, _READINGS = 6, 20, 3


def error_tables(analysis: ErrorAnalysis, dataset: DatasetErrors) -> Iterator[Table]:
    """Those of one dataset that have something to show."""
    title = f"Errors on {dataset.name}, on {analysis.platform}: {basis(analysis)}"
    yield Table(title, notes=[*dataset.notes, *filter(None, [dataset.box_note])])
    if dataset.readers:
        yield _reader_types(dataset)
        if dataset.confusions:
            yield _confusions(dataset)
        yield _suspected(dataset)
    if dataset.worst:
        yield _plates("The worst plates", dataset.worst)
    if dataset.sweep:
        yield sweep_table(dataset.sweep, analysis.folded)
    if dataset.pipelines:
        yield _pipeline_types(dataset)
    if any(pipeline.stability for pipeline in dataset.pipelines):
        yield stability_table(dataset.pipelines)
    if any(pipeline.failures for pipeline in dataset.pipelines):
        yield failure_table(dataset.pipelines)


def marked(reading: Misreading) -> str:
    """`AB[8]1[_]`: wrong characters in brackets."""
    return "".join(read if read == own else f"[{read or GAP}]" for own, read in reading.aligned)


def _type_table(title: str, names: list[str], rows: list[tuple[list[Cell], TypeCounts]]) -> Table:
    """Types that never occur, as Hangul on Latin plates, get no column."""
    kinds = [kind for kind in ERROR_TYPES if any(counts.types[kind] for _, counts in rows)]
    return Table(
        f"{title} (Paper K's Table 11)",
        [*names, "Wrong", *map(str.capitalize, kinds)],
        [[*own, count(c.wrong), *(share(c.types[k], c.wrong) for k in kinds)] for own, c in rows],
    )


def _reader_types(dataset: DatasetErrors) -> Table:
    first = dataset.readers[0]
    table = _type_table(
        f"Error types, as shares of the wrong among {first.n:,} plates",
        ["Model", "Runtime"],
        [([each.name, form_of(each)], each) for each in dataset.readers],
    )
    note = f"The detector missed {first.missed:,} more, which are not reading errors."
    return replace(table, notes=[note] if first.missed else [])


def _pipeline_types(dataset: DatasetErrors) -> Table:
    table = _type_table(
        "Pipelines' error types by frame, as shares of the wrong",
        ["Pipeline", "Runtime", "Vote", "Missed", "Read"],
        [
            ([each.name, form_of(each), vote, count(counts.missed), count(counts.n)], counts)
            for each in dataset.pipelines
            for vote, counts in each.by_vote.items()
        ],
    )
    return replace(table, grouped_by=2)


def _confusions(dataset: DatasetErrors) -> Table:
    def commonest(confusions: list[Confusion]) -> str:
        shown = confusions[:_CONFUSIONS]
        return ", ".join(f"{c.truth or GAP}→{c.read or GAP} {c.count:,}" for c in shown)

    rows = [[each.name, commonest(each.confusions)] for each in dataset.readers]
    pooled = [["All together", commonest(dataset.confusions)]] if len(rows) > 1 else []
    return Table(
        f"The commonest confusions, from label to reading. {GAP} is no character",
        ["Model", "Confusions, each with its count"],
        [*rows, *pooled],
    )


def _suspected(dataset: DatasetErrors) -> Table:
    if dataset.label_checkers < MIN_SURE_MODELS:
        return Table("Labels were not checked, which takes two independent models.")
    plates = dataset.suspected_labels
    if not plates:
        return Table(f"No label is suspected by the {dataset.label_checkers} independent models.")
    notes = [
        f"Most models agree on another text, and two or more are at least {SURE:.0%} sure. "
        "They may share a fault, so look at each picture."
    ]
    if len(plates) > _SUSPECTED:
        notes.append(f"The JSON lists the other {len(plates) - _SUSPECTED:,}.")
    return _plates(f"Suspected labels: {len(plates):,}", plates[:_SUSPECTED], notes)


def _plates(title: str, plates: Sequence[GalleryPlate], notes: Sequence[str] = ()) -> Table:
    def readings(plate: GalleryPlate) -> str:
        shown = ", ".join(f"{marked(r)} ×{len(r.models)}" for r in plate.readings[:_READINGS])
        return shown + ", …" * (len(plate.readings) > _READINGS)

    rows = [[p.image, p.truth, f"{p.wrong} of {p.models}", readings(p)] for p in plates]
    return Table(title, ["Image", "Label", "Against", "Read as"], rows, notes)

"""The two papers' figures, as printed, in lprbench's units. None of them was measured here."""

import csv
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from lprbench.results.record import Record
from lprbench.results.schema import Entry

CITATIONS = {
    "Paper F": "R. Laroca et al., Leveraging Model Fusion for Improved License Plate Recognition, "
    "CIARP 2023, pp. 60-75",
    "Paper K": "S. Lee and G. Park, A Comparative Study of OCR Architectures for Korean License "
    "Plate Recognition: CNN–RNN-Based Models and MobileNetV3–Transformer-Based Models, "
    "Sensors 26(4), 1208, 2026, doi:10.3390/s26041208",
}
_QUADRO = "NVIDIA Quadro RTX 8000, AMD Ryzen Threadripper 1920X"
_RTX = "NVIDIA GeForce RTX 2080 Ti"
_UNSTATED = "not stated"
_F_CROPS = "Read from YOLOv4's crops; ensembles were chosen on these test plates."
_K_METRICS = "Trained for each dataset. The paper does not define its metrics."


class PublishedRow(Record):
    subject: str
    """The model or ensemble, as the paper names it."""
    model: str | None = None
    """The catalogue's name for that architecture. None for an ensemble."""
    dataset: str | None = None
    strategy: str | None = None
    ranking: str | None = None
    members: int | None = None
    figures: dict[str, float]


class PublishedTable(Record):
    source: Literal["published"] = "published"
    paper: str
    table: int
    title: str
    citation: str
    hardware: str
    note: str
    rows: list[PublishedRow]


class _Source(NamedTuple):
    paper: str
    table: int
    file: str
    title: str
    hardware: str
    note: str


# fmt: off
_SOURCES = [
    _Source("Paper F", 3, "f3", "Recognition rate on sets that were trained on", _QUADRO,
            f"{_F_CROPS} CR-NET and Fast-OCR were not trained on RodoSol-ALPR."),
    _Source("Paper F", 4, "f4", "Mean recognition rate of the top models", _QUADRO, _F_CROPS),
    _Source("Paper F", 5, "f5", "Recognition rate on sets never seen", _QUADRO, _F_CROPS),
    _Source("Paper F", 6, "f6-models", "Speed of each model", _QUADRO, "Means of five runs."),
    _Source("Paper F", 6, "f6-ensembles", "Speed of the top models under mv-hc", _QUADRO,
            "An ensemble's time is the sum of its members'."),
    _Source("Paper K", 2, "k2", "Size", _UNSTATED,
            "Printed as approximate. lprbench counts otherwise: see 'lprbench models'."),
    _Source("Paper K", 4, "k4", "v4 on a GPU", _RTX, f"Means of three runs. {_K_METRICS}"),
    _Source("Paper K", 5, "k5", "v7 on a GPU", _RTX,
            f"Means of three runs, with a decoder depth that varies by dataset. {_K_METRICS}"),
    _Source("Paper K", 6, "k6", "v4 and v7 on a Jetson Nano", "Jetson Nano", _K_METRICS),
    _Source("Paper K", 7, "k7", "v4 and v7 on a Raspberry Pi 5", "Raspberry Pi 5", _K_METRICS),
    _Source("Paper K", 8, "k8", "The fixed-backbone ablation", _UNSTATED,
            f"The best run. {_K_METRICS}"),
    _Source("Paper K", 13, "k13", "v7 by decoder size", _UNSTATED,
            "The catalogue's model has 7 layers and 7 heads."),
]
# fmt: on


def published_tables() -> list[PublishedTable]:
    return [
        PublishedTable(
            paper=each.paper,
            table=each.table,
            title=each.title,
            citation=CITATIONS[each.paper],
            hardware=each.hardware,
            note=each.note,
            rows=_read(each.file),
        )
        for each in _SOURCES
    ]


def published_beside(entries: Sequence[Entry]) -> tuple[list[PublishedTable], list[str]]:
    """The rows on the models of these entries, or all where there are none; and notes on them."""
    tables = published_tables()
    in_papers = {row.model for table in tables for row in table.rows if row.model}
    wanted: set[str | None] = {entry.model for entry in entries if entry.model in in_papers}
    notes = [
        "Published figures are the papers' own, from their weights, data and hardware. "
        "They were not measured here, and enter no ratio or gate."
    ]
    if any("-mini" in entry.model for entry in entries):
        notes.append("A -mini is a narrower network, not the paper's model: none is its figure.")
    if not wanted:
        return tables, [*notes, "No model here is one of the papers', so all tables are shown."]
    if any(entry.task == "ensemble" for entry in entries):
        wanted.add(None)
    for table in tables:
        table.rows = [row for row in table.rows if row.model in wanted]
    return [table for table in tables if table.rows], notes


def _read(name: str) -> list[PublishedRow]:
    with Path(__file__).with_name(f"{name}.csv").open(encoding="utf-8", newline="") as file:
        return [_row(cells) for cells in csv.DictReader(file)]


def _row(cells: dict[str, str]) -> PublishedRow:
    names = {key: cell for key, cell in cells.items() if key in PublishedRow.model_fields and cell}
    figures = {key: cell for key, cell in cells.items() if key not in PublishedRow.model_fields}
    return PublishedRow.model_validate(names | {"figures": figures})

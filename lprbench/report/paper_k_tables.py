"""Paper K's tables: for each dataset and model, the measured rows and then the published ones."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from lprbench.analysis.comparison_figures import doubts_on
from lprbench.analysis.published import PublishedTable, published_tables
from lprbench.analysis.seeds import by_seeds
from lprbench.report.cells import entry_form
from lprbench.report.seed_cells import DETECTION, READING, SIZE, Figure
from lprbench.report.table import Cell, Table, number
from lprbench.results.schema import Entry, Result
from lprbench.results.variants import Variant

_DATASETS = {"AI-HUB": "AI-HUB", "RodoSol-ALPR": "RodoSol", "UFPR-ALPR": "UFPR"}
"""With their names in the published rows."""
_ABLATION_ARM = "resnet-transformer"
_DECODER_TABLE = 13
_OWN_DECODER = {"layers": 7, "heads": 7}


def paper_k_tables(result: Result) -> Iterator[Table]:
    # Only a model of one dataset answers the paper's questions.
    entries = [entry for entry in result.entries if _variant(entry).dataset]
    readers = [entry for entry in entries if entry.task == "ocr"]
    plain = [entry for entry in readers if not _variant(entry).options]
    if detectors := [entry for entry in entries if entry.task == "detection"]:
        note = (
            "Published, in words and charts only: F1 over 99.8% on AI-HUB and RodoSol-ALPR and "
            "about 89% to 92% on UFPR-ALPR, at an IoU that is not stated."
        )
        yield _table("Figures 5 to 9: detection at IoU 0.5", detectors, DETECTION, [], note)
    if plain:
        yield _sizes(plain)
    if main := [entry for entry in plain if not entry.model.startswith(_ABLATION_ARM)]:
        note = "The paper's v7 has another decoder depth on each dataset. Here it has one."
        yield _table("Tables 4 to 7: v4 against v7", main, READING, [4, 5, 6, 7], note)
    if len(main) < len(plain):
        arms = [entry for entry in plain if entry.model.startswith("resnet-")]
        note = (
            "The LSTM arm is v4 itself. The paper gives only that arm, and only its best run; "
            "no run is picked here."
        )
        yield _table("Table 8: decoders on one backbone", arms, READING, [8], note)
    if varied := {_subject(entry) for entry in readers if _variant(entry).options}:
        swept = [entry for entry in readers if _subject(entry) in varied]
        swept.sort(key=lambda entry: list((_variant(entry).options or _OWN_DECODER).values()))
        note = "The model without layers and heads in its name is that of Tables 4 to 7."
        yield _table("Table 13: decoder sizes", swept, READING, [_DECODER_TABLE], note)
    yield Table("How Paper K's tables were made", notes=_notes(result))


def _table(
    title: str, entries: list[Entry], figures: list[Figure], numbers: list[int], note: str
) -> Table:
    groups: dict[tuple[str, str], list[list[Entry]]] = defaultdict(list)
    for label, seeds in by_seeds(sorted(entries, key=lambda entry: _subject(entry)[0])):
        groups[_subject(seeds[0])[0], label].append(seeds)
    published, rows = _published(numbers), []
    for (dataset, label), forms in groups.items():
        own = [_measured_row(seeds, figures, dataset) for seeds in forms]
        for row in (*own, *_published_rows(published, forms[0][0], figures)):
            rows.append([dataset, label, *row])
    columns = ["Dataset", "Model", "Source", "Ran in", "Seeds", *(each.title for each in figures)]
    return Table(f"Paper K, {title}", columns, rows, [note], grouped_by=2)


def _measured_row(seeds: list[Entry], figures: list[Figure], dataset: str) -> list[Cell]:
    measured = [entry for entry in seeds if entry.status == "ok"]
    ran_in = sorted({entry.arithmetic or "" for entry in measured}) or [seeds[0].status]
    of_all = "{}" if len(measured) == len(seeds) else f"{{}} of {len(seeds)}"
    cells = [figure.over(measured, dataset) for figure in figures]
    return [entry_form(seeds[0]), "/".join(ran_in), number(len(measured), of_all.format), *cells]


def _published_rows(
    tables: Sequence[PublishedTable], entry: Entry, figures: list[Figure]
) -> Iterator[list[Cell]]:
    dataset, model = _subject(entry)
    size = _variant(entry).options or _OWN_DECODER
    decoder = f" {size.get('layers')}/{size.get('heads')} "
    for table in tables:
        for row in table.rows:
            same_size = table.table != _DECODER_TABLE or decoder in row.subject
            if same_size and (row.model, row.dataset) == (model, _DATASETS.get(dataset)):
                hardware = table.hardware.removeprefix("NVIDIA GeForce ")
                where = "" if hardware == "not stated" else f", {hardware}"
                cells = [each.published(row) for each in figures]
                yield [f"published: {row.subject}{where}", "", "", *cells]


def _sizes(entries: list[Entry]) -> Table:
    (published,) = _published([2])
    counted = {entry.label.partition("#")[0]: entry for entry in entries if entry.params}
    rows: list[list[Cell]] = [
        [label, "measured", *(figure.over([entry], "") for figure in SIZE)]
        for label, entry in counted.items()
    ]
    rows += [
        [row.subject, "published", *(each.published(row) for each in SIZE)]
        for row in published.rows
        if row.model in {entry.model for entry in entries}
    ]
    columns = ["Model", "Source", *(figure.title for figure in SIZE)]
    return Table("Paper K, Table 2: size", columns, rows, [published.note])


def _notes(result: Result) -> list[str]:
    notes = [
        "Figures are the mean ± the sample standard deviation over training seeds, on the test "
        "plates of the model's own dataset. The paper does not define its metrics.",
        "Every model of a task is timed on the same images, from all the datasets.",
    ]
    if any(map(doubts_on, result.entries)):
        notes.append("! This speed is in doubt. 'lprbench report' says why.")
    if absent := [name for name in _DATASETS if all(d.name != name for d in result.datasets)]:
        notes.append(f"Absent: {', '.join(absent)}.")
    return notes


def _published(numbers: list[int]) -> list[PublishedTable]:
    return [t for t in published_tables() if t.paper == "Paper K" and t.table in numbers]


def _variant(entry: Entry) -> Variant:
    return Variant.parse(entry.variant)


def _subject(entry: Entry) -> tuple[str, str]:
    return _variant(entry).dataset or "", entry.model

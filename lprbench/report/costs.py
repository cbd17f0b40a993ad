"""What entries cost besides their latency, and how predictions held, in the terminal."""

from collections.abc import Iterator, Sequence

from rich.table import Table

from lprbench.report.cells import (
    MISSING,
    entry_form,
    entry_name,
    make_table,
    milliseconds,
    three_digits,
)
from lprbench.results.schema import Entry, Prediction


def cost_tables(measured: Sequence[Entry]) -> Iterator[tuple[str, Table]]:
    if costs := _costs(measured):
        sensors = sorted({f"{e.energy.source}: {e.energy.covers}" for e in measured if e.energy})
        yield "Other costs" + "".join(f" ({each})" for each in sensors), costs
    predictions = [
        (entry, entry.composition.predicted)
        for entry in measured
        if entry.composition and entry.composition.predicted
    ]
    if predictions:
        yield "Recipes, predicted and measured", _predictions(predictions)


def _costs(entries: Sequence[Entry]) -> Table | None:
    columns = {
        "Load\nms": [three_digits(each.load_ms) for each in entries],
        "First call\nms": [three_digits(each.first_call_ms) for each in entries],
        "Model\nMB": [three_digits(each.model_memory_bytes, 1e6) for each in entries],
        "GPU\nMB": [three_digits(each.gpu_memory_bytes, 1e6) for each in entries],
        "Power\nW": [three_digits(e.energy.watts if e.energy else None) for e in entries],
        "Energy\nmJ": [three_digits(e.energy.joules if e.energy else None, 1e-3) for e in entries],
        "Soaked\nFPS": [three_digits(each.soak.fps if each.soak else None) for each in entries],
    }
    filled = {name: cells for name, cells in columns.items() if set(cells) - {MISSING}}
    rows = zip(map(entry_name, entries), map(entry_form, entries), *filled.values(), strict=True)
    return make_table(["Model", "Runtime"], list(filled), rows) if filled else None


def _predictions(pairs: Sequence[tuple[Entry, Prediction]]) -> Table:
    rows = []
    for entry, predicted in pairs:
        mean = entry.latency_ms.mean if entry.latency_ms else None
        error = f"{predicted.latency_ms / mean - 1:+.1%}" if mean and predicted.latency_ms else None
        rows.append(
            [
                entry.label,
                predicted.platform or MISSING,
                milliseconds(predicted.latency_ms),
                milliseconds(mean),
                error or MISSING,
                three_digits(predicted.memory_bytes, 1e6),
                three_digits(entry.peak_memory_bytes, 1e6),
            ]
        )
    figures = ["Predicted\nms", "Measured\nms", "Error", "Predicted\nMB", "Measured\nMB"]
    return make_table(["Recipe", "Predicted for"], figures, rows)

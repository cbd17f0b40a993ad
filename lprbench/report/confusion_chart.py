"""The confusion matrix of a dataset's characters, without its diagonal."""

from collections import Counter

import numpy as np
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from lprbench.analysis.error_schema import Confusion, DatasetErrors, ErrorAnalysis
from lprbench.report.error_wording import GAP, basis
from lprbench.report.fusion_chart import FONT_SIZE, GREY, shorten, write_beside
from lprbench.report.lettering import drawable

# Ten digits, 26 letters and the gap all fit.
_MAX_CHARACTERS = 40
_CELL_INCHES = 0.25


def draw_confusions(analysis: ErrorAnalysis, dataset: DatasetErrors) -> Figure:
    """For `fusion_chart.render_figure`. The dataset must have a confusion."""
    rows, columns = (_axis(dataset.confusions, side) for side in ("truth", "read"))
    counts = np.zeros((len(rows), len(columns)), int)
    for each in dataset.confusions:
        if each.truth in rows and each.read in columns:
            counts[rows.index(each.truth), columns.index(each.read)] = each.count
    most = max(counts.max(), 2)
    cell = max(_CELL_INCHES, 3 / max(*counts.shape, 6), 0.07 * len(str(most)))
    figure = Figure(figsize=(cell * len(columns), cell * len(rows)), dpi=130)
    axes = figure.add_axes((0, 0, 1, 1))
    shade = LogNorm(0.5, most)
    edges = [np.arange(len(side) + 1) - 0.5 for side in (columns, rows)]
    cells = np.ma.masked_equal(counts, 0)
    axes.pcolormesh(*edges, cells, cmap="Blues", norm=shade, edgecolors="#eeeeee", linewidth=0.4)
    axes.invert_yaxis()
    for row, column in zip(*counts.nonzero(), strict=True):
        value = counts[row, column]
        ink = "white" if shade(value) > 0.6 else "black"
        axes.text(column, row, value, ha="center", va="center", color=ink, fontsize=7, clip_on=True)
    for axis, characters in ((axes.xaxis, columns), (axes.yaxis, rows)):
        names = [drawable(each or GAP) for each in characters]
        axis.set_ticks(range(len(names)), names, fontsize=FONT_SIZE + 1)
    if any(len(label.get_text()) > 1 for label in axes.get_xticklabels()):
        axes.tick_params(axis="x", labelrotation=90)
    axes.tick_params(length=0)
    axes.spines[:].set_color("#cccccc")
    axes.set(xlabel=f"Read as ({GAP}: dropped)", ylabel=f"Label ({GAP}: added)")
    title = f"Character confusions on {drawable(shorten(dataset.name))}"
    axes.set_title(title, loc="left", fontweight="bold", pad=38)
    write_beside(axes, _subtitle(analysis, dataset, int(counts.sum())), (0, 1), (0, 32), GREY)
    return figure


def _axis(confusions: list[Confusion], side: str) -> list[str]:
    """The characters most often confused, in their alphabets' order, with the gap last."""
    totals: Counter[str] = Counter()
    for each in confusions:
        totals[getattr(each, side)] += each.count
    kept = (character for character, _ in totals.most_common(_MAX_CHARACTERS))
    return sorted(kept, key=lambda character: (not character, character))


def _subtitle(analysis: ErrorAnalysis, dataset: DatasetErrors, shown: int) -> str:
    first, total = dataset.readers[0], sum(each.count for each in dataset.confusions)
    many = len(dataset.readers) > 1
    who = f"Summed over {len(dataset.readers)} models" if many else drawable(shorten(first.name))
    part = f"{shown:,} of {total:,}" if shown < total else f"{total:,}"
    return (
        f"{who}, on {first.n:,} {basis(analysis)}\n"
        f"Wrong characters: {part}, outside collapsed or blank readings and suspected labels"
    )

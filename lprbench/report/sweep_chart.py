"""Each model's CER as known jitter and drift are added to the labelled boxes."""

import math
from itertools import cycle
from statistics import fmean

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from lprbench.analysis.box_stability import LIMITS_PX
from lprbench.analysis.error_schema import LEVELS, DatasetErrors
from lprbench.data.jitter import Kind
from lprbench.report.fusion_chart import FONT_SIZE, GREY, shorten, write_beside
from lprbench.report.lettering import drawable

# Seven colours that colour-blind readers tell apart, and nine markers, repeat only after 63.
_COLOURS = ("#0072b2", "#c44e00", "#009e73", "#cc79a7", "#222222", "#e69f00", "#56b4e9")
_MARKERS = "os^Dv<>PX"
_BANDS = ("#ffffff", "#f6f6f6", "#ebebeb")
_NAMES_IN_A_COLUMN = 20


def draw_sweep(dataset: DatasetErrors) -> Figure:
    """For `fusion_chart.render_figure`. The dataset must have a sweep."""
    figure = Figure(figsize=(9.5, 4.8), dpi=150)
    panels = figure.subplots(1, len(LIMITS_PX), sharey=True, gridspec_kw={"wspace": 0.06})
    # The key then lists the curves much as they lie, from the top.
    curves = sorted(dataset.sweep, key=lambda curve: -fmean(p.cer for p in curve.points))
    for axes, kind in zip(panels, LIMITS_PX, strict=True):
        for curve, colour, marker in zip(curves, cycle(_COLOURS), cycle(_MARKERS)):
            own = [point for point in curve.points if point.kind == kind]
            x, y = [point.pixels for point in own], [point.cer for point in own]
            axes.plot(x, y, color=colour, marker=marker, markersize=4, linewidth=1.1, clip_on=False)
    first, last = panels
    first.set_ylim(0, max(1.1 * max(p.cer for curve in curves for p in curve.points), 0.01))
    first.set_ylabel("Character error rate")
    first.yaxis.set_major_formatter(PercentFormatter(1))
    for axes, kind in zip(panels, LIMITS_PX, strict=True):
        _dress(axes, kind)
    last.legend(
        last.lines,
        [drawable(shorten(curve.name)) for curve in curves],
        loc="upper left",
        bbox_to_anchor=(1.02, 1.02),
        ncols=math.ceil(len(curves) / _NAMES_IN_A_COLUMN),
        frameon=False,
        fontsize=FONT_SIZE,
    )
    title = f"CER against jitter and drift on {drawable(shorten(dataset.name))}"
    first.set_title(title, loc="left", fontweight="bold", pad=24)
    plates = max(point.n for curve in curves for point in curve.points)
    subtitle = f"{plates:,} labelled test boxes, moved. The bands are Paper K's levels. "
    write_beside(first, subtitle + (dataset.box_note or ""), (0, 1), (0, 18), GREY)
    return figure


def _dress(axes: Axes, kind: Kind) -> None:
    low, high = LIMITS_PX[kind]
    end = max(axes.dataLim.xmax, 1.2 * high)
    for level, start, stop, colour in zip(
        LEVELS, (0, low, high), (low, high, end), _BANDS, strict=True
    ):
        axes.axvspan(start, stop, color=colour, linewidth=0, zorder=0)
        middle = (start + stop) / 2 / end
        axes.text(
            middle,
            0.99,
            level,
            transform=axes.transAxes,
            ha="center",
            va="top",
            color=GREY,
            fontsize=FONT_SIZE,
        )
    axes.set(xlim=(0, end), xlabel=f"{kind.capitalize()} (pixels)")
    axes.locator_params(axis="x", steps=[1, 2, 5, 10], nbins=5)
    axes.grid(axis="y", color="#dddddd", linewidth=0.6)
    axes.spines[["top", "right"]].set_visible(False)

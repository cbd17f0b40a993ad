"""A row for each model and a dot for each entry, so that no label has to find a free place."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from statistics import median

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from lprbench.report.cells import UNTRAINED_NOTE, printable
from lprbench.report.fusion_chart import FONT_SIZE, GREY, shorten, write_beside
from lprbench.report.page.blocks import Chart
from lprbench.report.page.drawing import add_details
from lprbench.report.page.entry_details import name_suffix
from lprbench.report.page.scales import Scale, set_scale
from lprbench.report.page.styles import Series, series_styles
from lprbench.results.schema import Entry

_WIDTH_INCHES, _ROW_INCHES, _GAP_SHARE = 9.0, 0.27, 0.04
_TASKS = ("ocr", "ensemble", "detection", "pipeline")
_SPREAD_BINS = 40
_KEY_CHARACTERS = 110

_Row = tuple[int, str, str]


@dataclass(frozen=True)
class Dot:
    entry: Entry
    series: Series
    value: float
    details: Sequence[str]
    hollow: bool = False
    samples: Sequence[float] = ()
    """Their histogram is drawn behind the row, on a log scale."""

    @property
    def row(self) -> _Row:
        return _TASKS.index(self.entry.task), self.entry.label, name_suffix(self.entry)


@dataclass(frozen=True)
class Panel:
    label: str
    dots: Sequence[Dot]
    scale: Scale


def dot_charts(title: str, remarks: Sequence[str], *panels: Panel) -> list[Chart]:
    """One chart of the panels that have dots, or none."""
    filled = [panel for panel in panels if panel.dots]
    return [Chart(title, partial(_draw, title, remarks, filled))] if filled else []


def _draw(title: str, remarks: Sequence[str], panels: Sequence[Panel]) -> Figure:
    rows = _rows(panels)
    dots = [dot for panel in panels for dot in panel.dots]
    styles = series_styles([dot.series for dot in dots])
    height = _ROW_INCHES * (len(rows) + 0.4)
    figure = Figure(figsize=(_WIDTH_INCHES, height), dpi=150)
    step = (1 + _GAP_SHARE) / len(panels)
    for at, panel in enumerate(panels):
        axes = figure.add_axes((at * step, 0, step - _GAP_SHARE, 1))
        _draw_panel(axes, panel, rows, styles)
    first = figure.axes[0]
    for (_, label, suffix), y in rows.items():
        first.text(
            -0.008 / step,
            y,
            shorten(label) + suffix,
            transform=first.get_yaxis_transform(),
            ha="right",
            va="center",
            fontsize=FONT_SIZE + 0.5,
        )
    lines = [*remarks, *[UNTRAINED_NOTE] * any(not dot.entry.trained for dot in dots)]
    above = 6 + 13 * len(lines)
    first.set_title(printable(title), loc="left", fontweight="bold", y=1, pad=above + 6)
    write_beside(first, "\n".join(map(printable, lines)), (0, 1), (0, above), GREY)
    names = [" ".join(map(shorten, series)) for series in styles]
    figure.legend(
        [Line2D([], [], linestyle="", **style) for style in styles.values()],
        names,
        loc="upper center",
        bbox_to_anchor=(0.5, -0.5 / height),
        ncols=max(1, _KEY_CHARACTERS // (max(map(len, names)) + 7)),
        frameon=False,
        fontsize=FONT_SIZE + 0.5,
        handletextpad=0.1,
    )
    return figure


def _rows(panels: Sequence[Panel]) -> dict[_Row, int]:
    """By task, and then from the highest in the first panel that has the row."""
    levels: dict[_Row, float] = {}
    for panel in reversed(panels):
        values = defaultdict(list)
        for dot in panel.dots:
            values[dot.row].append(dot.value)
        levels |= {row: median(each) for row, each in values.items()}
    order = sorted(levels, key=lambda row: (row[0], -levels[row]))
    return {row: y for y, row in enumerate(order)}


def _draw_panel(
    axes: Axes, panel: Panel, rows: dict[_Row, int], styles: dict[Series, dict]
) -> None:
    # Each series has its own height within a row, so that equal figures do not hide each other.
    reach = min(0.3, 0.09 * (len(styles) - 1))
    shifts = dict(zip(styles, np.linspace(-reach, reach, len(styles)).tolist(), strict=True))
    points, details = defaultdict(list), {}
    for dot in panel.dots:
        point = dot.value, rows[dot.row] + shifts[dot.series]
        points[dot.series, dot.hollow].append(point)
        details[point] = dot.details
    for (series, hollow), own in points.items():
        fill = "white" if hollow else None
        axes.plot(*zip(*own, strict=True), ls="", mfc=fill, clip_on=False, **styles[series])
    add_details(axes, details)
    spreads = [_spread(dot.samples, rows[dot.row]) for dot in panel.dots if dot.samples]
    axes.add_collection(PolyCollection(spreads, facecolor="#c3d3e0"))
    bands = [[(0, y - 0.5), (1, y - 0.5), (1, y + 0.5), (0, y + 0.5)] for y in rows.values()][::2]
    shaded = PolyCollection(bands, facecolor="#f4f5f7", zorder=0)
    shaded.set_transform(axes.get_yaxis_transform())
    axes.add_collection(shaded, autolim=False)
    set_scale(axes, panel.scale)
    axes.set(ylim=(len(rows) - 0.3, -0.7), yticks=[], xlabel=printable(panel.label))
    axes.tick_params(labelsize=FONT_SIZE + 0.5)
    axes.grid(axis="x", color="#e0e0e0", linewidth=0.6)
    axes.set_axisbelow(True)
    axes.spines[["top", "right", "left"]].set_visible(False)


def _spread(samples: Sequence[float], y: float) -> np.ndarray:
    """The square root of each count, so that a few slow calls still show."""
    counts, edges = np.histogram(np.log(samples), min(_SPREAD_BINS, 2 * math.isqrt(len(samples))))
    halves = np.repeat(0.42 * np.sqrt(counts / counts.max()), 2)
    # Equal samples would get bins that reach far beyond them.
    x = np.repeat(np.exp(edges).clip(min(samples), max(samples)), 2)[1:-1]
    return np.column_stack([np.r_[x, x[::-1]], np.r_[y - halves, y + halves[::-1]]])

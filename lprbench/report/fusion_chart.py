"""Throughput against accuracy: one curve for each ranking, and the models alone."""

import io
import textwrap
from collections.abc import Callable, Sequence

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter, PercentFormatter

from lprbench.analysis.fusion_schema import Fusion, Ranking
from lprbench.report.cells import printable
from lprbench.report.chart_typefaces import draw_with_typefaces
from lprbench.report.fusion_wording import chosen_on
from lprbench.report.labels import Label, place_labels

# Told apart by colour-blind readers too, and by marker in print.
CURVES: dict[Ranking, tuple[str, str]] = {"accuracy": ("#0072b2", "o"), "speed": ("#c44e00", "s")}
GREY = "#555555"
FONT_SIZE = 8.5
_LONGEST_NAME = 30
_STYLE = {"text.parse_math": False, "svg.fonttype": "none", "svg.hashsalt": "lprbench"}


def render_figure(draw: Callable[[], Figure], formats: Sequence[str]) -> dict[str, bytes]:
    images = {}
    # A user's matplotlibrc could turn on TeX, which would read names as code.
    with matplotlib.style.context(["default", _STYLE]):
        figure = draw_with_typefaces(draw)
        for name in formats:
            buffer = io.BytesIO()
            figure.savefig(buffer, format=name, bbox_inches="tight", pad_inches=0.2)
            images[name] = buffer.getvalue()
    return images


def draw_chart(fusion: Fusion) -> Figure:
    """Without latencies, the number of members takes the place of throughput."""
    timed = all(member.fps for member in fusion.members)
    height = max(5.0, 2 + 0.27 * len(fusion.members))
    figure = Figure(figsize=(1.45 * height, height), dpi=150)
    axes = figure.add_subplot()
    labels = []
    for ranking in fusion.rankings:
        labels += _draw_curve(axes, fusion, ranking, timed)
    points = [((timed and m.fps) or 1, m.recognition_rate) for m in fusion.members]
    axes.plot(*zip(*points, strict=True), "D", color=GREY, markersize=4, label="One model")
    labels += [
        Label(shorten(member.name), point, GREY)
        for member, point in zip(fusion.members, points, strict=True)
    ]
    _dress_axes(axes, fusion, timed)
    _write_key(axes, fusion)
    place_labels(axes, labels, FONT_SIZE)
    return figure


def _draw_curve(axes: Axes, fusion: Fusion, ranking: Ranking, timed: bool) -> list[Label]:
    prefixes = fusion.prefixes(ranking, fusion.featured_strategy)
    colour, marker = CURVES[ranking]
    points = [((timed and e.fps) or len(e.models), e.recognition_rate) for e in prefixes]
    axes.plot(
        *zip(*points, strict=True),
        color=colour,
        marker=marker,
        # Where both curves meet, the square sits within the circle and hides none of its rim.
        markersize=7 if marker == "o" else 4,
        linewidth=1.3,
        label=f"Top N by {ranking}, {prefixes[0].strategy}",
    )
    return [Label(str(size), point, colour) for size, point in enumerate(points[1:], start=2)]


def _dress_axes(axes: Axes, fusion: Fusion, timed: bool) -> None:
    if timed:
        scale_throughput(axes)
        axes.set_xlabel("Throughput (plates a second, from the members' summed latency; log scale)")
    else:
        axes.set_xticks(range(1, len(fusion.members) + 1))
        axes.set_xlabel("Models in the ensemble (throughput needs every model's latency)")
    axes.margins(0.12, 0.1)
    dress_rates(axes, fusion.folded)
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.11), ncols=3, frameon=False)
    title = "Throughput against accuracy" if timed else "Ensemble size against accuracy"
    write_title(axes, fusion, title, "Accuracy ranking")


def scale_throughput(axes: Axes) -> None:
    axes.set_xscale("log")
    slowest, fastest = axes.dataLim.intervalx
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if fastest < 1e3 * slowest else (1,)))
    if fastest < 5 * slowest:
        axes.xaxis.set_major_locator(MaxNLocator(8, steps=[1, 2, 5]))
    axes.xaxis.set_major_formatter("{x:,g}")
    axes.xaxis.set_minor_formatter(NullFormatter())


def dress_rates(axes: Axes, folded: bool) -> None:
    """It also fixes the limits of both axes."""
    low, high = axes.get_ylim()
    axes.set_yticks(
        [tick for tick in axes.get_yticks() if max(low, 0) <= tick <= min(high, 1.0001)]
    )
    axes.set(xlim=axes.get_xlim(), ylim=(low, high))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set_ylabel("Recognition rate" + (" (O = 0, I = 1)" if folded else ""))
    axes.grid(color="#e6e6e6", linewidth=0.6)
    axes.set_axisbelow(True)
    axes.spines[["top", "right"]].set_visible(False)


def write_title(axes: Axes, fusion: Fusion, title: str, chosen: str) -> None:
    if fusion.platform:
        cpu = f" ({shorten(fusion.platform.cpu)})" if fusion.platform.cpu else ""
        title += f" on {shorten(fusion.platform.title)}{cpu}"
    count = len(fusion.datasets)
    source = fusion.datasets[0].name if count == 1 else f"{count} datasets (unweighted mean)"
    lines = [
        f"Scored on {sum(dataset.n for dataset in fusion.datasets):,} test plates of {source}",
        f"{chosen} chosen on {chosen_on(fusion)}",
    ]
    if any(member.timed_on_a_busy_machine for member in fusion.members):
        lines.append("Timed on a busy machine, so throughputs are too low")
    height = 4 + 13 * len(lines)
    axes.set_title(title, loc="left", fontweight="bold", pad=height + 6)
    subtitle = "\n".join(textwrap.shorten(printable(line), 110) for line in lines)
    write_beside(axes, subtitle, (0, 1), (0, height), GREY)


def _write_key(axes: Axes, fusion: Fusion) -> None:
    """Which model joins at each numbered point."""
    offset = 14.0
    for ranking in fusion.rankings:
        names = fusion.prefixes(ranking, fusion.featured_strategy)[-1].models
        lines = [f"{size:\u2007>2}  {shorten(name)}" for size, name in enumerate(names, start=1)]
        key = "\n".join([f"By {ranking}", *lines])
        offset += 14 + write_beside(axes, key, (1, 1), (offset, 0), CURVES[ranking][0])


def write_beside(
    axes: Axes, text: str, corner: tuple[int, int], offset: tuple[float, float], colour: str
) -> float:
    """Write outside the plot, and give the text's width in points."""
    written = axes.annotate(
        text,
        corner,
        xycoords="axes fraction",
        xytext=offset,
        textcoords="offset points",
        va="top",
        color=colour,
        fontsize=FONT_SIZE,
        linespacing=1.5,
    )
    return written.get_window_extent().width * 72 / axes.figure.dpi


def shorten(name: str) -> str:
    """Long names lose their middle: checkpoints of one model tend to differ at the end."""
    name = printable(name)
    kept = _LONGEST_NAME // 2
    return name if len(name) <= _LONGEST_NAME else f"{name[: kept - 1]}…{name[-kept:]}"

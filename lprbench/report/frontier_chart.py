"""A search's frontiers beside Paper F's two curves, the single models and the ceiling."""

import math
from collections.abc import Sequence
from itertools import cycle
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lprbench.analysis.fusion_schema import Ensemble, RatedMember
from lprbench.analysis.search_schema import Answer, FleetSearch, Plan, Search
from lprbench.report.frontier_wording import device_names, listed_plans
from lprbench.report.fusion_chart import (
    CURVES,
    FONT_SIZE,
    GREY,
    dress_rates,
    scale_throughput,
    shorten,
    write_title,
)
from lprbench.report.labels import Label, place_labels

_SUMMED, _DEPLOYED, _ANSWER = "#009e73", "#7b3294", "#e6b400"
_DEVICE_COLOURS = ("#0072b2", "#c44e00", "#009e73", "#7b3294", "#555555", "#b8860b")
_MOST_NAMED = 24
_CLOSE_UP_BELOW_BEST = 0.05
_THROUGHPUT = "Predicted throughput (plates a second; log scale)"

Point = tuple[float, float]


def draw_frontier(search: Search) -> Figure:
    """All of it on the left. On the right, the top alone, with the table's numbers."""
    figure = Figure(figsize=(13, 6.2), dpi=150)
    whole, top = figure.subplots(1, 2, gridspec_kw={"wspace": 0.16})
    floor = max(member.recognition_rate for member in search.members) - _CLOSE_UP_BELOW_BEST
    _draw_panel(whole, search, floor=0, ceiling=True)
    _draw_panel(top, search, floor, ceiling=False)
    write_title(whole, search, "The frontier of throughput and accuracy", "Frontiers")
    top.set_ylabel("")
    heading = "Close-up, numbered as in the table"
    if search.chosen_on.split == "val":
        heading += "\nA frontier dips where the test plates disagree with its choice"
    top.set_title(heading, loc="left", color=GREY, fontsize=FONT_SIZE, linespacing=1.5)
    whole.legend(loc="upper center", bbox_to_anchor=(1.08, -0.11), ncols=3, frameon=False)
    names = [Label(shorten(m.name), _point(m), GREY) for m in search.members[:_MOST_NAMED]]
    place_labels(whole, names, FONT_SIZE)
    close = [Label(str(n), _point(plan), _DEPLOYED) for n, plan in listed_plans(search)] + names
    if close := [label for label in close if label.point[1] >= floor]:
        place_labels(top, close, FONT_SIZE)
    return figure


def draw_fleet(fleet: FleetSearch) -> Figure:
    """Each device's frontier, and where the common ensemble lies on that device."""
    figure = Figure(figsize=(8.5, 5.6), dpi=150)
    axes = figure.add_subplot()
    styles = zip(cycle(_DEVICE_COLOURS), cycle("os^vD"))
    for name, search, answer, (colour, marker) in zip(
        device_names(fleet), fleet.devices, fleet.common, styles, strict=False
    ):
        _line(axes, search.plans, 0, color=colour, marker=marker, markersize=4, label=shorten(name))
        _star(axes, answer, colour, None)
    axes.plot([], [], "*", color="white", mec="black", markersize=14, label="The common ensemble")
    _dress(axes, fleet.devices[0].folded)
    title = "Each device's frontier, with early exit and cascades"
    anywhere = fleet.devices[0].model_copy(
        update={"platform": None, "members": [m for s in fleet.devices for m in s.members]}
    )
    write_title(axes, anywhere, title, "Frontiers")
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.11), ncols=3, frameon=False)
    return figure


def _draw_panel(axes: Axes, search: Search, floor: float, ceiling: bool) -> None:
    strategy = search.featured_strategy
    for ranking in search.rankings:
        colour, marker = CURVES[ranking]
        label = f"Top N by {ranking}, {strategy}, Paper F's way"
        prefixes = search.prefixes(ranking, strategy)
        _line(axes, prefixes, floor, color=colour, marker=marker, markersize=3, label=label)
    label = "Frontier, every member on every plate"
    _line(axes, search.frontier, floor, color=_SUMMED, marker="^", markersize=4, label=label)
    label = "Frontier with early exit and cascades"
    _line(axes, search.plans, floor, color=_DEPLOYED, marker="o", markersize=4, label=label)
    _line(
        axes, search.members, floor, color=GREY, marker="D", markersize=4, ls="", label="One model"
    )
    if search.answer.plan.recognition_rate >= floor:
        _star(axes, search.answer, _ANSWER, "The nearest" if search.answer.unmet else "The answer")
    if ceiling:
        rate = search.ceiling.recognition_rate
        label = "Ceiling: any member right"
        axes.plot(axes.dataLim.intervalx, [rate] * 2, "--", color=GREY, linewidth=1, label=label)
    _dress(axes, search.folded)


def _line(
    axes: Axes, rated: Sequence[Ensemble | Plan | RatedMember], floor: float, **style: Any
) -> None:
    # A gap, and not a short cut, stands for what lies below the floor.
    points = [(x, y if y >= floor else math.nan) for x, y in map(_point, rated)]
    axes.plot(*zip(*points, strict=True), linewidth=1.1, **style)


def _star(axes: Axes, answer: Answer, colour: str, label: str | None) -> None:
    axes.plot(*_point(answer.plan), "*", color=colour, mec="black", markersize=14, label=label)


def _point(rated: Ensemble | Plan | RatedMember) -> Point:
    fps = rated.predicted_fps if isinstance(rated, Plan) else rated.fps
    assert fps is not None, "a search has every latency"
    return fps, rated.recognition_rate


def _dress(axes: Axes, folded: bool) -> None:
    scale_throughput(axes)
    axes.set_xlabel(_THROUGHPUT)
    axes.margins(0.1, 0.07)
    dress_rates(axes, folded)

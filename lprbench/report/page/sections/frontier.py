"""The frontier of throughput and accuracy, with details on each of its points."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

import numpy as np
from matplotlib.figure import Figure

from lprbench.analysis.fusion_schema import Rates
from lprbench.analysis.search_schema import Plan, Search
from lprbench.report.cells import percent, three_digits
from lprbench.report.frontier_chart import draw_frontier
from lprbench.report.frontier_tables import frontier_table
from lprbench.report.frontier_wording import rule_words, summary
from lprbench.report.fusion_chart import (
    FONT_SIZE,
    GREY,
    dress_rates,
    scale_throughput,
    shorten,
    write_beside,
)
from lprbench.report.page.blocks import Block, Chart, Section
from lprbench.report.page.drawing import Details, Point, add_details
from lprbench.report.page.runs import NOT_COMPARABLE, Run, Runs
from lprbench.report.page.styles import series_styles
from lprbench.report.page.terminal_tables import plain_table

_INTRO = (
    "Each point of a frontier is a model or an ensemble that nothing beats in both speed and "
    "accuracy where it was chosen. Throughput is of the readers alone."
)
_HINT = "Run two or more trained readers on labelled plates."
_NAMES_IN_A_COLUMN = 23
_ANSWER = "* The answer: the readers of the pick for the best accuracy."
_ALL = "Each device's frontier, with early exit and cascades"


def frontier_section(runs: Runs) -> Section:
    searches = {run.name: run.search for run in runs.all if isinstance(run.search, Search)}
    blocks = runs.each(_of_run)
    if searches and runs.several:
        blocks.insert(0, Chart(_ALL, partial(_draw_all, searches, not runs.obstacles)))
    return Section("frontier", "The frontier", blocks and [_INTRO, *blocks], _HINT)


def _of_run(run: Run) -> Iterator[Block]:
    if isinstance(search := run.search, Search):
        yield Chart("The frontier of throughput and accuracy", partial(_draw, search))
        yield " ".join(summary(search))
        yield replace(plain_table(*frontier_table(search)), notes=[_ANSWER])


def _draw(search: Search) -> Figure:
    figure, details = draw_frontier(search), _details(search)
    for axes in figure.axes:
        drawn = ((x, y) for line in axes.lines for x, y in np.asarray(line.get_xydata()).tolist())
        add_details(axes, {point: details[point] for point in drawn if point in details})
    return figure


def _details(search: Search) -> dict[Point, Details]:
    """Where several lie on one point, the plainest account of it comes last and stays."""
    details: dict[Point, Details] = {}
    prefixes = [e for r in search.rankings for e in search.prefixes(r, search.featured_strategy)]
    for each in (*prefixes, *search.frontier):
        speed = f"{three_digits(each.fps)} FPS, from the members' summed latency"
        kind = "On the frontier" if each.ranking == "frontier" else f"The top by {each.ranking}"
        lines = [f"{kind}, {each.strategy}, every member on every plate", speed]
        heading = " + ".join(each.models)
        details[each.fps or 0, each.recognition_rate] = [heading, *lines, *_rates(each)]
    details |= dict(_plan_details(search, "Frontier"))
    for member in search.members:
        lines = [f"{member.name} on {member.runtime} {member.precision}"]
        lines += [f"{three_digits(member.fps)} FPS, measured", *_rates(member)]
        details[member.fps or 0, member.recognition_rate] = lines
    return details


def _plan_details(search: Search, whose: str) -> Iterator[tuple[Point, Details]]:
    forms = {member.name: f"{member.runtime} {member.precision}" for member in search.members}

    def lines(number: int, plan: Plan) -> Iterator[str]:
        yield f"{whose}, point {number}: {rule_words(plan)}"
        for name, share in plan.run_shares.items():
            yield f"{name} on {forms[name]}, for {share:.0%} of plates"
        source = "predicted" if len(plan.models) > 1 else "measured"
        yield f"{three_digits(plan.predicted_fps)} FPS, {source}"
        yield from _rates(plan)

    for number, plan in enumerate(search.plans, start=1):
        yield (plan.predicted_fps, plan.recognition_rate), list(lines(number, plan))


def _rates(rates: Rates) -> list[str]:
    test, chosen = percent(rates.recognition_rate), percent(rates.selection_rate)
    return [f"{test} of test plates right; {chosen} of those for choosing"]


def _draw_all(searches: Mapping[str, Search], comparable: bool) -> Figure:
    figure = Figure(figsize=(10.5, 5.2), dpi=150)
    axes = figure.add_subplot()
    for (name,), style in series_styles((name,) for name in searches).items():
        details = dict(_plan_details(searches[name], name))
        axes.plot(*zip(*details, strict=True), linewidth=1.1, **style)
        add_details(axes, details)
    scale_throughput(axes)
    axes.set_xlabel("Predicted throughput (plates a second; log scale)")
    dress_rates(axes, folded=False)
    names = list(map(shorten, searches))
    axes.legend(
        axes.lines,
        names,
        bbox_to_anchor=(1.01, 1),
        ncols=1 + len(names) // _NAMES_IN_A_COLUMN,
        loc="upper left",
        frameon=False,
        fontsize=FONT_SIZE,
    )
    axes.set_title(_ALL, loc="left", fontweight="bold", pad=24)
    remark = "Rates are of test plates."
    if any(search.chosen_on.split == "test" for search in searches.values()):
        remark += " Frontiers that were chosen on them are flattered."
    if not comparable:
        remark += f" {NOT_COMPARABLE}"
    write_beside(axes, remark, (0, 1), (0, 18), GREY)
    return figure

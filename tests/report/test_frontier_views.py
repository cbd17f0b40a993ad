import io
import itertools
from xml.etree import ElementTree

import pytest
from rich.console import Console

from lprbench.analysis.result_pool import pool_from_result
from lprbench.analysis.search import search_pool
from lprbench.report.frontier_chart import draw_frontier
from lprbench.report.frontier_tables import frontier_table
from lprbench.report.fusion_chart import render_figure
from tests.analysis.samples import TRUTHS, entry, result_of, simulated_pool, with_validation

AWKWARD = ["$x$", "[red]", "<b>", r"$\bad{$"]


def test_names_stay_text_and_no_figure_is_lost_at_80_columns():
    search = search_pool(with_validation(simulated_pool(AWKWARD, 400)))
    svg = ElementTree.fromstring(render_figure(lambda: draw_frontier(search), ["svg"])["svg"])
    assert set(AWKWARD) <= set(svg.itertext())
    terminal = Console(file=io.StringIO(), width=80)
    terminal.print(frontier_table(search)[1])
    table = terminal.file.getvalue()
    assert search.answer.plan.models[0] in table and "…" not in table
    assert f"{search.answer.plan.recognition_rate:.1%}" in table


@pytest.mark.parametrize(
    "pool",
    [
        with_validation(simulated_pool([f"model-{n}-mini" for n in range(12)], 1000)),
        pool_from_result(result_of(*(entry(name, TRUTHS) for name in ("one", "two", "three")))),
    ],
    ids=["12", "identical"],
)
def test_no_two_labels_collide(pool):
    figure = draw_frontier(search_pool(pool))
    figure.draw_without_rendering()
    boxes = [text.get_window_extent() for axes in figure.axes for text in axes.texts]
    assert len(boxes) > len(pool.members) + 2
    assert not any(one.overlaps(other) for one, other in itertools.combinations(boxes, 2))

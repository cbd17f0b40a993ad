import io
import itertools
from xml.etree import ElementTree

import pytest
from rich.console import Console

from lprbench.analysis.result_pool import pool_from_result
from lprbench.analysis.search import search_pool, search_result
from lprbench.analysis.search_schema import Question
from lprbench.report.frontier_chart import draw_frontier
from lprbench.report.frontier_tables import frontier_table
from lprbench.report.frontier_wording import answer_line, grounds, summary
from lprbench.report.fusion_chart import render_figure
from tests.analysis.samples import TRUTHS, entry, result_of, simulated_pool, trio, with_validation
from tests.analysis.test_search_limits import detector, readers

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


@pytest.mark.parametrize("folded", [False, True])
def test_folded_rates_are_called_so(folded):
    search = search_result(trio(), Question(folded=folded))
    chosen, scored, *_ = grounds(search.answer, search)
    lines = [answer_line(search.answer, search.question), chosen, scored, summary(search)[0]]
    assert ["folded" in line for line in lines] == [folded] * 4


def test_a_frames_figures_are_not_given_as_the_plates():
    search = search_result(result_of(*readers(), detector("d", 5, 0.8, 0.9)))
    assert "90.0% at 105 FPS" in answer_line(search.answer, search.question)
    assert grounds(search.answer, search)[0].endswith("4 test plates of lot, at 100.0% there.")
    assert "for one plate's crop" in frontier_table(search)[0]


def test_the_best_model_is_not_tested_against_itself():
    search = search_result(result_of(*readers()), Question(min_fps=1000))
    assert grounds(search.answer, search)[2] == "It is the best single model."

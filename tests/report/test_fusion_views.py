import io
import itertools
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from rich.console import Console

from lprbench.analysis.fusion import fuse_pool
from lprbench.analysis.result_pool import pool_from_result
from lprbench.report.cells import percent
from lprbench.report.fusion_chart import draw_chart, render_figure
from lprbench.report.fusion_tables import fusion_tables
from tests.analysis.samples import TRUTHS, entry, result_of, simulated_pool

AWKWARD = ["$x$", "[red]", "_a", "<b>", r"$\bad{$"]


def printed(fusion, width):
    terminal = Console(file=io.StringIO(), width=width)
    for _, table in fusion_tables(fusion):
        terminal.print(table)
    return terminal.file.getvalue()


def test_long_names_wrap_at_80_columns_and_no_figure_is_lost():
    fusion = fuse_pool(simulated_pool([letter * 70 for letter in "abc"], 200))

    def figures(text):
        return [word for word in text.split() if word.rstrip("%").replace(".", "").isdigit()]

    narrow = printed(fusion, 80)
    assert figures(narrow) == figures(printed(fusion, 300))
    assert len(figures(narrow)) > 45
    assert "…" not in narrow


def test_names_stay_text_in_tables_and_charts():
    fusion = fuse_pool(simulated_pool([*AWKWARD, "bell\a"], 200))
    svg = ElementTree.fromstring(render_figure(lambda: draw_chart(fusion), ["svg"])["svg"])
    tables = printed(fusion, 80)
    for name in AWKWARD:
        assert name in set(svg.itertext())
        assert f"{name})" in tables
    assert "\a" not in tables


def test_intra_and_cross_sets_each_get_their_tables_and_mean():
    pool = simulated_pool(["a", "b"], 10)
    [plates] = pool.plate_sets
    seen = replace(plates, dataset="lot", role="intra", texts=[plates.truths] * 2)
    unseen = replace(plates, dataset="road", role="cross", texts=[[""] * 10] * 2)
    others = [replace(unseen, dataset=f"[red]{n}", texts=[plates.truths] * 2) for n in range(3)]
    fusion = fuse_pool(replace(pool, plate_sets=[seen, unseen, *others]))
    headings = [heading for heading, _ in fusion_tables(fusion)]
    assert [heading[-8:-1] for heading in headings[-3:]] == ["Table 3", "Table 5", "Table 5"]
    tables = " ".join(printed(fusion, 80).split())
    assert "[red]2" in tables and "Mean of 4" in tables and "a 100.0% 75.0%" in tables


def test_a_misread_plate_is_never_rounded_away():
    assert [percent(rate) for rate in (1, 0.99999, 0.9764)] == ["100.0%", "99.9%", "97.6%"]


@pytest.mark.parametrize(
    "pool",
    [
        *(simulated_pool([f"model-{n}-mini" for n in range(size)], 500) for size in (3, 12, 20)),
        simulated_pool(list("abcdef"), 500, timed=False),
        pool_from_result(result_of(*(entry(name, TRUTHS) for name in ("one", "two", "three")))),
    ],
    ids=["3", "12", "20", "untimed", "identical"],
)
def test_no_two_labels_collide(pool):
    figure = draw_chart(fuse_pool(pool))
    figure.draw_without_rendering()
    boxes = [text.get_window_extent() for text in figure.axes[0].texts]
    assert len(boxes) > 2 * len(pool.members)
    assert not any(one.overlaps(other) for one, other in itertools.combinations(boxes, 2))

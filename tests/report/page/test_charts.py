import io
import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.text import Text
from PIL import Image

from lprbench.analysis.fusion import fuse_pool
from lprbench.data.synth.fonts import font_for
from lprbench.report.fusion_chart import draw_chart, render_figure
from lprbench.report.page.blocks import Chart
from lprbench.report.page.dot_chart import Dot, Panel, dot_charts
from lprbench.report.page.drawing import render
from tests.analysis.samples import simulated_pool
from tests.report.page.devices import blocks_in, device, page_of, speed_only

LONG_NAMES = [f"mobilenet-transformer-{number}-mini" for number in range(20)]


def written(figure):
    """Without the labels of ticks that lie beyond their axis, which are never drawn."""
    figure.draw_without_rendering()
    hidden = {
        label
        for axes in figure.axes
        for axis in (axes.xaxis, axes.yaxis)
        for label in axis.findobj(Text)
    }
    for axes in figure.axes:
        for axis, at in ((axes.xaxis, 0), (axes.yaxis, 1)):
            low, high = sorted(axis.get_view_interval())
            ticks = axis.get_ticklabels()
            hidden -= {axis.label, *(t for t in ticks if low <= t.get_position()[at] <= high)}
    return [t for t in figure.findobj(Text) if t.get_text() and t.get_visible() and t not in hidden]


def collisions(texts):
    pairs = itertools.combinations([(t.get_text(), t.get_window_extent()) for t in texts], 2)
    return [(a, b) for (a, one), (b, other) in pairs if one.overlaps(other)]


def test_no_two_texts_collide_in_any_chart_of_20_models():
    results = [device(LONG_NAMES, plates=60), device(LONG_NAMES[:3], plates=60, slower=300)]
    for entry in results[0].entries:
        entry.gpu_memory_bytes = 1_200_000_000
        entry.size_bytes *= 1 + LONG_NAMES.index(entry.label) ** 2
    charts = [c for c in blocks_in(page_of(*results), Chart) if "run1" not in c.title]
    assert len(charts) == 10
    for chart in charts:
        assert not collisions(written(chart.draw())), chart.title


@settings(max_examples=25)
@given(st.floats(-1.5, 3.5), st.floats(0, 3.5), st.integers(1, 3))
def test_a_log_axis_has_two_ticks_or_more_and_they_stand_apart(lowest, decades, panels):
    [entry] = device("", speed_only("a")).entries
    dots = [Dot(entry, ("s",), 10**exponent, []) for exponent in (lowest, lowest + decades)]
    [chart] = dot_charts("", [], *[Panel("", dots, "log")] * panels)
    ticks = [text for text in written(chart.draw()) if text.get_text()[0].isdigit()]
    assert len(ticks) >= 2 * panels and not collisions(ticks)


def speed_chart(*names):
    page = page_of(device("", *(speed_only(n, ms=1 + at) for at, n in enumerate(names))))
    return blocks_in(page, Chart, "speed")[0]


def test_each_spot_lies_on_its_dot():
    images, spots = render(speed_chart("a", "b" * 30, "c"), ["png", "svg"])
    picture = Image.open(io.BytesIO(images["png"])).convert("RGB")
    assert [lines[0][0] for _, _, lines in spots] == ["a", "b", "c"]
    for x, y, _ in spots:
        assert picture.getpixel((x * picture.width, y * picture.height)) == (0x00, 0x72, 0xB2)


@pytest.mark.skipif(not font_for("번호판"), reason="no typeface has Hangul")
@pytest.mark.filterwarnings("error:Glyph")
def test_hangul_has_its_glyphs_in_the_page_and_in_the_chart_of_fuse():
    fusion = fuse_pool(simulated_pool(["번호판", "b"], 20))
    for draw in (speed_chart("번호판").draw, lambda: draw_chart(fusion)):
        assert "번호판".encode() in render_figure(draw, ["png", "svg"])["svg"]

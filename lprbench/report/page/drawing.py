"""A chart as images, and the places in them at which a pointer brings up details."""

import warnings
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure

from lprbench.report.chart_typefaces import MISSING_GLYPHS
from lprbench.report.fusion_chart import render_figure
from lprbench.report.page.blocks import Chart

Point = tuple[float, float]
Details = Sequence[str]
"""Lines, of which the first is a heading."""
Spot = tuple[float, float, Details]
"""Its place is in shares of the image's width and height, from the top left."""


class Drawing(NamedTuple):
    images: dict[str, bytes]
    spots: list[Spot]


def add_details(axes: Axes, details: Mapping[Point, Details]) -> None:
    axes.add_artist(_Spots(axes, details)).set_in_layout(False)


def render(chart: Chart, formats: Sequence[str]) -> Drawing:
    figures = []

    def draw() -> Figure:
        figures.append(chart.draw())
        return figures[-1]

    with warnings.catch_warnings():
        # A browser draws an SVG's text in its own typefaces; the command warns of other formats.
        warnings.filterwarnings("ignore", MISSING_GLYPHS)
        images = render_figure(draw, formats)
    layers = (
        each for axes in figures[-1].axes for each in axes.artists if isinstance(each, _Spots)
    )
    return Drawing(images, [spot for layer in layers for spot in layer.spots])


class _Spots(Artist):
    """Draws nothing. Only while it is saved does a cropped figure know where its points lie."""

    def __init__(self, axes: Axes, details: Mapping[Point, Details]) -> None:
        super().__init__()
        self._data_to_image, self._details = axes.transData, details
        self.spots: list[Spot] = []

    def draw(self, renderer: RendererBase) -> None:
        points = np.array(list(self._details), float).reshape(-1, 2)
        places = self._data_to_image.transform(points) / renderer.get_canvas_width_height()
        self.spots = [
            (round(x, 4), round(1 - y, 4), lines)
            for (x, y), lines in zip(places.tolist(), self._details.values(), strict=True)
        ]

"""Further typefaces for a chart whose texts have characters that matplotlib's own lacks."""

import logging
import warnings
from collections.abc import Callable

import matplotlib
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager, get_font
from matplotlib.text import Text

from lprbench.data.synth.fonts import font_for

MISSING_GLYPHS = "Glyph .* missing from|Matplotlib currently does not"

# Typefaces for Hangul rarely have the very weight that a title asks for, and the nearest serves.
logging.getLogger("matplotlib.font_manager").addFilter(
    lambda record: "font weight" not in record.getMessage()
)


def draw_with_typefaces(draw: Callable[[], Figure]) -> Figure:
    """It may change `rcParams`, so call it within a style's context."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", MISSING_GLYPHS)
        figure = draw()
    text = "".join(each.get_text() for each in figure.findobj(Text))
    if not (families := _further_families(text)):
        return figure
    # Labels are placed by their widths, which change with the typeface.
    matplotlib.rcParams["font.family"] = ["sans-serif", *families]
    return draw()


def _further_families(text: str) -> list[str]:
    fonts = {font_for(each) for each in set(text) if each.isprintable()}
    files = sorted(map(str, fonts - {None, font_for("")}))
    # Its list of typefaces is cached, and lacks any that were installed since.
    for file in set(files) - {known.fname for known in fontManager.ttflist}:
        fontManager.addfont(file)
    return [get_font(file).family_name for file in files]

"""The colour and marker of each series in the page's own charts."""

from collections.abc import Iterable
from itertools import cycle
from typing import Any

Series = tuple[str, ...]
"""Its first name sets the colour and its last the marker, as with a runtime and a precision."""

# Colour-blind readers tell these apart, and the markers do the same in print.
_COLOURS = ("#0072b2", "#c44e00", "#009e73", "#7b3294", "#222222", "#b8860b", "#56b4e9")
_MARKERS = "os^Dv<>PX"
_OF_PRECISIONS = dict(zip(("fp32", "fp16", "int8", "bf16", "fp16+int8"), _MARKERS, strict=False))


def series_styles(series: Iterable[Series]) -> dict[Series, dict[str, Any]]:
    distinct = list(dict.fromkeys(series))
    colours = dict(zip(dict.fromkeys(each[0] for each in distinct), cycle(_COLOURS)))
    markers = dict(zip(dict.fromkeys(each[-1] for each in distinct), cycle(_MARKERS)))
    if markers.keys() <= _OF_PRECISIONS.keys():
        markers = _OF_PRECISIONS
    distinct.sort(key=lambda each: list(colours).index(each[0]))
    return {
        each: {"color": colours[each[0]], "marker": markers[each[-1]], "markersize": 4.5}
        for each in distinct
    }

"""The horizontal axis of a dot chart's panel, with no more ticks than its width has room for."""

import math
from typing import Literal

from matplotlib.axes import Axes
from matplotlib.ticker import Locator, LogLocator, MaxNLocator, PercentFormatter

from lprbench.report.fusion_chart import GREY

Scale = Literal["log", "ratio", "from zero", "rate", "change"]

_INCHES_A_TICK = 0.8
_LOG_MARGIN = 1.15
_UNCHANGED = {"ratio": 1, "change": 0}


def set_scale(axes: Axes, scale: Scale) -> None:
    """Call it once all is drawn."""
    if scale in _UNCHANGED:
        axes.axvline(_UNCHANGED[scale], color=GREY, linewidth=0.8, zorder=1)
    low, high = axes.dataLim.intervalx
    room = round(axes.bbox.width / axes.figure.dpi / _INCHES_A_TICK)
    ticks: Locator = MaxNLocator(room, steps=[1, 2, 5, 10])
    if scale in ("log", "ratio"):
        axes.set_xscale("log")
        low, high = low / _LOG_MARGIN, high * _LOG_MARGIN
        ticks = _log_ticks(math.log10(high / low), room)
    elif scale == "from zero":
        low, high = 0, 1.05 * high
    elif scale == "rate":
        low, high = max(0, low - 0.02), 1
    else:
        margin = max(0.1, 0.05 * (high - low))
        low, high = low - margin, high + margin
    axes.set_xlim(low, high)
    axes.xaxis.set_major_locator(ticks)
    axes.xaxis.set_major_formatter(PercentFormatter(1) if scale == "rate" else "{x:,g}")
    axes.minorticks_off()


def _log_ticks(decades: float, room: int) -> Locator:
    if decades < 0.7:
        # Even steps crowd together on the right, so there are fewer.
        return MaxNLocator(min(room, 6), steps=[1, 2, 5, 10])
    fitting = (subs for subs in ((1, 2, 5), (1, 3)) if len(subs) * decades <= 1.4 * room)
    subs = next(fitting, (1,))
    return LogLocator(subs=subs, numticks=room + 1 if subs == (1,) else 99)

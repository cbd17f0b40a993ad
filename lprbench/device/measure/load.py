"""What else the machine did since a given moment."""

import mmap
import os
import re
from typing import Any, Dict, NamedTuple, Optional

from .system_files import read_number, read_text

_TICKS_A_SECOND = 100
# Linux counts in whole ticks, so over fewer an idle machine can look busy.
_MIN_TICKS_A_CORE = 50


class _Ticks(NamedTuple):
    cores: int
    total: int
    others: float
    stolen: int


class Load:
    def __init__(self) -> None:
        self._ticks, self._pages = _read_ticks(), _swapped_pages()

    def finish(self) -> Dict[str, Any]:
        figures: Dict[str, Any] = dict.fromkeys(("other_cpu_share", "steal_share", "swapped_bytes"))
        before, after, pages = self._ticks, _read_ticks(), _swapped_pages()
        # A core that goes offline or comes back moves the sums.
        if before and after and before.cores == after.cores:
            total = after.total - before.total
            if total >= _MIN_TICKS_A_CORE * after.cores:
                figures["other_cpu_share"] = _share(after.others - before.others, total)
                figures["steal_share"] = _share(after.stolen - before.stolen, total)
        if pages is not None and self._pages is not None and pages >= self._pages:
            figures["swapped_bytes"] = (pages - self._pages) * mmap.PAGESIZE
        return figures


def _read_ticks() -> Optional[_Ticks]:
    stat = read_text("/proc/stat") or ""
    match = re.match("cpu" + r" +(\d{1,20})" * 8, stat)
    cores = len(re.findall(r"^cpu\d", stat, re.MULTILINE))
    if not match or not cores:
        return None
    ticks = [int(field) for field in match.groups()]
    # Interrupts are left out: a GPU raises many on this process's behalf.
    user, nice, system, *_, stolen = ticks
    own = sum(os.times()[:4]) * _TICKS_A_SECOND
    return _Ticks(cores, sum(ticks), user + nice + system - own, stolen)


def _swapped_pages() -> Optional[int]:
    read = read_number("/proc/vmstat", r"^pswpin (\d{1,20})$")
    written = read_number("/proc/vmstat", r"^pswpout (\d{1,20})$")
    return None if read is None or written is None else read + written


def _share(ticks: float, total: int) -> float:
    return round(min(max(ticks / total, 0.0), 1.0), 4)

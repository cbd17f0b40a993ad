"""A model's own share of a worker's memory."""

import re
import sys
from contextlib import suppress
from typing import Dict, Optional, Tuple

from .system import peak_memory_bytes

_MAPPING = re.compile(r"^[0-9a-f]+-[0-9a-f]+ (.*)\n(?:.*\n)*?Rss: +(\d+) kB", re.MULTILINE)
_LIBRARY = re.compile(r"\.so(\.|$)")


class MemoryGauge:
    """Made once the runtime is imported, and before the model is opened."""

    def __init__(self, held_bytes: int) -> None:
        """`held_bytes` are images kept for timing, which a deployment would not hold."""
        self._held_bytes = held_bytes
        # Forget the peak of imports and of image decoding. This concerns only our own process.
        with suppress(OSError), open("/proc/self/clear_refs", "w") as file:
            file.write("5")
        self._before = _resident()

    def read(self) -> Dict[str, Optional[int]]:
        peak, now, share = peak_memory_bytes(), _resident(), None
        if peak and self._before and now:
            # The library code that the model made resident is the runtime's, and models share it.
            share = max(0, peak - self._before[0] - (now[1] - self._before[1]))
        return {"peak_memory_bytes": peak and peak - self._held_bytes, "model_memory_bytes": share}


def _resident() -> Optional[Tuple[int, int]]:
    """Resident bytes: all, and those of shared libraries."""
    if sys.platform != "linux":
        return None
    with open("/proc/self/smaps", encoding="utf-8", errors="replace") as file:
        mappings = [(name, 1024 * int(size)) for name, size in _MAPPING.findall(file.read())]
    libraries = sum(size for name, size in mappings if _LIBRARY.search(name))
    return sum(size for _, size in mappings), libraries

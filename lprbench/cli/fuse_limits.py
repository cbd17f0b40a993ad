"""The options that put a question to `fuse --search`."""

import math
import re
from typing import Annotated

import typer

from lprbench.errors import InputError

_QUANTITY = re.compile(r"\s*(\d*\.?\d+(?:e[-+]?\d+)?)\s*([a-z%]*)\s*")
_BYTES = {"": 1e6, "kb": 1e3, "mb": 1e6, "gb": 1e9, "kib": 2**10, "mib": 2**20, "gib": 2**30}

MinFps = Annotated[
    str | None, typer.Option(metavar="N", help="The most accurate that is at least this fast.")
]
MinAccuracy = Annotated[
    str | None, typer.Option(metavar="RATE", help="The fastest that reaches it: 0.95 or 95%.")
]
MaxMemory = Annotated[str | None, typer.Option(metavar="SIZE", help="Such as 300MB or 1.5GB.")]
MaxEnergy = Annotated[
    str | None, typer.Option(metavar="JOULES", help="For a plate or a frame: 0.02J or 20mJ.")
]
MaxSize = Annotated[str | None, typer.Option(metavar="SIZE", help="Of the files, such as 12MB.")]
PlatesPerFrame = Annotated[
    str | None, typer.Option(metavar="N", help="Where a detector is chosen too. Default: 1.")
]


def parse_limits(
    fps: str | None,
    accuracy: str | None,
    memory: str | None,
    energy: str | None,
    size: str | None,
    plates: str | None,
) -> dict[str, float]:
    """Those that were given, under the names that a `Question` has for them."""
    limits = {
        "min_fps": _quantity("--min-fps", fps, {"": 1}, "30"),
        "min_accuracy": _quantity(
            "--min-accuracy", accuracy, {"": 1, "%": 0.01}, "0.95 or 95%", most=1
        ),
        "max_memory_bytes": _quantity("--max-memory", memory, _BYTES, "300MB"),
        "max_joules": _quantity("--max-energy", energy, {"": 1, "j": 1, "mj": 1e-3}, "20mJ"),
        "max_size_bytes": _quantity("--max-size", size, _BYTES, "12MB"),
        "plates_per_frame": _quantity("--plates-per-frame", plates, {"": 1}, "2"),
    }
    return {
        key: max(1, round(value)) if key.endswith("_bytes") else value
        for key, value in limits.items()
        if value is not None
    }


def _quantity(
    option: str, text: str | None, units: dict[str, float], example: str, most: float = 1e15
) -> float | None:
    if text is None:
        return None
    match = _QUANTITY.fullmatch(text.lower())
    value = float(match[1]) * units.get(match[2], math.nan) if match else math.nan
    if not 1 / 1e15 <= value <= most:
        raise InputError(f"{option} cannot be '{text[:20]}'. Give a value such as {example}.")
    return value

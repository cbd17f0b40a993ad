"""The cells of a predictions table. Each parser raises ValueError with the cause and the fix."""

import re
import sys

from lprbench.data.tables import parse_number
from lprbench.device.pipeline.text import normalise

MAX_TEXT_LENGTH = 100

# What a spreadsheet or pandas leaves of an all-digit plate, or of one such as 12E45.
_TURNED_INTO_A_NUMBER = re.compile(r"\d+[.,]0|\d([.,]\d+)?[eE]\+\d+")
_MAYBE_THOUSANDS = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")


def parse_plate(column: str, cell: str) -> str:
    if len(cell) > MAX_TEXT_LENGTH:
        raise ValueError(f"the {column} is over {MAX_TEXT_LENGTH} characters. Check the quotes.")
    if _TURNED_INTO_A_NUMBER.fullmatch(cell):
        raise ValueError(
            f"the {column} '{cell}' looks like a plate that was turned into a number. "
            "Export the column as text."
        )
    plate = normalise(cell)
    if not plate.isprintable():
        raise ValueError(f"the {column} {cell!r} holds an invisible character. Remove it.")
    # Most members read the same text, and one copy of it is enough.
    return sys.intern(plate)


def parse_confidence(cell: str) -> float:
    """A fraction, or a percentage with its sign: without one, 1 could mean either."""
    try:
        confidence = parse_number(cell.removesuffix("%")) / (100 if cell.endswith("%") else 1)
        if 0 <= confidence <= 1:
            return confidence
    except ValueError:
        pass
    raise ValueError(
        f"the confidence '{cell[:20]}' is not a number from 0 to 1. "
        "Write it as a probability, such as 0.93 or 93%."
    )


def parse_latency(cell: str, confidence_cell: str) -> float:
    """The row's confidence shows which decimal mark the file uses."""
    try:
        latency = parse_number(cell)
    except ValueError as error:
        raise ValueError(f"the latency_ms {error}. Give milliseconds, or nothing.") from None
    if latency < 0:
        raise ValueError(f"the latency_ms '{cell[:20]}' is negative. Correct it.")
    grouped = _MAYBE_THOUSANDS.fullmatch(cell)
    if grouped and {",": ".", ".": ","}[grouped[1]] in confidence_cell:
        raise ValueError(
            f"the latency_ms '{cell}' may have a thousands separator. "
            "Write it without one, and with the same decimal mark as the confidence."
        )
    return latency

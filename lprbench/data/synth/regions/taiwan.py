"""Taiwanese plates: the seven-character form of 2012 and the shorter ones before it."""

from random import Random

from lprbench.data.synth import ornaments, paint
from lprbench.data.synth.design import Blank
from lprbench.data.synth.grammar import latin_symbols
from lprbench.data.synth.paint import BLACK, GREEN, RED, WHITE, YELLOW, part

# The digit 4 is no longer issued.
_SYMBOLS = latin_symbols(without="IO") | {"N": "012356789"}
ALPHABET = "".join(_SYMBOLS["A"])
_OLDER = ("LL-DDDD", "DDDD-LL", "AL-DDDD", "DDDD-LA", "LLL-DDD", "DDD-LLL", "LL-DDD", "DDD-LL")
_COLOURS = {
    (WHITE, BLACK): 82,
    (WHITE, RED): 8,
    (GREEN, WHITE): 5,
    (YELLOW, BLACK): 3,
    (RED, WHITE): 2,
}


def blank(rng: Random, two_rows: bool) -> Blank:
    """Always one row, motorcycles included."""
    paper, ink = rng.choices(list(_COLOURS), list(_COLOURS.values()))[0]
    current = rng.random() < 0.4
    image = paint.canvas(190 if current else 171, 80, paper)
    paint.outline(image, paint.mix(paper, BLACK, 0.35), 1, 1)
    ornaments.screws(rng, image, 0.24, (0.12,) if current else (0.12, 0.93))
    if not current:
        return Blank(image, ink, rng.choice(_OLDER), _SYMBOLS, ((0.05, 0.27, 0.95, 0.85),))
    for left in (0.41, 0.475, 0.54):
        blossom = part(image, (left, 0.85, left + 0.05, 0.96))
        paint.disc(blossom, paint.mix(paper, (150, 110, 190), 0.5))
    return Blank(image, ink, "LLL-NNNN", _SYMBOLS, ((0.04, 0.23, 0.96, 0.81),))

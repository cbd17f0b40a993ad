"""Brazil's grey plates and the Mercosur plates that replace them. Motorcycles have two rows."""

from random import Random

from lprbench.data.synth import ornaments, paint
from lprbench.data.synth.design import Blank
from lprbench.data.synth.grammar import latin_symbols
from lprbench.data.synth.paint import BLACK, BLUE, GREEN, RED, WHITE, YELLOW, part

_GREY = (170, 172, 172)
_TOWNS = ("SP - SAO PAULO", "PR - CURITIBA", "ES - VITORIA", "MG - BELO HORIZONTE", "RJ - NITEROI")
# The country, its cars' pattern and its motorcycles' pattern.
_MEMBERS = (
    *[("BRASIL", "LLLDLDD", "LLL/DLDD")] * 7,
    ("REPUBLICA ARGENTINA", "LL DDD LL", "LDD/DLLL"),
    ("URUGUAY", "LLL DDDD", "LLL/DDDD"),
    ("PARAGUAY", "LLLL DDD", "DDD/LLLL"),
)
_TWO_ROWS = ((0.14, 0.26, 0.86, 0.56), (0.08, 0.62, 0.92, 0.92))
_SYMBOLS = latin_symbols()


def blank(rng: Random, two_rows: bool) -> Blank:
    paper, ink = rng.choices(((_GREY, BLACK), (RED, WHITE), (WHITE, BLACK)), (70, 22, 8))[0]
    image = paint.canvas(*((116, 92) if two_rows else (200, 65)), paper)
    tag = part(image, (0.16, 0.07, 0.84, 0.2 if two_rows else 0.26))
    paint.outline(tag, paint.mix(paper, BLACK, 0.3), 0, 1)
    paint.write(part(tag, (0.05, 0.2, 0.95, 0.9)), rng.choice(_TOWNS), ink, rng.choice((0, 3)))
    paint.outline(image, ink, 1, rng.randint(1, 2))
    ornaments.screws(rng, image, 0.11, (0.15,))
    bare_one = rng.random() < 0.75
    if two_rows:
        return Blank(image, ink, "LLL/DDDD", _SYMBOLS, _TWO_ROWS, 1.3, bare_one)
    return Blank(
        image,
        ink,
        rng.choice(("LLL.DDDD", "LLL-DDDD")),
        _SYMBOLS,
        ((0.05, 0.35, 0.95, 0.86),),
        1.15,
        bare_one,
    )


def mercosur_blank(rng: Random, two_rows: bool) -> Blank:
    country, car, motorcycle = rng.choice(_MEMBERS)
    ink = rng.choices((BLACK, RED, BLUE, GREEN), (80, 14, 4, 2))[0]
    image = paint.canvas(*((112, 95) if two_rows else (200, 65)), WHITE)
    band = part(image, (0, 0, 1, 0.19 if two_rows else 0.25))
    paint.fill(band, BLUE)
    paint.write(part(band, (0.22, 0.3, 0.78, 0.85)), country, WHITE, 3)
    paint.disc(part(band, (0.04, 0.25, 0.12, 0.9)), WHITE, 1)
    flag = part(band, (0.87, 0.2, 0.97, 0.92))
    paint.fill(flag, GREEN if country == "BRASIL" else WHITE)
    paint.disc(part(flag, (0.2, 0.2, 0.85, 0.85)), YELLOW)
    paint.outline(image, ink, 0, rng.randint(1, 2))
    ornaments.screws(rng, image, 0.18, (0.12,))
    if two_rows:
        return Blank(image, ink, motorcycle, _SYMBOLS, _TWO_ROWS, 1.3)
    if country == "BRASIL":
        paint.write(part(image, (0.02, 0.76, 0.08, 0.9)), "BR", BLACK)
        paint.fill(part(image, (0.025, 0.33, 0.07, 0.47)), _GREY)
    return Blank(image, ink, car, _SYMBOLS, ((0.1, 0.35, 0.95, 0.87),))

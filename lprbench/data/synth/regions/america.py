"""North American plates: 12 x 6 inches, with narrow characters over a picture."""

from random import Random

from lprbench.data.synth import ornaments, paint
from lprbench.data.synth.design import Blank
from lprbench.data.synth.grammar import ROW_BREAK, latin_symbols
from lprbench.data.synth.paint import BLACK, GREEN, NAVY, RED, WHITE, YELLOW, any_colour, mix, part

_PATTERNS = (
    *("LLL DDDD", "LLL-DDDD", "LLL*DDDD", "DLLLDDD", "LLLDDDD", "LLL DDD", "LLL*DDD", "LLL-DDD"),
    *("DDD LLL", "DDD*LLL", "DDD-LLL", "LL*DDDD", "LL DDDDD", "DLL DDD", "LDD LLL", "DDD DDD"),
    *("DDDDDD", "DDDD LL", "DL LDDDD", "LL-DDD", "DDD.LLL", "DLL*LDD", "D*DDDDA", "AAA AAA"),
    *("LLLLLL", "LLLLLLL", "LLLLL", "AAAAAAA", "AAAAAA", "AAAAA", "LLLL", "LL LLLL"),
)
_STATES = (
    *("Alabama", "ALASKA", "ARIZONA", "California", "COLORADO", "Connecticut", "FLORIDA"),
    *("Georgia", "IDAHO", "Illinois", "Iowa", "KANSAS", "Kentucky", "MAINE", "Maryland"),
    *("Massachusetts", "MICHIGAN", "Minnesota", "MONTANA", "Nebraska", "NEVADA", "New Jersey"),
    *("NEW YORK", "NORTH CAROLINA", "OHIO", "Oregon", "PENNSYLVANIA", "Tennessee", "TEXAS"),
    *("UTAH", "Vermont", "VIRGINIA", "Washington", "WISCONSIN", "Wyoming", "ONTARIO"),
)
_SLOGANS = (
    *("The Lone Star State", "EMPIRE STATE", "Garden State", "10,000 lakes", "SUNSHINE STATE"),
    *("Land of Lincoln", "GRAND CANYON STATE", "Vacationland", "First in Flight", "TRUCK"),
    *("EVERGREEN STATE", "www.state.example", "JEFFERSON", "Ocean State", "LIVE FREE OR DIE"),
)
_SYMBOLS = latin_symbols()


def blank(rng: Random, two_rows: bool) -> Blank:
    """Always one row: no state issues a plate with two."""
    if rng.random() < 0.9:
        paper = mix(WHITE, rng.choice((YELLOW, any_colour(rng, 120))), rng.random() ** 4)
        ink = rng.choice((BLACK, NAVY, NAVY, NAVY, RED, GREEN, (20, 50, 150)))
    else:
        paper, ink = rng.choice((BLACK, NAVY, GREEN, RED)), rng.choice((WHITE, WHITE, YELLOW))
    image = paint.canvas(176, 88, paper)
    if sum(paper) > sum(ink):
        ornaments.landscape(rng, image, paper)
    top = rng.uniform(0.27, 0.35)
    bottom = top + rng.uniform(0.42, 0.49)
    colour = ink if rng.random() < 0.6 else any_colour(rng, 0, 190)
    heading = part(image, (0.19, rng.uniform(0.05, 0.1), 0.81, top - rng.uniform(0.04, 0.07)))
    paint.write(heading, rng.choice(_STATES), colour, rng.randrange(5))
    if rng.random() < 0.8:
        footing = part(image, (0.15, bottom + 0.04, 0.85, min(0.97, bottom + 0.16)))
        paint.write(footing, rng.choice(_SLOGANS), colour, rng.randrange(5))
    for x in (0.03, 0.84):
        if rng.random() < 0.55:
            y1, y2 = (0.06, 0.23) if rng.random() < 0.7 else (bottom + 0.02, 0.97)
            ornaments.sticker(rng, part(image, (x, y1, x + 0.13, y2)))
    left, right = rng.uniform(0.035, 0.08), rng.uniform(0.92, 0.965)
    pattern = rng.choice(_PATTERNS)
    columns, figure = [(left, right)], None
    if "*" in pattern and len(pattern) < 8 and rng.random() < 0.6:
        middle, half = (pattern.index("*") + 0.5) / len(pattern), rng.uniform(0.06, 0.11)
        columns, figure = (
            [(left, middle - half), (middle + half, right)],
            (middle - half, middle + half),
        )
        pattern = pattern.replace("*", ROW_BREAK)
    elif len(pattern) < 8 and rng.random() < 0.3:
        edge = rng.uniform(0.14, 0.2 if len(pattern) == 7 else 0.28)
        on_left = [(edge, right)], (0.02, edge - 0.01)
        on_right = [(left, 1 - edge)], (1.01 - edge, 0.98)
        columns, figure = on_left if rng.random() < 0.75 else on_right
    if figure:
        ornaments.figure(rng, part(image, (figure[0], top - 0.04, figure[1], bottom + 0.04)), paper)
    ornaments.screws(rng, image, 0.21, (0.1, 0.91) if rng.random() < 0.6 else (0.1,))
    if rng.random() < 0.7:
        rim = rng.choice((ink, BLACK, mix(paper, BLACK, 0.3)))
        paint.outline(image, rim, rng.randint(0, 2), rng.randint(1, 3))
    rows = tuple((start, top, end, bottom) for start, end in columns)
    return Blank(image, ink, pattern, _SYMBOLS, rows, rng.uniform(0.7, 0.95), rng.random() < 0.15)

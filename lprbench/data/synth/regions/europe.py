"""European plates: 520 x 110 mm with a country band, or a squarer two-row form."""

import re
from random import Random

from lprbench.data.synth import ornaments, paint
from lprbench.data.synth.design import Blank
from lprbench.data.synth.grammar import latin_symbols
from lprbench.data.synth.paint import BLACK, BLUE, GREEN, NAVY, RED, WHITE, YELLOW, part

_PATTERNS = {
    "D": ("L*LL DDDD", "LL*LL DDD", "LLL*LL DD", "LL*L DDDD", "LLL*L DDD", "LL*LL DDDD", "L*LL DD"),
    "A": ("L*DDDDD L", "LL*DDD LL", "LL*DDDD L", "LL*LLL D"),
    "F": ("LL-DDD-LL", "LL-DDD-LL", "DDDD LL DD", "DDD LLL DD"),
    "I": ("LL DDDLL", "LL*DDDLL"),
    "E": ("DDDD LLL", "L-DDDD-LL"),
    "P": ("DD.LL.DD", "LL DD LL"),
    "NL": ("DD-LLL-D", "LL-DDD-L", "DD-LL-LL", "L-DDD-LL", "D-LLL-DD"),
    "B": ("D-LLL-DDD", "LLL-DDD"),
    "GB": ("LLDD LLL", "LLDD LLL", "LDDD LLL"),
    "PL": ("LL*DDDDA", "LLL*ADDA", "LLL DDDDD", "LL DDDLL"),
    "CZ": ("DLD*DDDD", "DLL*DDDD", "DLD DDDD"),
    "SK": ("LL*DDDLL", "LL-DDDLL"),
    "H": ("LLL-DDD", "LL*LL-DDD"),
    "RO": ("LL DD LLL", "L DDD LLL", "L DD LLL"),
    "HR": ("LL*DDD-LL", "LL*DDDD-L"),
    "SLO": ("LL*LL-DDD", "LL*DD-DLL"),
    "BIH": ("LDD-L-DDD",),
    "BG": ("LL DDDD LL", "L DDDD LL"),
    "S": ("LLL DDA", "LLL*DDD"),
    "N": ("LL DDDDD", "LL DD DDD"),
    "CH": ("LL.DDD DDD", "LL.DD DDD"),
    "GR": ("LLL-DDDD", "LLL*DDDD"),
    "IRL": ("DD-L-DDDD", "DDD-L-DDDD"),
    # Personal plates, which keep a reader from leaning on the grammar.
    "EST": ("AAAAAAA", "AAA AAAA", "AAAAAA", "AA AAA", "AAAA AAAA"),
}
_COUNTRIES = (*_PATTERNS, "D", "D", "F", "F", "EST", "EST")
_COLOURS = {
    (WHITE, BLACK): 80,
    (YELLOW, BLACK): 10,
    (WHITE, RED): 3,
    (WHITE, NAVY): 2,
    (WHITE, GREEN): 1,
    (BLACK, WHITE): 3,
    (RED, WHITE): 1,
}
_SYMBOLS = latin_symbols()


def blank(rng: Random, two_rows: bool) -> Blank:
    country = rng.choice(_COUNTRIES)
    pattern = rng.choice(_PATTERNS[country])
    paper, ink = rng.choices(list(_COLOURS), list(_COLOURS.values()))[0]
    width, height = (rng.randint(120, 156), 92) if two_rows else (rng.randint(204, 232), 48)
    image = paint.canvas(width, height, paper)
    left, right, band = rng.uniform(0.025, 0.06), rng.uniform(0.94, 0.975), 19 / width
    if rng.random() < 0.82:
        colour = BLUE if rng.random() < 0.93 else rng.choice((YELLOW, RED, BLACK))
        strip = part(image, (0, 0, band, 0.5 if two_rows else 1))
        ornaments.country_band(rng, strip, country, colour)
        left += band - 0.01
        if not two_rows and rng.random() < (0.8 if country in ("F", "I", "P") else 0.06):
            colour = rng.choice((BLUE, BLUE, BLUE, BLUE, BLUE, YELLOW, BLACK, RED))
            ornaments.district_band(rng, part(image, (1 - band, 0, 1, 1)), colour)
            right -= band - 0.01
    elif not two_rows and rng.random() < 0.3:
        ornaments.emblem(rng, part(image, (0.02, 0.1, 0.1, 0.9)), ink)
        ornaments.emblem(rng, part(image, (0.9, 0.1, 0.98, 0.9)), ink)
        left, right = 0.115, 0.885
    if rng.random() < 0.75:
        paint.outline(image, ink, rng.randint(0, 1), rng.randint(1, 2))
    if rng.random() < 0.35:
        ornaments.screws(rng, image, rng.uniform(0.12, 0.3), (rng.choice((0.08, 0.1, 0.5)),))
    if two_rows:
        pattern = _broken(pattern)
        return Blank(
            image, ink, pattern, _SYMBOLS, ((left, 0.08, right, 0.45), (0.06, 0.55, 0.94, 0.92))
        )
    top = rng.uniform(0.12, 0.2)
    bottom = 1 - top
    widest, bare_one = rng.uniform(0.85, 1.4), country == "GB"
    if rng.random() < 0.15:
        paint.write(part(image, (0.2, 0.87, 0.8, 0.97)), rng.choice(ornaments.DEALERS), ink)
        top, bottom = top - 0.03, min(bottom, 0.82)
    return Blank(image, ink, pattern, _SYMBOLS, ((left, top, right, bottom),), widest, bare_one)


def _broken(pattern: str) -> str:
    """Break at the separator that is nearest to the middle, or at the middle without one."""
    middle = (len(pattern) - 1) // 2
    gaps = [match.start() for match in re.finditer("[ *.-]", pattern)]
    if not gaps:
        return f"{pattern[:middle]}/{pattern[middle:]}"
    gap = min(gaps, key=lambda position: abs(position - middle))
    return f"{pattern[:gap]}/{pattern[gap + 1 :]}"

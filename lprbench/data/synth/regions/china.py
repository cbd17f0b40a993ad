"""Mainland Chinese plates: blue, yellow, green new-energy, police and two-row truck plates."""

from random import Random

import numpy as np

from lprbench.data.synth import ornaments, paint
from lprbench.data.synth.design import Blank
from lprbench.data.synth.grammar import latin_symbols
from lprbench.data.synth.paint import BLACK, WHITE, YELLOW

_PROVINCES = "京津沪渝冀晋蒙辽吉黑苏浙皖闽赣鲁豫鄂湘粤桂琼川贵云藏陕甘青宁新"
_SYMBOLS = latin_symbols(without="IO") | {"P": _PROVINCES, "E": "DF", "T": "港澳"}
ALPHABET = "".join(_SYMBOLS["A"]) + _PROVINCES + "警学挂港澳"

_BLUE, _GREEN = (15, 65, 190), (95, 205, 125)
_FORMS = {
    (_BLUE, WHITE, "PL.AADDA"): 68,
    (_GREEN, BLACK, "PL*EADDDD"): 15,
    (YELLOW, BLACK, "PL.AADDD"): 9,
    (YELLOW, BLACK, "PL.ADDD学"): 3,
    (WHITE, BLACK, "PL.ADDD警"): 3,
    (BLACK, WHITE, "粤Z.ADDDT"): 2,
}


def blank(rng: Random, two_rows: bool) -> Blank:
    if two_rows:
        image = paint.canvas(168, 84, YELLOW)
        paint.outline(image, BLACK, 1, 2)
        ornaments.screws(rng, image, 0.16, (0.14,))
        rows = (0.25, 0.09, 0.75, 0.35), (0.06, 0.42, 0.94, 0.91)
        return Blank(
            image,
            BLACK,
            rng.choice(("P.L/AADDD", "P.L/ADDD挂")),
            _SYMBOLS,
            rows,
            1.7,
            bare_one=True,
        )
    paper, ink, pattern = rng.choices(list(_FORMS), list(_FORMS.values()))[0]
    image = paint.canvas(212 if paper == _GREEN else 195, 62, paper)
    if paper == _GREEN:
        image[:] = paint.fitted(np.array([[WHITE], [_GREEN]], np.uint8), image)
    paint.outline(image, ink, 1, rng.randint(1, 2))
    ornaments.screws(rng, image, 0.23, (0.09, 0.91))
    return Blank(image, ink, pattern, _SYMBOLS, ((0.035, 0.18, 0.965, 0.82),), bare_one=True)

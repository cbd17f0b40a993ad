"""Korean plates, from the green two-row ones to those with a three-digit class number."""

import string
from random import Random

from lprbench.data.synth import ornaments, paint
from lprbench.data.synth.design import Blank
from lprbench.data.synth.grammar import label_of
from lprbench.data.synth.paint import BLACK, BLUE, GREEN, WHITE, YELLOW, part

_PRIVATE = "가나다라마거너더러머버서어저고노도로모보소오조구누두루무부수우주하허호"
_COMMERCIAL = "아바사자배"
_REGIONS = (
    *("서울", "부산", "대구", "인천", "광주", "대전", "울산", "세종", "경기"),
    *("강원", "충북", "충남", "전북", "전남", "경북", "경남", "제주"),
)
_SYMBOLS = {
    "D": string.digits,
    "N": string.digits[1:],
    "C": [f"{number:02}" for number in range(1, 100)],
    "H": _PRIVATE,
    "B": _COMMERCIAL,
    "R": _REGIONS,
    # A one-row plate stacks the two syllables of its region.
    "S": ["/".join(region) for region in _REGIONS],
}
ALPHABET = string.digits + _PRIVATE + _COMMERCIAL + label_of("".join(_REGIONS))

_LIGHT_BLUE = (150, 200, 235)
_ONE_ROW = ((0.06, 0.14, 0.94, 0.86),)
_STACKED = ((0.05, 0.13, 0.14, 0.47), (0.05, 0.53, 0.14, 0.87), (0.16, 0.14, 0.95, 0.86))
_TWO_ROWS = ((0.24, 0.09, 0.76, 0.36), (0.06, 0.43, 0.94, 0.91))
# Size, paper, ink, pattern and rows, with a weight.
_ONE_ROW_FORMS = {
    ((226, 48), WHITE, BLACK, "CH DDDD", _ONE_ROW): 35,
    ((226, 48), WHITE, BLACK, "NDDH DDDD", _ONE_ROW): 30,
    ((176, 82), WHITE, BLACK, "CH DDDD", ((0.05, 0.33, 0.95, 0.86),)): 8,
    ((226, 48), _LIGHT_BLUE, BLACK, "CH DDDD", _ONE_ROW): 7,
    ((226, 48), YELLOW, BLACK, "S/CB DDDD", _STACKED): 20,
}
_TWO_ROW_FORMS = {
    ((168, 85), GREEN, WHITE, "R C/H DDDD", _TWO_ROWS): 30,
    ((168, 85), GREEN, WHITE, "R N/H DDDD", _TWO_ROWS): 5,
    ((168, 85), GREEN, WHITE, "C H/DDDD", _TWO_ROWS): 25,
    ((168, 85), YELLOW, BLACK, "R C/B DDDD", _TWO_ROWS): 40,
}


def blank(rng: Random, two_rows: bool) -> Blank:
    forms = _TWO_ROW_FORMS if two_rows else _ONE_ROW_FORMS
    size, paper, ink, pattern, rows = rng.choices(list(forms), list(forms.values()))[0]
    image = paint.canvas(*size, paper)
    if pattern.startswith("NDD") and rng.random() < 0.5:
        ornaments.country_band(rng, part(image, (0, 0, 0.11, 1)), "KOR", BLUE)
        rows = ((0.13, 0.14, 0.96, 0.86),)
    paint.outline(image, ink, 1, 1)
    if size[1] > 48:
        ornaments.screws(rng, image, 0.17, (0.18,))
    else:
        ornaments.screws(rng, image, 0.025, (0.5,))
    return Blank(image, ink, pattern, _SYMBOLS, rows, 1.5 if two_rows else 1.2)

"""Characters rendered once as masks, keeping only those that a typeface really draws."""

import string
from collections import Counter
from contextlib import suppress
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from PIL import ImageFont

from lprbench.data.synth.fonts import damaged_font, latin_fonts, mapped_characters

Glyphs = dict[str, np.ndarray]

LATIN = string.digits + string.ascii_uppercase
GLYPH_HEIGHT = 48
_MEDIUM_WEIGHT = 520
_NARROW = "1I"
# A glyph counts as its character if that is among the few that it resembles most.
_NEAREST_ALLOWED = 4
_LEAST_LIKENESS = 0.45
_LEAST_RECOGNISED = 0.8


def open_font(path: Path, size: int) -> ImageFont.FreeTypeFont:
    # The basic engine is in every Pillow build; Raqm is not, and places glyphs differently.
    font = ImageFont.FreeTypeFont(path, size, layout_engine=ImageFont.Layout.BASIC)
    # A variable font may default to a hairline. A static one has no axes, and raises.
    with suppress(OSError):
        font.set_variation_by_axes(
            [
                _MEDIUM_WEIGHT if axis["name"] == b"Weight" else axis["default"] or 0
                for axis in font.get_variation_axes()
            ]
        )
    return font


def ink_of(font: ImageFont.FreeTypeFont, text: str) -> np.ndarray:
    """The text's mask, cut to its ink, and so empty if it has none."""
    rendered = font.getmask(text, mode="L")
    mask = np.frombuffer(bytes(rendered), np.uint8).reshape(rendered.size[::-1])
    if not mask.size:
        return mask
    left, top, width, height = cv2.boundingRect((mask > 127).astype(np.uint8))
    return mask[top : top + height, left : left + width]


@cache
def glyphs_of(path: Path, alphabet: str) -> Glyphs:
    """Masks of one height, each cut to its ink, for the part of `alphabet` that the font draws."""
    masks = _drawn(path, alphabet)
    latin = {character: mask for character, mask in masks.items() if character in LATIN}
    others = {character: mask for character, mask in masks.items() if character not in LATIN}
    recognised = {character: mask for character, mask in latin.items() if _is(character, mask)}
    if len(recognised) < _LEAST_RECOGNISED * len(latin):
        # A Greek or dingbat font, in which the few likenesses are accidents.
        recognised = {}
    return _evened(recognised) | {
        character: _sized(mask, 0.8) for character, mask in others.items()
    }


def with_crossed_q(glyphs: Glyphs) -> Glyphs:
    """Most plates have no room below the line, so the tail of their Q cuts into the bowl."""
    q = glyphs["O"].copy()
    height, width = q.shape
    stroke = max(3, int(np.count_nonzero(q[height // 2] > 127)) // 2 - 1)
    cv2.line(q, (width // 2, height * 2 // 3), (width - 2, height - 2), (255,), stroke, cv2.LINE_AA)
    return glyphs | {"Q": q}


def _drawn(path: Path, alphabet: str) -> Glyphs:
    mapped = [character for character in alphabet if character in mapped_characters(path)]
    try:
        font = open_font(path, 96)
        masks = {character: ink_of(font, character) for character in mapped}
    except OSError as error:
        raise damaged_font(path, error) from None
    # O and 0 may share a drawing, and so may I and 1. Any other shared one is a placeholder.
    uses = Counter(mask.tobytes() for character, mask in masks.items() if character not in "OI")
    return {c: mask for c, mask in masks.items() if mask.size and uses[mask.tobytes()] < 2}


def _is(character: str, mask: np.ndarray) -> bool:
    if character in _NARROW and mask.shape[1] < 0.45 * mask.shape[0]:
        return True
    likeness = (_known_shapes() @ _shape(mask)).max(axis=0)
    own = likeness[LATIN.index(character)]
    return bool(own > _LEAST_LIKENESS and (likeness > own).sum() < _NEAREST_ALLOWED)


@cache
def _known_shapes() -> np.ndarray:
    return np.array([[_shape(m) for m in _drawn(path, LATIN).values()] for path in latin_fonts()])


def _shape(mask: np.ndarray) -> np.ndarray:
    small = cv2.resize(mask, (8, 12), interpolation=cv2.INTER_AREA).ravel().astype(np.float32)
    small -= small.mean()
    return small / (np.linalg.norm(small) + 1)


def _evened(masks: Glyphs) -> Glyphs:
    """Plate typefaces are nearly monospaced, so widths move most of the way to a common one."""
    if not masks:
        return {}
    aspects = {character: mask.shape[1] / mask.shape[0] for character, mask in masks.items()}
    usual = float(np.median(list(aspects.values())))
    return {
        character: _sized(mask, 0.56 * (aspects[character] / usual) ** _kept_width(character))
        for character, mask in masks.items()
    }


def _kept_width(character: str) -> float:
    return 1 if character in _NARROW else 0.4


def _sized(mask: np.ndarray, aspect: float) -> np.ndarray:
    size = max(2, round(aspect * GLYPH_HEIGHT)), GLYPH_HEIGHT
    return cv2.resize(mask, size, interpolation=cv2.INTER_AREA)

"""Setting a text on a blank plate, and recording where each character lands."""

from dataclasses import dataclass
from random import Random

import cv2
import numpy as np

from lprbench.data.records import Box, Split
from lprbench.data.synth import ornaments, paint, textures
from lprbench.data.synth.design import Blank
from lprbench.data.synth.glyphs import GLYPH_HEIGHT, Glyphs
from lprbench.data.synth.grammar import EMBLEM, ROW_BREAK, fill_pattern, label_of
from lprbench.data.synth.typefaces import Typefaces


@dataclass(frozen=True, slots=True)
class FlatPlate:
    """A finished plate, seen from straight ahead."""

    image: np.ndarray
    text: str
    boxes: list[Box]
    detail: float
    """The size in pixels of its smallest character, which limits how far it may be degraded."""


def _mark(width: int, ink_height: int) -> np.ndarray:
    mask = np.zeros((GLYPH_HEIGHT, width), np.uint8)
    mask[(GLYPH_HEIGHT - ink_height) // 2 : (GLYPH_HEIGHT + ink_height) // 2] = 255
    return mask


_MARKS = {" ": _mark(11, 0), "-": _mark(11, 6), ".": _mark(6, 6), EMBLEM: _mark(22, 0)}
# Hangul and Chinese have up to twice the strokes of a Latin character.
_DENSE_SCRIPT_DETAIL = 0.65
_EMBOSSED_SHARE, _DIRTY_SHARE = 0.4, 0.5


def letter(rng: Random, blank: Blank, typefaces: Typefaces, split: Split) -> FlatPlate:
    lettering = fill_pattern(rng, blank.pattern, blank.symbols, split)
    text = label_of(lettering)
    glyphs = typefaces.pick(rng, text) | _MARKS
    if blank.bare_one and "1" in glyphs:
        glyphs["1"] = _stem(glyphs["1"])
    gap, relief = rng.randint(3, 9), rng.random() < _EMBOSSED_SHARE
    boxes, details = [], []
    for row, area in zip(lettering.split(ROW_BREAK), blank.rows, strict=True):
        row_boxes, detail = _set_row(rng, blank, row, area, glyphs, gap, relief)
        boxes += row_boxes
        details.append(detail * (1 if row.isascii() else _DENSE_SCRIPT_DETAIL))
    if rng.random() < _DIRTY_SHARE:
        dirt = textures.patch(rng, textures.clouds(), *blank.image.shape[1::-1])
        paint.overlay(blank.image, dirt, rng.uniform(0.05, 0.35))
    return FlatPlate(blank.image, text, boxes, min(details))


def _stem(one: np.ndarray) -> np.ndarray:
    # Below the flag and above the foot, only the stem has ink.
    width = np.count_nonzero(one[GLYPH_HEIGHT * 2 // 3] > 127)
    return _mark(max(4, int(width)), GLYPH_HEIGHT)


def _set_row(
    rng: Random, blank: Blank, row: str, area: Box, glyphs: Glyphs, gap: int, relief: bool
) -> tuple[list[Box], float]:
    line, spans = _line([glyphs[character] for character in row], gap)
    height, width = blank.image.shape[:2]
    top, bottom = round(area[1] * height), round(area[3] * height)
    room = (area[2] - area[0]) * width
    line_width = round(min(room, blank.widest * line.shape[1] * (bottom - top) / GLYPH_HEIGHT))
    left = round(area[0] * width + (room - line_width) * rng.uniform(0.35, 0.65))
    scale = line_width / line.shape[1]
    if bottom - top < GLYPH_HEIGHT / 2:
        line = cv2.blur(line, (3, 3))
    if relief:
        # An embossed character catches the light on one side, or throws a shadow.
        x, y, level = left + rng.choice((-1, 1)), top + rng.choice((-1, 1)), rng.randint(110, 250)
        edge = blank.image[y : y + bottom - top, x : x + line_width]
        paint.stamp(edge, line, (level, level, level))
    paint.stamp(blank.image[top:bottom, left : left + line_width], line, blank.ink)
    boxes: list[Box] = []
    for character, (start, end) in zip(row, spans, strict=True):
        x1, x2 = left + start * scale, left + end * scale
        if character == EMBLEM:
            ornaments.emblem(rng, blank.image[top:bottom, round(x1) : round(x2)], blank.ink)
        elif character not in _MARKS:
            boxes.append((x1, top, x2, bottom))
    return boxes, min(bottom - top, 1.2 * scale * GLYPH_HEIGHT)


def _line(masks: list[np.ndarray], gap: int) -> tuple[np.ndarray, list[tuple[int, int]]]:
    spans, x = [], 0
    for mask in masks:
        width = mask.shape[1]
        # A narrow character keeps some of a full cell around it.
        bearing = max(0, 20 - width) // 3
        spans.append((x + bearing, x + bearing + width))
        x += width + 2 * bearing + gap
    line = np.zeros((GLYPH_HEIGHT, x - gap), np.uint8)
    for mask, (start, end) in zip(masks, spans, strict=True):
        line[:, start:end] = mask
    return line, spans

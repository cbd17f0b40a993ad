"""A page of plates, each above its label and what was read, with the wrong characters marked."""

import io
import math
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw

from lprbench.analysis.error_schema import GalleryPlate
from lprbench.report.error_wording import GAP
from lprbench.report.fusion_chart import shorten
from lprbench.report.lettering import drawable, picture_font

_COLUMNS, _READINGS = 4, 3
_MARGIN, _PICTURE, _LINE, _HEADING = 12, (300, 100), 30, 44
_TEXT_PX, _SMALL_PX, _NOTE_WIDTH = 21, 12, 70
_PAPER, _INK, _FAINT_INK, _WRONG = "#f4f4f2", "#111111", "#5c5c5c", "#b3261e"


def gallery_png(
    title: str, plates: Sequence[GalleryPlate], pictures: Sequence[np.ndarray | str]
) -> bytes:
    """There must be a plate. Its picture is RGB pixels, or the reason why it has none."""
    lines = 1 + min(_READINGS, max(len(plate.readings) for plate in plates))
    size = (_PICTURE[0] + 2 * _MARGIN, _PICTURE[1] + 3 * _MARGIN + lines * _LINE + _SMALL_PX)
    height = _HEADING + math.ceil(len(plates) / _COLUMNS) * size[1]
    page = Image.new("RGB", (_COLUMNS * size[0], height), _PAPER)
    _write(ImageDraw.Draw(page), title, (_MARGIN, _HEADING - _MARGIN), 18, _INK)
    for at, (plate, picture) in enumerate(zip(plates, pictures, strict=True)):
        row, column = divmod(at, _COLUMNS)
        page.paste(_tile(plate, picture, size), (column * size[0], _HEADING + row * size[1]))
    output = io.BytesIO()
    page.save(output, "png")
    return output.getvalue()


def _tile(plate: GalleryPlate, picture: np.ndarray | str, size: tuple[int, int]) -> Image.Image:
    tile = Image.new("RGB", size, _PAPER)
    draw, bottom = ImageDraw.Draw(tile), _MARGIN + _PICTURE[1]
    if isinstance(picture, str):
        _write(draw, picture, (_MARGIN, bottom - _PICTURE[1] / 2), _SMALL_PX, _WRONG)
    else:
        height, width = picture.shape[:2]
        scale = min(_PICTURE[0] / width, _PICTURE[1] / height)
        # Rounded up, or a sliver of a box would have no pixels left.
        fitted = Image.fromarray(picture).resize(
            (math.ceil(width * scale), math.ceil(height * scale))
        )
        tile.paste(fitted, (_MARGIN, bottom - fitted.height))
    bottom += _SMALL_PX + 4
    _write(draw, shorten(plate.image), (_MARGIN, bottom), _SMALL_PX, _FAINT_INK)
    lines = [([(own, own) for own in plate.truth], "label")]
    lines += [(r.aligned, f"{len(r.models)} of {plate.models}") for r in plate.readings[:_READINGS]]
    step = min(_TEXT_PX + 3, (_PICTURE[0] - _NOTE_WIDTH) / max(len(pairs) for pairs, _ in lines))
    for pairs, note in lines:
        bottom += _LINE
        _write(draw, note, (_MARGIN, bottom - 3), _SMALL_PX, _FAINT_INK)
        for place, (own, read) in enumerate(pairs):
            _character(
                draw, read or GAP, own != read, _MARGIN + _NOTE_WIDTH + place * step, bottom, step
            )
    return tile


def _character(
    draw: ImageDraw.ImageDraw, text: str, is_wrong: bool, left: float, bottom: int, width: float
) -> None:
    """A wrong one is light on dark, so that it shows without colour too."""
    if is_wrong:
        draw.rectangle((left, bottom - _TEXT_PX, left + max(width - 2, 0), bottom + 5), _WRONG)
    size = max(1, round(0.9 * width / len(drawable(text))))
    _write(draw, text, (left + width / 2 - 1, bottom), size, "white" if is_wrong else _INK, "ms")


def _write(
    draw: ImageDraw.ImageDraw,
    text: str,
    at: tuple[float, float],
    size: int,
    colour: str,
    anchor: str = "ls",
) -> None:
    text = drawable(text)
    draw.text(at, text, colour, picture_font(text, size), anchor=anchor)

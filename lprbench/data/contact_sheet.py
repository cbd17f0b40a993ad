"""A page of a dataset's plates with their labels, to check the labels by eye."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from lprbench.data.images import UnreadableImage, crop_plate, read_image
from lprbench.data.records import Dataset, Plate, Sample
from lprbench.data.synth.fonts import font_for, matplotlib_font

_COLUMNS, _MAX_TILES = 6, 48
_PICTURE = (224, 104)
_TILE = (240, 164)
_MARGIN = 8
_PAPER, _INK, _FAINT_INK = "#f4f4f2", "#111111", "#5c5c5c"
_BOX_COLOUR, _CORNER_COLOUR, _CHARACTER_COLOUR = "#00e676", "#ff4081", "#ffd600"


class Sheet(NamedTuple):
    image: Image.Image
    lacks_font: bool
    """Whether a label has characters that no installed font can draw."""


def contact_sheet(samples: Sequence[Sample]) -> Sheet:
    """Plates spread evenly over the samples. One that cannot be shown gives its reason instead."""
    plates = [(sample, plate) for sample in samples for plate in sample.plates]
    count = min(len(plates), _MAX_TILES)
    chosen = [plates[index * len(plates) // count] for index in range(count)]
    columns, rows = min(count, _COLUMNS), math.ceil(count / _COLUMNS)
    page = Image.new("RGB", (max(columns, 1) * _TILE[0], max(rows, 1) * _TILE[1]), _PAPER)
    for index, (sample, plate) in enumerate(chosen):
        row, column = divmod(index, _COLUMNS)
        page.paste(_tile(sample, plate), (column * _TILE[0], row * _TILE[1]))
    return Sheet(page, any(font_for(plate.text) is None for _, plate in chosen if plate.text))


def labelled_samples(dataset: Dataset) -> list[Sample]:
    """Its samples, with each clip's middle frame standing for the clip."""
    clips = {
        track: list(frames)
        for track, frames in itertools.groupby(dataset.samples, lambda sample: sample.track or "")
        if track in dataset.clip_texts
    }
    return dataset.samples + [
        replace(frames[len(frames) // 2], plates=(Plate(" + ".join(dataset.clip_texts[track])),))
        for track, frames in clips.items()
    ]


def _tile(sample: Sample, plate: Plate) -> Image.Image:
    tile = Image.new("RGB", _TILE, _PAPER)
    draw = ImageDraw.Draw(tile)
    label_top = _MARGIN + _PICTURE[1] + 4
    try:
        picture = _picture(read_image(sample), plate)
        tile.paste(
            picture, ((_TILE[0] - picture.width) // 2, _MARGIN + _PICTURE[1] - picture.height)
        )
    except UnreadableImage as error:
        _write(draw, error.reason, label_top - 30, 11, _FAINT_INK)
    _write(draw, plate.text or "(no text)", label_top, 20, _INK if plate.text else _FAINT_INK)
    name = sample.name if len(sample.name) <= 26 else f"…{sample.name[-25:]}"
    _write(draw, f"{sample.split}: {name}", label_top + 26, 11, _FAINT_INK)
    return tile


def _picture(image: np.ndarray, plate: Plate) -> Image.Image:
    """The plate with some of its surroundings, so that a box in the wrong place shows."""
    left = top = 0
    if plate.box:
        x1, y1, x2, y2 = plate.box
        margin = 0.4 * (y2 - y1)
        left, top = max(0, math.floor(x1 - margin)), max(0, math.floor(y1 - margin))
        image = crop_plate(image, Plate(box=(left, top, x2 + margin, y2 + margin)))
    height, width = image.shape[:2]
    scale = min(_PICTURE[0] / width, _PICTURE[1] / height)
    picture = Image.fromarray(image).resize((math.ceil(width * scale), math.ceil(height * scale)))

    def placed(values: Sequence[float]) -> list[float]:
        shifted = (np.reshape(values, (-1, 2)) - (left, top)) * scale
        return shifted.clip(-_TILE[0], 2 * _TILE[0]).ravel().tolist()

    draw = ImageDraw.Draw(picture)
    for box in plate.character_boxes or ():
        draw.rectangle(placed(box), outline=_CHARACTER_COLOUR)
    if plate.corners:
        draw.polygon(placed([v for point in plate.corners for v in point]), outline=_CORNER_COLOUR)
    if plate.box:
        draw.rectangle(placed(plate.box), outline=_BOX_COLOUR, width=2)
    return picture


def _write(draw: ImageDraw.ImageDraw, text: str, top: int, size: int, colour: str) -> None:
    text = " ".join(text.split())
    font = ImageFont.truetype(font_for(text) or matplotlib_font("DejaVuSans"), size)
    draw.text((_TILE[0] / 2, top + size), text, colour, font, anchor="ms")

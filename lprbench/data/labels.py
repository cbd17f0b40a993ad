"""What a layout's reader gives, and the parts that readers share."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from lprbench.data.folder import Folder
from lprbench.data.paths import NOT_UTF8, public_name
from lprbench.data.records import Box, Plate, Point, Skipped, Split
from lprbench.data.tables import parse_number
from lprbench.data.text import BadFile
from lprbench.device.pipeline.text import normalise

MAX_TEXT_LENGTH = 64
MISSING_IMAGE = "the image is missing"


class Label(NamedTuple):
    """Plates of one image. Several labels may name the same image."""

    image: str
    plates: tuple[Plate, ...]
    split: Split | None = None
    """None leaves it to the names of the folders that the image is in."""
    track: str | None = None
    pixels: Callable[[], np.ndarray] | None = None
    """For an image that is not a file."""


class Note(NamedTuple):
    text: str


class Clip(NamedTuple):
    """A video, and the plates that appear somewhere in it."""

    file: str
    texts: tuple[str, ...]
    frames: Sequence[Callable[[], np.ndarray]]


Finding = Label | Clip | Skipped | Note
Parsed = TypeVar("Parsed")


def make_plate(
    text: str | None = None,
    box: Box | None = None,
    corners: Sequence[float] = (),
    character_boxes: Sequence[Box] = (),
) -> Plate:
    """A plate in its normal form. Like every parser here, it raises ValueError with the reason."""
    if text and NOT_UTF8.search(text):
        raise ValueError("the text seems to be GBK or CP949, which --encoding must name")
    text = normalise(_visible(text or "")) or None
    if text and len(text) > MAX_TEXT_LENGTH:
        raise ValueError(f"the text is over the limit of {MAX_TEXT_LENGTH} characters")
    points: tuple[Point, ...] | None = None
    if corners:
        if len(corners) != 8:
            raise ValueError("the corners are not eight numbers")
        xs, ys = corners[0::2], corners[1::2]
        points = tuple(zip(xs, ys, strict=True))
        box = box or box_between((min(xs), min(ys), max(xs), max(ys)))
    if character_boxes and len(character_boxes) != len(text or ""):
        raise ValueError("the character boxes are not one for each character")
    return Plate(text, box, points, tuple(character_boxes) or None)


def _visible(text: str) -> str:
    """Without invisible characters, and with full-width letters and digits as plain ones."""
    text = unicodedata.normalize("NFKC", text)
    return text if text.isprintable() else "".join(filter(str.isprintable, text))


def box_between(values: Sequence[float]) -> Box:
    """From two opposite corners, in either order."""
    if len(values) != 4:
        raise ValueError("a box is not four numbers")
    x1, y1, x2, y2 = values
    if x1 == x2 or y1 == y2:
        raise ValueError("a box has no area")
    return min(x1, x2), min(y1, y2), max(x1, x2), max(y1, y2)


def box_from_size(values: Sequence[float]) -> Box:
    """From x, y, width and height."""
    if len(values) != 4:
        raise ValueError("a box is not four numbers")
    x, y, width, height = values
    if width <= 0 or height <= 0:
        raise ValueError("a box has no area")
    return x, y, x + width, y + height


def numbers(text: str) -> list[float]:
    return [parse_number(word) for word in text.split()]


def skip(file: str, cause: str | Exception) -> Skipped:
    if isinstance(cause, BadFile):
        cause = cause.reason
    elif isinstance(cause, OSError):
        cause = f"the label file cannot be read: {cause.strerror}"
    return Skipped(public_name(file), str(cause))


def skip_missing(spelt: str, label_file: str, line: int) -> Skipped:
    """For a line of a list whose image is not there."""
    place = f"{public_name(label_file)}, line {line}"
    return skip(spelt or place, f"{MISSING_IMAGE} ({place})")


def read_label_files(
    folder: Folder,
    files: Iterable[str],
    parse: Callable[[str, str], Parsed],
) -> Iterator[Parsed | Skipped]:
    """For layouts with a file an image: `parse(image, text)` each, or say why it is skipped."""
    for file in files:
        image = folder.image_for(file)
        if image is None:
            yield skip(file, MISSING_IMAGE)
            continue
        try:
            yield parse(image, folder.read(file))
        except (ValueError, BadFile, OSError) as error:
            yield skip(image, error)

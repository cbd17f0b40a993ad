"""Image files to upright RGB pixels, and plates out of them."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from lprbench.data.records import Plate, Sample
from lprbench.data.text import BadFile
from lprbench.device.pipeline.boxes import crop_box

MAX_PIXELS = 80_000_000

_FORMATS = ("JPEG", "PNG", "BMP", "WEBP", "TIFF", "PPM")
_QUARTER_TURNS = (5, 6, 7, 8)
_TOO_LARGE = f"is over the limit of {MAX_PIXELS // 10**6} megapixels"

# Pillow warns only about sizes that are refused here anyway.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


class UnreadableImage(BadFile):
    subject = "the image"

    def __init__(self, name: str, fault: str) -> None:
        super().__init__(name, fault, "Correct or remove it.")


def read_image(sample: Sample) -> np.ndarray:
    if callable(sample.source):
        return sample.source()
    return decode_image(sample.source, sample.name)


def decode_image(file: str | Path | IO[bytes], name: str) -> np.ndarray:
    """RGB uint8 pixels as a viewer shows them. The content decides the format, not the suffix."""
    with _opened(file, name) as image:
        ImageOps.exif_transpose(image, in_place=True)
        if image.mode.startswith("I"):
            # Pillow's own conversion would clip 16-bit grey to white.
            grey = (np.asarray(image) >> 8).astype(np.uint8)
            return np.dstack([grey] * 3)
        return np.array(image if image.mode == "RGB" else image.convert("RGB"))


def image_size(file: str, name: str) -> tuple[int, int]:
    """The upright width and height, from the header alone."""
    with _opened(file, name) as image:
        # Asking a PNG without an EXIF block for one would decode its pixels.
        tags = image.getexif() if "exif" in image.info else Image.Exif()
        turned = tags.get(ExifTags.Base.Orientation) in _QUARTER_TURNS
        return (image.height, image.width) if turned else image.size


def crop_plate(image: np.ndarray, plate: Plate) -> np.ndarray:
    """A view of every pixel that the plate's box touches."""
    if plate.box is None:
        return image
    crop = crop_box(image, plate.box)
    if crop.size == 0:
        raise UnreadableImage("An image", "has a plate box that lies outside it")
    return crop


@contextmanager
def _opened(file: str | Path | IO[bytes], name: str) -> Iterator[Image.Image]:
    try:
        with Image.open(file, formats=_FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise UnreadableImage(name, _TOO_LARGE)
            yield image
    except Image.DecompressionBombError:
        raise UnreadableImage(name, _TOO_LARGE) from None
    except UnidentifiedImageError:
        raise UnreadableImage(name, "is not a JPEG, PNG, BMP, WebP, TIFF or PPM image") from None
    except (OSError, ValueError, SyntaxError) as error:
        cause = getattr(error, "strerror", None)
        fault = f"cannot be read: {cause.lower()}" if cause else "is damaged or cut short"
        raise UnreadableImage(name, fault) from None

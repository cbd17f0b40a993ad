"""Plates drawn onto their images and videos."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw

from lprbench.data.records import Box
from lprbench.data.video import ffmpeg_path
from lprbench.errors import InputError
from lprbench.files import atomic_path
from lprbench.report.lettering import drawable, picture_font

Marks = Sequence[tuple[str, float, Box]]
"""Each plate's text, confidence and box."""

_COLOUR, _INK = "#00e676", "#111111"
_MIN_TEXT_PX, _TEXT_SHARE_OF_SIDE = 14, 0.03
_JPEG_QUALITY = 95


def annotate(image: np.ndarray, plates: Marks) -> Image.Image:
    picture = Image.fromarray(image)
    draw = ImageDraw.Draw(picture)
    size = max(_MIN_TEXT_PX, round(_TEXT_SHARE_OF_SIDE * min(picture.size)))
    for text, confidence, (x1, y1, x2, y2) in plates:
        draw.rectangle((x1, y1, x2, y2), outline=_COLOUR, width=size // 7)
        caption = drawable(f" {text} {confidence:.2f} ")
        font = picture_font(caption, size)
        width, height = draw.textlength(caption, font), 1.3 * size
        left = max(0, min(x1, picture.width - width))
        top = y1 - height if y1 >= height else max(0, min(y2, picture.height - height))
        draw.rectangle((left, top, left + width, top + height), fill=_COLOUR)
        draw.text((left, top + size), caption, _INK, font, anchor="ls")
    return picture


def write_annotated_image(path: Path, image: np.ndarray, plates: Marks) -> None:
    with atomic_path(path) as scratch:
        annotate(image, plates).save(scratch, quality=_JPEG_QUALITY)


@contextmanager
def annotated_video(path: Path, fps: float) -> Iterator[Callable[[np.ndarray, Marks], None]]:
    """Gives a function that adds a frame. The MPEG-4 file appears when the block ends."""
    writer = cv2.VideoWriter()

    def add(frame: np.ndarray, plates: Marks) -> None:
        codec, size = cv2.VideoWriter.fourcc(*"mp4v"), (frame.shape[1], frame.shape[0])
        if not writer.isOpened() and not writer.open(ffmpeg_path(scratch), codec, fps, size):
            raise InputError(f"{path} cannot be written. Check the folder's rights and the disk.")
        pixels = np.asarray(annotate(frame, plates)) if plates else frame
        writer.write(cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR))

    with atomic_path(path) as scratch:
        try:
            yield add
        finally:
            writer.release()

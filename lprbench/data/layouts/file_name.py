"""Crops named after their text: `AB123CD.jpg`, and for repeats `AB123CD_2.jpg` or `-2`."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator

from lprbench.data.folder import Folder
from lprbench.data.labels import Finding, Label, Note, make_plate, skip
from lprbench.data.paths import NOT_UTF8, stem_of
from lprbench.data.records import Plate
from lprbench.data.split_lists import with_listed_splits
from lprbench.data.text import decode_text
from lprbench.device.pipeline.text import normalise

_NUMBERED = re.compile(r"(.+?)(?:_\d+|-\d\d?|( ?\(\d+\)))")
_COPY = re.compile(r" (- )?copy( \(?\d+\)?)?$", re.IGNORECASE)
_WHOLE_PLATE = re.compile(r"(?=.*\d)[^\W_]{5,}")
_CAMERA_NAME = re.compile(
    r"(IMG|IMAGE?|DSC[A-Z]?|DCIM|DJI|GOPR|PXL|PICT?|PHOTO|FRAME|SCAN)E?\d{4,}|P\d{7}|[\dA-F]{10,}"
)
_DIGITS = re.compile(r"\d")
_MAX_LENGTH = 12
_PROBED_NAMES = 500


def recognise(folder: Folder) -> bool:
    probed = folder.images[:: len(folder.images) // _PROBED_NAMES + 1]
    return not folder.only_labels and look_like_plates([clean_stem(folder, i) for i in probed])


def look_like_plates(stems: list[str]) -> bool:
    """Any photo has a name, so nearly all must look like plates, and not like a numbered series."""
    known = set(stems)
    texts = [text for stem in stems if (text := _text(stem, known)) and stem == stem.upper()]
    likely = [text for text in texts if _DIGITS.search(text) and not _CAMERA_NAME.fullmatch(text)]
    lettered = {text for text in likely if not text.isdigit()}
    if not lettered or len(likely) < 0.75 * len(stems):
        return False
    letters, count = Counter(_DIGITS.sub("", text) for text in set(likely)).most_common(1)[0]
    return not (letters.isascii() and count >= 3 and count > 0.8 * len(set(likely)))


def read(folder: Folder) -> Iterator[Finding]:
    yield Note("The texts are the images' file names, and each image is taken as a plate crop.")
    yield from with_listed_splits(folder, _labels(folder))


def _labels(folder: Folder) -> Iterator[Finding]:
    stems = [clean_stem(folder, image) for image in folder.images]
    known = set(stems)
    for image, stem in zip(folder.images, stems, strict=True):
        try:
            yield Label(image, (plate_named(stem, known),))
        except ValueError as error:
            yield skip(image, error)


def plate_named(stem: str, stems: set[str]) -> Plate:
    text = _text(stem, stems)
    if not text or (_CAMERA_NAME.fullmatch(text) and len(text) > 7):
        raise ValueError("the file name is not a plate text")
    return make_plate(text)


def clean_stem(folder: Folder, image: str) -> str:
    stem = stem_of(image)
    if NOT_UTF8.search(stem):
        stem = decode_text(os.fsencode(stem), f"A file name in {folder.root}", folder.encoding)
    return _COPY.sub("", unicodedata.normalize("NFC", stem))


def _text(stem: str, stems: set[str]) -> str | None:
    """In `AB123CD-2` the number counts repeats, but in `AB-12-34` it is part of the plate."""
    numbered = None if stem.isalnum() else _NUMBERED.fullmatch(stem)
    if numbered and (numbered[2] or numbered[1] in stems or _WHOLE_PLATE.fullmatch(numbered[1])):
        stem = numbered[1]
    text = normalise(stem)
    return text if text.isalnum() and len(text) <= _MAX_LENGTH else None

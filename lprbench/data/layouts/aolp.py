"""AOLP: `Image/`, `groundtruth_localization/` and `groundtruth_recognition/` in each subset."""

import re
from collections.abc import Iterator

from lprbench.data.folder import Folder
from lprbench.data.labels import (
    MISSING_IMAGE,
    Finding,
    Label,
    Note,
    box_between,
    make_plate,
    numbers,
    skip,
)
from lprbench.data.text import BadFile

# `1_2.txt` is the second plate of image 1.
_BOX_FILE = re.compile(r"(.*)groundtruth_localization/((\d+)(?:_\d+)?)\.txt", re.IGNORECASE)


def recognise(folder: Folder) -> bool:
    return any("groundtruth_localization/" in file.lower() for file in folder.files("txt"))


def read(folder: Folder) -> Iterator[Finding]:
    files = {file.lower(): file for file in folder.files("txt")}
    without_text = 0
    for match in filter(None, map(_BOX_FILE.fullmatch, files.values())):
        box_file, (subset, stem, number) = match[0], match.groups()
        image = folder.image_beside(f"{subset}Image/{number}.txt")
        if image is None:
            yield skip(box_file, MISSING_IMAGE)
            continue
        text_file = files.get(f"{subset.lower()}groundtruth_recognition/{stem}.txt")
        try:
            text = folder.read(text_file) if text_file else None
            plate = make_plate(text, box_between(numbers(folder.read(box_file))))
        except (ValueError, BadFile, OSError) as error:
            yield skip(image, error)
            continue
        without_text += plate.text is None
        yield Label(image, (plate,))
    if without_text:
        yield Note(f"{without_text:,} plates have a box but no text, so only detectors meet them.")

"""A text file of `key: value` lines beside each image.

UFPR-ALPR, RodoSol-ALPR, SSIG-SegPlate and the Caltech Cars and EnglishLP annotations differ only
in which keys they use.
"""

import re
from collections.abc import Iterator

from lprbench.data.folder import Folder
from lprbench.data.labels import (
    Finding,
    Label,
    Note,
    box_from_size,
    make_plate,
    numbers,
    read_label_files,
)
from lprbench.data.paths import parent_of, public_name
from lprbench.data.records import Plate
from lprbench.data.split_lists import with_listed_splits
from lprbench.device.pipeline.text import normalise

_PLATE_LINE = re.compile(r"\b(position_plate|corners)[ \t]*:", re.IGNORECASE)
_TRACK_FOLDER = re.compile(r"(.*/)?track\d+", re.IGNORECASE)
_VEHICLE_KEYS = ("position_vehicle", "plate", "text", "position_plate", "corners")


def recognise(folder: Folder) -> bool:
    return any(map(_PLATE_LINE.search, folder.probe(folder.label_texts)))


def read(folder: Folder) -> Iterator[Finding]:
    miscounted: list[str] = []

    def parse(image: str, text: str) -> Label:
        plates = []
        for keys, character_lines in _vehicles(text):
            plate = _plate(keys, character_lines)
            if character_lines and not plate.character_boxes:
                miscounted.append(image)
            if plate.text or plate.box:
                plates.append(plate)
        if not plates:
            raise ValueError("the label has no plate")
        directory = parent_of(image)
        track = public_name(directory) if _TRACK_FOLDER.fullmatch(directory) else None
        return Label(image, tuple(plates), track=track)

    yield from with_listed_splits(folder, read_label_files(folder, folder.label_texts, parse))
    if miscounted:
        yield Note(
            f"{len(miscounted):,} plates, first in {public_name(miscounted[0])}, are read without "
            "their character boxes, which are not one for each character."
        )


def _vehicles(text: str) -> list[tuple[dict[str, str], list[str]]]:
    """Each vehicle's keys and character boxes. A key that comes again starts the next vehicle."""
    vehicles: list[tuple[dict[str, str], list[str]]] = [({}, [])]
    for line in text.splitlines():
        key, _, value = line.partition(":")
        key = key.strip().lower()
        if key in _VEHICLE_KEYS:
            if key in vehicles[-1][0]:
                vehicles.append(({}, []))
            vehicles[-1][0][key] = value
        elif key.startswith("char") and key[-1].isdigit():
            vehicles[-1][1].append(value)
    return vehicles


def _plate(keys: dict[str, str], character_lines: list[str]) -> Plate:
    text = normalise(keys.get("plate") or keys.get("text") or "")
    position = numbers(keys.get("position_plate", ""))
    corners = numbers(keys.get("corners", "").replace(",", " "))
    if text and not position and not corners:
        raise ValueError("a plate has neither position_plate nor corners")
    if len(character_lines) != len(text):
        character_lines = []
    character_boxes = [box_from_size(numbers(line)) for line in character_lines]
    return make_plate(text, box_from_size(position) if position else None, corners, character_boxes)

"""The general CSV, of which fast-plate-ocr's `annotations.csv` is the simplest case."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from lprbench.data.folder import Folder
from lprbench.data.labels import (
    Finding,
    Label,
    Note,
    box_between,
    make_plate,
    numbers,
    skip,
    skip_missing,
)
from lprbench.data.paths import parent_of, without_suffix
from lprbench.data.records import Plate, Split
from lprbench.data.splits import split_named, split_of_path
from lprbench.data.tables import find_header, parse_number, read_table
from lprbench.data.text import read_text

_REQUIRED = ("image_path", "plate_text")
_BOX_COLUMNS = ("x1", "y1", "x2", "y2")
_OPTIONAL = (*_BOX_COLUMNS, "corners", "character_boxes", "track", "split")
_MANGLED = re.compile(r"\d([.,]\d+)?E\+\d+|\d+[.,]0|#N/A|#[A-Z/0]+[!?]", re.IGNORECASE)


def recognise(folder: Folder) -> bool:
    return bool(_tables(folder))


def read(folder: Folder) -> Iterator[Finding]:
    columns: set[str] = set()
    for file in _tables(folder) or folder.files("csv", "tsv"):
        beside, file_split = parent_of(file), split_of_path(without_suffix(file))
        for line, cells in read_table(folder.root / file, _REQUIRED, folder.encoding):
            columns.update(cells)
            spelt = cells["image_path"]
            image = folder.find_image(spelt, beside) if spelt else None
            if image is None:
                yield skip_missing(spelt, file, line)
                continue
            try:
                split = _split(cells.get("split")) or file_split
                yield Label(image, _plates(cells), split, cells.get("track") or None)
            except ValueError as error:
                yield skip(image, f"{error} (line {line})")
    if ignored := sorted(columns - {"", *_REQUIRED, *_OPTIONAL}):
        yield Note(f"These columns are not read: {', '.join(ignored)}.")


def tables_with(folder: Folder, columns: Sequence[str], encoding: str | None) -> list[str]:
    return [
        file
        for file in folder.files("csv", "tsv")
        if find_header(read_text(folder.root / file, encoding), columns)
    ]


def _tables(folder: Folder) -> list[str]:
    """A file named annotations.csv is read whatever its header, so that a fault is reported."""
    named = [
        file for file in folder.files("csv") if f"/{file.lower()}".endswith("/annotations.csv")
    ]
    return named or tables_with(folder, _REQUIRED, folder.encoding)


def _split(cell: str | None) -> Split | None:
    if cell and not split_named(cell):
        raise ValueError(f"the split '{cell[:20]}' is not train, val or test")
    return split_named(cell) if cell else None


def _plates(cells: dict[str, str]) -> tuple[Plate, ...]:
    text = cells["plate_text"]
    if _MANGLED.fullmatch(text):
        raise ValueError(f"a spreadsheet has turned the text into '{text[:20]}'")
    box = [parse_number(cells[column]) for column in _BOX_COLUMNS if cells.get(column)]
    if len(box) == 4 and (box[2] < box[0] or box[3] < box[1]):
        raise ValueError("x2, y2 is not the bottom right corner; is it a width and a height?")
    edges = numbers(cells.get("character_boxes", ""))
    plate = make_plate(
        text,
        box_between(box) if box else None,
        numbers(cells.get("corners", "")),
        [box_between(edges[start : start + 4]) for start in range(0, len(edges), 4)],
    )
    if plate.box and not box and "x1" in cells:
        # Box columns left empty say that the image is a crop, whatever corners it has.
        plate = replace(plate, box=None)
    return (plate,) if plate.text or plate.box else ()

"""CLPD: one CSV with each image's four corners and text."""

from collections.abc import Iterator

from lprbench.data.folder import Folder
from lprbench.data.labels import Finding, Label, make_plate, skip, skip_missing
from lprbench.data.layouts.csv_table import tables_with
from lprbench.data.paths import parent_of
from lprbench.data.tables import parse_number, read_table

_CORNERS = ("x1", "y1", "x2", "y2", "x3", "y3", "x4", "y4")
_COLUMNS = ("path", *_CORNERS, "label")
_ENCODINGS = "utf-8,gbk"


def recognise(folder: Folder) -> bool:
    return bool(tables_with(folder, _COLUMNS, folder.encoding or _ENCODINGS))


def read(folder: Folder) -> Iterator[Finding]:
    encoding = folder.encoding or _ENCODINGS
    for file in tables_with(folder, _COLUMNS, encoding) or folder.files("csv"):
        for line, cells in read_table(folder.root / file, _COLUMNS, encoding):
            image = folder.find_image(cells["path"], parent_of(file))
            if image is None:
                yield skip_missing(cells["path"], file, line)
                continue
            try:
                corners = [parse_number(cells[column]) for column in _CORNERS]
                yield Label(image, (make_plate(cells["label"], corners=corners),))
            except ValueError as error:
                yield skip(image, f"{error} (line {line})")

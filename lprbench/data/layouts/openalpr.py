"""OpenALPR's benchmarks: beside each image, lines of `file x y width height text`."""

import re
from collections.abc import Iterator

from lprbench.data.folder import Folder
from lprbench.data.labels import Finding, Label, box_from_size, make_plate, read_label_files
from lprbench.data.split_lists import with_listed_splits

_NUMBER = r"[\s,;]+(-?\d+(?:\.\d+)?)"
_LINE = re.compile(rf"\S.{{0,255}}?\.[A-Za-z]{{3,4}}{_NUMBER * 4}(?:[\s,;]+([^\t,;]*).*)?")


def recognise(folder: Folder) -> bool:
    return any(_LINE.match(line) for t in folder.probe(folder.label_texts) for line in _lines(t))


def read(folder: Folder) -> Iterator[Finding]:
    return with_listed_splits(folder, read_label_files(folder, folder.label_texts, _parse))


def _lines(text: str) -> Iterator[str]:
    return filter(None, map(str.strip, text.replace('"', "").splitlines()))


def _parse(image: str, text: str) -> Label:
    plates = []
    for line in _lines(text):
        match = _LINE.fullmatch(line)
        if match is None:
            raise ValueError("a label line is not 'file x y width height text'")
        *box, plate_text = match.groups()
        plates.append(make_plate(plate_text, box_from_size([float(value) for value in box])))
    if not plates:
        raise ValueError("the label is empty")
    return Label(image, tuple(plates))

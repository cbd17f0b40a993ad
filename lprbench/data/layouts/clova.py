"""Clova's `gt.txt`: an image's path, a tab and its text on each line."""

import re
from collections.abc import Iterator

from lprbench.data.folder import IMAGE_SUFFIXES, Folder
from lprbench.data.labels import Finding, Label, make_plate, skip, skip_missing
from lprbench.data.paths import parent_of, without_suffix
from lprbench.data.splits import split_of_path
from lprbench.data.text import read_text

_LIST_FILE = re.compile(r"(.*/)?([a-z]+[_-]gt|gt([_-][a-z]+)?)\.txt", re.IGNORECASE)
_LINE = re.compile(rf'"?(.+?\.(?:{"|".join(IMAGE_SUFFIXES)}))"?(?:[\s,;]+(.*))?', re.IGNORECASE)


def recognise(folder: Folder) -> bool:
    return bool(_lists(folder))


def read(folder: Folder) -> Iterator[Finding]:
    for file in _lists(folder) or (folder.files("txt") if folder.only_labels else []):
        beside, split = parent_of(file), split_of_path(without_suffix(file))
        lines = read_text(folder.root / file, folder.encoding).splitlines()
        for number, line in enumerate(map(str.strip, lines), 1):
            if match := _LINE.fullmatch(line):
                image = folder.find_image(match[1], beside)
                if image is None:
                    yield skip_missing(match[1], file, number)
                    continue
                try:
                    plate = make_plate((match[2] or "").partition("\t")[0].strip('"'))
                    yield Label(image, (plate,) if plate.text else (), split)
                except ValueError as error:
                    yield skip(image, f"{error} (line {number})")
            elif line:
                yield skip(f"{file}, line {number}", "the line is not an image's path and a text")


def _lists(folder: Folder) -> list[str]:
    return [file for file in folder.files("txt") if _LIST_FILE.fullmatch(file)]

"""Picking the plates out of a general object-detection dataset."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lprbench.data.folder import Folder
from lprbench.data.labels import Finding, Label, Note
from lprbench.data.records import Plate, Skipped, Split
from lprbench.errors import InputError

TEXT_ATTRIBUTES = ("text", "plate_text")
"""The attributes of a box that hold its plate's text."""

_PLATE_CLASS = re.compile(
    r"plate|licen[cs]e|^lp$|placa|plaque|matr[ií]cula|kennzeichen|targa|번호판|车牌", re.IGNORECASE
)
_PART_OF_A_PLATE = re.compile(r"char|digit|letter", re.IGNORECASE)


class Objects(NamedTuple):
    """An image's boxes, each with its class name."""

    image: str
    boxes: list[tuple[str, Plate]]
    split: Split | None = None


def keep_plates(folder: Folder, findings: Iterable[Objects | Skipped]) -> Iterator[Finding]:
    findings = list(findings)
    names = {name for each in findings if isinstance(each, Objects) for name, _ in each.boxes}
    plates = {n for n in names if _PLATE_CLASS.search(n) and not _PART_OF_A_PLATE.search(n)}
    if not plates and len(names) > 1:
        raise InputError(
            f"{folder.root} has several classes ({_some(names)}), and none is named like a plate. "
            "Name the plates' class 'plate' (for YOLO, in classes.txt or data.yaml)."
        )
    if not plates and names:
        plates = names
        yield Note(f"The only class, {_some(names)}, is taken for plates.")
    elif plates != names:
        yield Note(f"Boxes of {_some(plates)} are plates; {_some(names - plates)} are left out.")
    for each in findings:
        if isinstance(each, Objects):
            kept = tuple(plate for name, plate in each.boxes if name in plates)
            yield Label(each.image, kept, each.split)
        else:
            yield each


def _some(names: set[str]) -> str:
    shown = [f"'{name[:30]}'" for name in sorted(names)[:6]]
    return ", ".join(shown) + (" and others" if len(names) > len(shown) else "")

"""YOLO: a text file an image, with a class and a box in fractions of the image on each line."""

import re
from collections.abc import Iterator
from functools import partial

from lprbench.config import read_yaml
from lprbench.data.classes import Objects, keep_plates
from lprbench.data.folder import Folder
from lprbench.data.images import image_size
from lprbench.data.labels import Finding, box_between, numbers, read_label_files
from lprbench.data.paths import stem_of
from lprbench.data.records import Plate
from lprbench.data.split_lists import with_listed_splits

_LINE = re.compile(r"\d+(\.0+)?([ \t]+[-\d.,e]+){4,}[ \t]*(\r|\n|$)", re.IGNORECASE)
# Boxes at an image's edge overshoot it a little; pixel values overshoot it by far.
_LARGEST_FRACTION = 1.5


def recognise(folder: Folder) -> bool:
    return any(_LINE.match(text.strip()[:200]) for text in folder.probe(folder.label_texts))


def read(folder: Folder) -> Iterator[Finding]:
    names, has_keypoints = _description(folder)
    parse = partial(_parse, folder, names, has_keypoints)
    objects = read_label_files(folder, folder.label_texts, parse)
    return with_listed_splits(folder, keep_plates(folder, objects))


def _description(folder: Folder) -> tuple[dict[str, str], bool]:
    """The class names by number, and whether keypoints follow each box."""
    for file in folder.files("yaml", "yml"):
        settings = read_yaml(folder.root / file)
        names = settings.get("names")
        if isinstance(names, list | dict):
            pairs = names.items() if isinstance(names, dict) else enumerate(names)
            return {str(number): str(name) for number, name in pairs}, "kpt_shape" in settings
    for file in folder.files("names", "labels", "txt"):
        if not file.lower().endswith(".txt") or stem_of(file).lower() in ("classes", "labels"):
            lines = folder.read(file).strip().splitlines()
            return {str(number): name.strip() for number, name in enumerate(lines)}, False
    return {}, False


def _parse(
    folder: Folder, names: dict[str, str], has_keypoints: bool, image: str, text: str
) -> Objects:
    width, height = image_size(folder.full_path(image), image)
    boxes = []
    for class_number, *values in filter(None, map(numbers, text.splitlines())):
        xs, ys = _extent(values[:4] if has_keypoints else values)
        box = box_between((min(xs) * width, min(ys) * height, max(xs) * width, max(ys) * height))
        number = str(int(class_number))
        boxes.append((names.get(number, number), Plate(box=box)))
    return Objects(image, boxes)


def _extent(values: list[float]) -> tuple[list[float], list[float]]:
    """The x and y values of a box given by centre and size, or of a polygon."""
    if len(values) < 4 or len(values) % 2:
        raise ValueError("a label line is not a class and a box or polygon")
    if max(values) > _LARGEST_FRACTION:
        raise ValueError("a box is not in fractions of the image's size")
    if len(values) > 4:
        return values[0::2], values[1::2]
    x, y, width, height = values
    return [x - width / 2, x + width / 2], [y - height / 2, y + height / 2]

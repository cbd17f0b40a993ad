"""Invented plates in the native layouts of the papers' datasets, and their suites at toy size."""

import json

import cv2
import numpy as np
import yaml

from lprbench.config import find_shipped, read_yaml
from tests.training.toys import draw_plate

_LEFT, _TOP = 8, 16
_BRIEF = {"warmup_s": 0, "measure_s": 0, "min_iterations": 3, "processes": 1, "energy_s": 0}


def _write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def _scene(path, text):
    """Gives the plate's width and height, and its characters as x, y, width and height."""
    crop, boxes = draw_plate(text)
    height, width = crop.shape[:2]
    image = np.full((64, 128, 3), 60, np.uint8)
    image[_TOP : _TOP + height, _LEFT : _LEFT + width] = crop
    path.parent.mkdir(parents=True, exist_ok=True)
    cv2.imwrite(str(path), image)
    return width, height, [(_LEFT + a, _TOP + b, c - a, d - b) for a, b, c, d in boxes]


def write_ufpr(folder, prefix="U", characters=True):
    splits = ["training"] * 4 + ["validation"] * 2 + ["testing"] * 3
    for number, split in enumerate(splits):
        path = folder / split / f"track{number:04}" / f"track{number:04}[01].png"
        width, height, boxes = _scene(path, text := f"{prefix}A{number:02}")
        lines = [f"plate: {text}", f"position_plate: {_LEFT} {_TOP} {width} {height}"]
        for place, box in enumerate(boxes if characters else (), start=1):
            lines.append(f"\tchar {place}: {' '.join(map(str, box))}")
        _write(path.with_suffix(".txt"), "\n".join(lines))
    return folder


def write_aolp(folder, count=12):
    """It has no splits."""
    subset = folder / "Subset_AC"
    for number in range(count):
        width, height, _ = _scene(subset / f"Image/{number}.jpg", text := f"TW{number:02}")
        box = (_LEFT, _TOP, _LEFT + width, _TOP + height)
        _write(subset / f"groundtruth_localization/{number}.txt", "\n".join(map(str, box)))
        _write(subset / f"groundtruth_recognition/{number}.txt", text)
    return folder


def write_openalpr(folder, texts=("EU00", "EU01")):
    for text in texts:
        width, height, _ = _scene(folder / f"{text}.jpg", text)
        _write(folder / f"{text}.txt", f"{text}.jpg\t{_LEFT}\t{_TOP}\t{width}\t{height}\t{text}")
    return folder


def write_ai_hub(folder):
    """Crops without boxes, in a training and a validation split."""
    for number, split in enumerate(["Training"] * 6 + ["Validation"] * 3):
        label = {"imagePath": f"{number}.jpg", "value": f"1가{number:02}"}
        _write(folder / split / f"{number}.json", json.dumps(label))
        cv2.imwrite(str(folder / split / f"{number}.jpg"), draw_plate(f"1K{number:02}")[0])
    return folder


def write_shrunk_suite(path, name, shrink, **keys):
    """A copy of a shipped suite. `shrink` gives what changes in each group of `train`."""
    suite = read_yaml(find_shipped("suites", name))
    suite["train"] = [group | shrink(group) for group in suite["train"]]
    _write(path, yaml.safe_dump(suite | {"timing": _BRIEF, "threads": 1} | keys, sort_keys=False))
    return path

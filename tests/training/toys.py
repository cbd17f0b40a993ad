"""Tiny labelled sets and runs, shared by the training tests."""

import csv

import cv2
import numpy as np
import yaml

from lprbench.training.hardware import open_hardware
from lprbench.training.job import Job
from lprbench.training.recipe import Recipe

TEXTS = ["AB1", "B2A2", "11B", "2AB"]
TINY = {
    "model": "multi-task-lr-mini",
    "options": {"widths": [4, 8], "depths": [1, 1], "hidden": 8, "max_length": 8, "dropout": 0.1},
    "input": {"height": 16, "width": 32},
    "steps": 4,
    "batch_size": 4,
    "precision": "fp32",
}
_COLUMNS = ["image_path", "plate_text", "x1", "y1", "x2", "y2", "character_boxes"]


def draw_plate(text):
    """A crop, and its characters' boxes."""
    image = np.full((32, 4 + 23 * max(4, len(text)), 3), 230, np.uint8)
    boxes = [(3 + 23 * place, 3, 24 + 23 * place, 29) for place in range(len(text))]
    for character, (left, _, _, bottom) in zip(text, boxes, strict=True):
        cv2.putText(image, character, (left, bottom - 2), cv2.FONT_HERSHEY_SIMPLEX, 1, (0, 0, 0), 3)
    return image, boxes


def write_crops(folder, texts=TEXTS, character_boxes=True):
    rows = []
    for text in texts:
        image, boxes = draw_plate(text)
        cell = " ".join(str(side) for box in boxes for side in box) if character_boxes else ""
        rows.append((image, [text, "", "", "", "", cell]))
    return _write(folder, rows)


def write_scenes(folder):
    rows = []
    for text, (left, top) in zip(TEXTS, [(2, 4), (28, 40), (10, 30), (26, 12)], strict=True):
        image = np.full((64, 64, 3), 60, np.uint8)
        image[top : top + 16, left : left + 32] = cv2.resize(draw_plate(text)[0], (32, 16))
        rows.append((image, [text, left, top, left + 32, top + 16, ""]))
    return _write(folder, rows)


def write_handful(folder, write=write_crops, **settings):
    """A set that validates on its own training plates, to show whether they were learnt."""
    for split in ("train", "val", "test"):
        write(folder / split, **settings)
    return folder


def write_recipe(path, **settings):
    path.write_text(yaml.safe_dump(TINY | settings))
    return path


def _write(folder, rows):
    folder.mkdir(parents=True)
    with (folder / "annotations.csv").open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file)
        table.writerow(_COLUMNS)
        for number, (image, cells) in enumerate(rows):
            name = f"{folder.name}-{number}.png"
            cv2.imwrite(str(folder / name), image)
            table.writerow([name, *cells])
    return folder


class Log:
    def __init__(self):
        self.notes, self.validations = "", []

    def note(self, message):
        self.notes += message + "\n"

    def advance(self, activity, done, total):
        pass

    def validated(self, validation, steps):
        self.validations.append(validation)


def train(out, log=None, force=False, workers=0, base=TINY, **settings):
    recipe = Recipe.model_validate(base | settings)
    with open_hardware("cpu", recipe.precision) as hardware:
        return list(Job(recipe, hardware, log or Log()).run(out, force, workers))

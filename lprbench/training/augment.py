"""Random changes to real training images. Boxes and texts follow the pixels."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from lprbench.training.examples import Example
from lprbench.training.recipe import Augmentation

# A plate cut off by more than this by the edge of a zoomed scene is no longer a label.
_LEAST_VISIBLE = 0.5
# As a share of the zoomed scene, so that some of the vehicle stays in view.
_LARGEST_ZOOMED_PLATE = 0.8


def augment(example: Example, settings: Augmentation, rng: Generator) -> Example:
    if example.text and len(example.boxes) and rng.random() < settings.shuffle_characters:
        example = shuffle_characters(example, rng)
    if not example.text and settings.zoom > 1:
        example = zoom_in(example, settings.zoom, rng)
    if not example.text and rng.random() < settings.mirror:
        example = mirror(example)
    reframed = rng.random() < settings.reframe
    example = reframe(example, settings, rng) if reframed else example.cropped()
    return replace(example, image=_degrade(_recolour(example.image, settings, rng), settings, rng))


def shuffle_characters(example: Example, rng: Generator) -> Example:
    """Paper F's permutation: each character's pixels move into another character's box."""
    height, width = example.image.shape[:2]
    boxes = example.boxes.round().clip(0, (width, height, width, height)).astype(int)
    if (boxes[:, 2:] <= boxes[:, :2]).any():
        return example
    patches = [example.image[y1:y2, x1:x2] for x1, y1, x2, y2 in boxes]
    order = rng.permutation(len(boxes))
    image = example.image.copy()
    for (x1, y1, x2, y2), index in zip(boxes, order, strict=True):
        image[y1:y2, x1:x2] = cv2.resize(patches[index], (x2 - x1, y2 - y1))
    return replace(example, image=image, text="".join(example.text[index] for index in order))


def zoom_in(scene: Example, most: float, rng: Generator) -> Example:
    """A part of the scene that holds the centre of one of its plates."""
    size = np.array(scene.image.shape[1::-1])
    centre = size * rng.random(2)
    if len(scene.boxes):
        corners = rng.choice(scene.boxes).reshape(2, 2)
        centre, plate_size = corners.mean(axis=0), np.maximum(1, corners[1] - corners[0])
        most = np.clip(_LARGEST_ZOOMED_PLATE * (size / plate_size).min(), 1, most)
    part = np.maximum(1, size / most ** rng.random()).astype(int)
    left, top = (centre - part * rng.random(2)).clip(0, size - part).astype(int)
    image = scene.image[top : top + part[1], left : left + part[0]]
    return Example(image, "", _visible(scene.boxes - (left, top, left, top), part))


def mirror(scene: Example) -> Example:
    width = scene.image.shape[1]
    boxes = scene.boxes[:, [2, 1, 0, 3]] * (-1, 1, -1, 1) + (width, 0, width, 0)
    return Example(cv2.flip(scene.image, 1), "", boxes)


def reframe(example: Example, settings: Augmentation, rng: Generator) -> Example:
    """Rotate, shear and tilt the window, then crop around it with a random margin on each side."""
    height, width = example.image.shape[:2]
    window = np.array([example.window or (0, 0, width, height)], np.float64)
    corners = _corners(window)[0]
    short_side = max(1.0, (corners[2] - corners[0]).min())

    angle, shear = np.radians(rng.uniform(-1, 1, 2) * (settings.rotation, settings.shear))
    rotation = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    moved = corners @ (rotation @ np.array([[1, np.tan(shear)], [0, 1]])).T
    moved += rng.uniform(-1, 1, (4, 2)) * settings.perspective * short_side
    before, after = rng.uniform(*settings.margin, (2, 2)) * short_side
    moved -= moved.min(axis=0) - before
    size = np.maximum(1, moved.max(axis=0) + after).round().astype(int)

    # Boxes count from pixels' edges, and OpenCV from their centres.
    source, target = (corners - 0.5).astype(np.float32), (moved - 0.5).astype(np.float32)
    matrix = cv2.getPerspectiveTransform(source, target)
    # Repeating a scene's edge would smear a plate that touches it beyond its box.
    border = cv2.BORDER_REPLICATE if example.text else cv2.BORDER_CONSTANT
    image = cv2.warpPerspective(
        example.image, matrix, size.tolist(), borderMode=border, borderValue=(114, 114, 114)
    )
    boxes = example.boxes
    if len(boxes):
        points = cv2.perspectiveTransform(_corners(boxes) - 0.5, matrix) + 0.5
        boxes = np.hstack([points.min(axis=1), points.max(axis=1)])
    return Example(image, example.text, boxes if example.text else _visible(boxes, size))


def _corners(boxes: np.ndarray) -> np.ndarray:
    return boxes[:, [0, 1, 2, 1, 2, 3, 0, 3]].reshape(-1, 4, 2)


def _visible(boxes: np.ndarray, size: np.ndarray) -> np.ndarray:
    clipped = boxes.clip(0, np.tile(size, 2))
    area, whole = ((each[:, 2:] - each[:, :2]).prod(axis=1) for each in (clipped, boxes))
    return clipped[area > _LEAST_VISIBLE * whole]


def _recolour(image: np.ndarray, settings: Augmentation, rng: Generator) -> np.ndarray:
    hue, saturation, brightness, contrast = rng.uniform(-1, 1, 4) * (
        settings.hue,
        settings.saturation,
        settings.brightness,
        settings.contrast,
    )
    if rng.random() < settings.grayscale:
        saturation = -1
    levels = np.arange(256.0)
    if hue or saturation:
        table = [(levels + hue * 256) % 256, (levels * (1 + saturation)).clip(0, 255), levels]
        hsv = cv2.cvtColor(image, cv2.COLOR_RGB2HSV_FULL)
        hsv = cv2.LUT(hsv, np.dstack(table).astype(np.uint8))
        image = cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB_FULL)
    if brightness or contrast:
        mean = np.mean(cv2.mean(image)[:3])
        levels = ((levels - mean) * (1 + contrast) + mean) * (1 + brightness)
        image = cv2.LUT(image, levels.clip(0, 255).astype(np.uint8))
    if rng.random() < settings.shadow:
        image = _cast_shadow(image, rng)
    return image


def _cast_shadow(image: np.ndarray, rng: Generator) -> np.ndarray:
    """Darken one side of a random line, with a soft edge."""
    rows, columns = np.ogrid[0 : 1 : image.shape[0] * 1j, 0 : 1 : image.shape[1] * 1j]
    angle, (x, y) = rng.uniform(0, 2 * np.pi), rng.uniform(0.2, 0.8, 2)
    distance = (columns - x) * np.cos(angle) + (rows - y) * np.sin(angle)
    shade = (distance / rng.uniform(0.01, 0.2)).clip(0, 1) * rng.uniform(0.2, 0.6)
    return (image * (1 - shade[..., None]).astype(np.float32)).astype(np.uint8)


def _degrade(image: np.ndarray, settings: Augmentation, rng: Generator) -> np.ndarray:
    if rng.random() < settings.blur:
        # In step with a plate's height, so that small crops stay legible; scenes reach the cap.
        sigma = rng.uniform(0.2, 1) * min(1.5, min(image.shape[:2]) / 40)
        image = cv2.GaussianBlur(image, (0, 0), sigma)
    return image

from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lprbench.data.images import crop_plate
from lprbench.data.records import Plate
from lprbench.training.augment import augment
from lprbench.training.examples import plate_example, scene_example
from lprbench.training.recipe import Augmentation, load_recipe, preset_names

LEVELS = {"A": 60, "B": 130, "C": 200, "D": 250}
BOXES = tuple((44 + 20 * place, 34, 58 + 20 * place, 56) for place in range(4))
PLATE = Plate("ABCD", (40.4, 30.5, 122.3, 60), character_boxes=BOXES)
GEOMETRY = {"reframe": 1, "margin": (0, 0.5), "rotation": 15, "shear": 15, "perspective": 0.1}
seeds = st.integers(0, 2**32)


def scene():
    """Each character is a block of its own grey."""
    image = np.zeros((90, 200, 3), np.uint8)
    for level, (x1, y1, x2, y2) in zip(LEVELS.values(), BOXES, strict=True):
        image[y1:y2, x1:x2] = level
    return image


def level_in(image, box):
    return image[int((box[1] + box[3]) / 2), int((box[0] + box[2]) / 2), 0]


def test_by_default_training_sees_the_very_crop_that_is_measured():
    example = augment(plate_example(scene(), PLATE), Augmentation(), np.random.default_rng(0))

    assert np.array_equal(example.image, crop_plate(scene(), PLATE))
    assert example.boxes[0].tolist() == [4, 4, 18, 26]


@given(seeds)
def test_text_and_boxes_follow_the_pixels(seed):
    settings = Augmentation(shuffle_characters=1, **GEOMETRY)

    example = augment(plate_example(scene(), PLATE), settings, np.random.default_rng(seed))

    assert sorted(example.text) == sorted(PLATE.text)
    assert [level_in(example.image, box) for box in example.boxes] == [
        LEVELS[character] for character in example.text
    ]


def test_only_plates_with_character_boxes_are_shuffled():
    def texts(plate):
        example, settings = plate_example(scene(), plate), Augmentation(shuffle_characters=1)
        return {augment(example, settings, np.random.default_rng(n)).text for n in range(30)}

    assert len(texts(PLATE)) > 10
    assert texts(replace(PLATE, character_boxes=None)) == {"ABCD"}


@given(seeds)
def test_a_zoomed_scene_keeps_its_box_tight(seed):
    image = np.zeros((200, 300, 3), np.uint8)
    image[120:140, 200:260] = 255
    example = scene_example(image, [Plate(box=(200, 120, 260, 140))])
    settings = Augmentation(zoom=16, mirror=0.5, reframe=0.5, margin=(-0.1, 0.2))

    changed = augment(example, settings, np.random.default_rng(seed))

    x, y, width, height = cv2.boundingRect((changed.image[..., 0] > 127).astype(np.uint8))
    if len(changed.boxes):
        assert changed.boxes[0] == pytest.approx([x, y, x + width, y + height], abs=1)
    else:
        assert width * height <= 0.56 * 60 * 20


@given(seeds)
def test_a_zoom_leaves_room_around_the_plate(seed):
    example = scene_example(np.zeros((200, 300, 3), np.uint8), [Plate(box=(90, 90, 210, 120))])

    assert augment(example, Augmentation(zoom=16), np.random.default_rng(seed)).image.shape[1] > 148


def test_scenes_are_mirrored_but_never_a_plate_to_be_read():
    settings, rng = Augmentation(mirror=1), np.random.default_rng(0)

    mirrored = augment(scene_example(scene(), [PLATE]), settings, rng)
    plate = augment(plate_example(scene(), PLATE), settings, rng)

    assert np.array_equal(mirrored.image, scene()[:, ::-1])
    assert np.array_equal(plate.image, crop_plate(scene(), PLATE))


@pytest.mark.parametrize(
    "change", ["hue", "saturation", "brightness", "contrast", "grayscale", "shadow", "blur"]
)
def test_each_change_of_colour_acts_and_spares_the_original(change):
    image = np.random.default_rng(0).integers(0, 256, (40, 120, 3), np.uint8)
    example = plate_example(image.copy(), Plate("A"))

    changed = augment(example, Augmentation(**{change: 1}), np.random.default_rng(1))

    assert np.abs(changed.image.astype(int) - image).mean() > 3
    assert np.array_equal(example.image, image)


@given(st.sampled_from(preset_names()), st.integers(1, 9), st.integers(1, 9), st.booleans(), seeds)
def test_presets_cope_with_the_smallest_images(preset, height, width, whole_scene, seed):
    image, box = np.zeros((height, width, 3), np.uint8), (0, 0, width / 2, height / 2)
    plate = Plate("A", box, character_boxes=(box,))
    example = scene_example(image, [plate]) if whole_scene else plate_example(image, plate)

    changed = augment(example, load_recipe(preset, {}).augmentation, np.random.default_rng(seed))

    assert changed.image.size and changed.image.dtype == np.uint8
    assert np.isfinite(changed.boxes).all()

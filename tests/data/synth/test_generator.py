import itertools
import pickle
import re
import subprocess
import sys
from collections import Counter
from random import Random
from typing import get_args

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lprbench.config import validate
from lprbench.data.synth import camera, fonts, lettering, paint
from lprbench.data.synth.crops import draw_crop
from lprbench.data.synth.dataset import synthetic_dataset
from lprbench.data.synth.design import Blank
from lprbench.data.synth.generator import Generator
from lprbench.data.synth.glyphs import LATIN
from lprbench.data.synth.grammar import fill_pattern, label_of, latin_symbols
from lprbench.data.synth.scenes import Subject, choose_pose, compose
from lprbench.data.synth.spec import Framing, Kind, Region, SynthSpec
from lprbench.data.synth.typefaces import typefaces_for
from lprbench.device.pipeline.text import fold, normalise
from lprbench.errors import InputError

GRAMMARS = {
    "eu": r"[A-Z0-9]{5,8}",
    "us": r"[A-Z0-9]{4,7}",
    "br": r"[A-Z]{3}\d{4}",
    "mercosur": r"[A-Z]{3}\d[A-Z\d]\d\d|[A-Z]{2}\d{3}[A-Z]{2}|[A-Z]{4}\d{3}|[A-Z\d]\d\d[A-Z\d]{4}",
    "kr": r"(\d{2,3}|[가-힣]{2}\d{1,2})[가-힣]\d{4}",
    "cn": r"[\u4e00-\u9fff][A-HJ-NP-Z][A-HJ-NP-Z\d]{4}([A-HJ-NP-Z\d]{1,2}|[警学挂港澳])",
    "tw": r"[A-HJ-NP-Z]{3}[0-35-9]{4}|[A-HJ-NP-Z\d]{5,6}",
}


def generator(split="test", **options):
    if {"kr", "cn"} & set(options.get("regions", ())) and not fonts.font_for("京가"):
        pytest.skip("no Korean and Chinese typeface is installed")
    return Generator(SynthSpec(**options), split)


def plates_of(source, count):
    return [plate for index in range(count) for plate in source.render(index)[1]]


def inside(box, image):
    return 0 <= box[0] < box[2] <= image.shape[1] and 0 <= box[1] < box[3] <= image.shape[0]


@pytest.mark.parametrize("region", get_args(Region))
def test_texts_follow_the_region_and_use_its_whole_alphabet(region):
    source = generator(regions=[region], two_rows=0.3)
    texts = [plate.text for plate in plates_of(source, 600)]
    assert [text for text in texts if not re.fullmatch(GRAMMARS[region], text)] == []
    assert all(text == normalise(text) for text in texts)
    assert set("".join(texts)) == set(source.alphabet)


def test_korean_plates_have_67_characters_and_region_prefixes_on_one_and_two_rows():
    for two_rows in (0, 1):
        source = generator(regions=["kr"], two_rows=two_rows)
        assert any(plate.text.startswith("서울") for plate in plates_of(source, 400))
    assert len(source.alphabet) == 67


@pytest.mark.parametrize("kind", get_args(Kind))
def test_an_image_depends_on_its_index_and_not_on_the_order_of_calls(kind):
    source = generator(kind=kind, frames=2)
    forwards = [source.render(index) for index in range(5)]
    copy = pickle.loads(pickle.dumps(source))
    for index in reversed(range(5)):
        image, plates = copy.render(index)
        assert np.array_equal(image, forwards[index][0])
        assert plates == forwards[index][1]
    assert generator(kind=kind, frames=2, seed=1).render(0)[1] != forwards[0][1]


def test_processes_with_other_hash_seeds_draw_the_same_pixels():
    script = (
        "import zlib; from lprbench.data.synth.generator import Generator, SynthSpec;"
        "g = Generator(SynthSpec(), 'test');"
        "print([zlib.crc32(g.render(i)[0]) for i in range(60)])"
    )
    outputs = {
        subprocess.check_output(["env", f"PYTHONHASHSEED={seed}", sys.executable, "-c", script])
        for seed in (1, 2)
    }
    assert len(outputs) == 1


def test_splits_share_no_text_even_across_seeds():
    # Texts this short would often collide by chance.
    symbols = latin_symbols()
    texts = {
        split: {
            fold(label_of(fill_pattern(Random(seed), "LA-D", symbols, split)))
            for seed in range(1500)
        }
        for split in ("train", "val", "test")
    }
    for first, second in itertools.combinations(texts.values(), 2):
        assert len(first) > 500
        assert not first & second


@settings(max_examples=150)
@given(
    st.sampled_from(get_args(Region)),
    st.sampled_from(get_args(Framing)),
    st.integers(),
    st.integers(0, 10**12),
)
def test_a_crop_shows_every_character_at_a_readable_size(region, framing, seed, index):
    source = generator(regions=[region], framings={framing: 1}, seed=seed, two_rows=0.3)
    image, (plate,) = source.render(index)
    assert image.dtype == np.uint8 and image.shape[2] == 3 and plate.box is None
    assert len(plate.character_boxes) == len(plate.text)
    for box in plate.character_boxes:
        assert inside(box, image)
        assert box[3] - box[1] >= camera.MIN_DETAIL - 1


@pytest.mark.parametrize("two_rows", [0, 1])
def test_two_rows_is_a_share(two_rows):
    source = generator(regions=["eu", "br", "mercosur"], two_rows=two_rows, framings={"tight": 1})
    for plate in plates_of(source, 60):
        first, *_, last = plate.character_boxes
        assert ((last[1] + last[3]) / 2 > first[3]) == bool(two_rows)


def test_framings_differ_in_margin_and_angle():
    filled, slope = {}, {}
    for framing in get_args(Framing):
        drawn = list(map(generator(regions=["eu"], framings={framing: 1}).render, range(80)))
        corners = np.array([plates[0].corners for _, plates in drawn], np.float32)
        areas = [image.size / 3 for image, _ in drawn]
        filled[framing] = np.median(np.divide(list(map(cv2.contourArea, corners)), areas))
        run, rise = (corners[:, 1] - corners[:, 0]).T
        slope[framing] = np.median(np.degrees(abs(np.arctan2(rise, run))))
    assert filled["tight"] > 0.75 > 0.6 > filled["loose"]
    assert slope["tilted"] > 8 > 3 > slope["tight"]


@pytest.fixture
def marked_plate(monkeypatch):
    """Blue ink on a magenta plate, with no camera effects, so that pixels can be told apart."""
    monkeypatch.setattr(camera, "photograph", lambda rng, light, image, detail: image)
    monkeypatch.setattr(lettering, "_DIRTY_SHARE", 0)
    monkeypatch.setattr(lettering, "_EMBOSSED_SHARE", 0)

    def make(rng):
        rows = (0.1, 0.1, 0.9, 0.45), (0.1, 0.55, 0.9, 0.9)
        image = paint.canvas(150, 100, (255, 0, 255))
        blank = Blank(image, (0, 0, 255), "LL/DD L", latin_symbols(), rows)
        return lettering.letter(rng, blank, typefaces_for(LATIN, ()), "test")

    return make


def extent(mask):
    x, y, width, height = cv2.boundingRect(mask.astype(np.uint8))
    return np.array([x, y, x + width, y + height])


def test_character_boxes_hug_the_ink(marked_plate):
    errors = []
    for seed in range(60):
        rng = Random(seed)
        image, plate = draw_crop(rng, marked_plate(rng), "tight")
        ink = (image[..., 0] < 150) & (image[..., 1] < 8) & (image[..., 2] > 247)
        for box in plate.character_boxes:
            x1, y1, x2, y2 = np.add(np.floor(box), (0, 0, 1, 1)).astype(int)
            errors.append(extent(ink[y1:y2, x1:x2]) + np.array([x1, y1, x1, y1]) - box)
        for box in plate.character_boxes:
            x1, y1, x2, y2 = np.add(np.floor(box), (0, 0, 1, 1)).astype(int)
            ink[y1:y2, x1:x2] = False
        assert not ink.any()
    assert np.median(np.abs(errors), axis=0).max() < 0.8
    assert np.abs(np.mean(errors, axis=0).reshape(2, 2).mean(axis=0)).max() < 0.2


def test_scene_boxes_lie_on_the_plates_edges_and_no_plate_is_hidden(marked_plate):
    counts = Counter()
    for seed in range(25):
        rng, street = Random(seed), np.zeros((480, 640, 3), np.uint8)
        subjects = [Subject.around(rng, marked_plate(rng), seed % 2 == 1) for _ in range(3)]
        placed = [(each, choose_pose(rng, each, street, rng.random() / 3)) for each in subjects]
        image, plates = compose(rng, rng, street, placed)
        painted = (image[..., 1] < 10) & (image[..., 2] > 235)
        _, _, blobs, _ = cv2.connectedComponentsWithStats(painted.astype(np.uint8))
        assert len(blobs) - 1 == len(plates)
        for (x, y, width, height, area), plate in zip(
            sorted(blobs[1:].tolist()), sorted(plates, key=lambda each: each.box), strict=True
        ):
            assert (x, y, x + width, y + height) == pytest.approx(plate.box, abs=2)
            assert area > 0.85 * cv2.contourArea(np.float32(plate.corners))
        counts[len(plates)] += 1
    assert counts[1] and counts[2]


@settings(max_examples=40)
@given(
    st.sampled_from(["scenes", "sequences"]),
    st.sampled_from(get_args(Region)),
    st.sampled_from([(256, 256), (640, 360), (256, 900)]),
    st.integers(0, 10**6),
)
def test_plates_lie_whole_in_a_scene_of_any_shape(kind, region, size, index):
    source = generator(kind=kind, regions=[region], scene_width=size[0], scene_height=size[1])
    image, plates = source.render(index)
    assert image.shape == (size[1], size[0], 3)
    assert plates
    assert all(inside(plate.box, image) for plate in plates)


def test_a_sequence_follows_one_plate_as_it_moves():
    dataset = synthetic_dataset(SynthSpec(kind="sequences", frames=6), {"val": 6, "test": 12})
    tracks = [list(frames) for _, frames in itertools.groupby(dataset.samples, lambda s: s.track)]
    assert [len(frames) for frames in tracks] == [6, 6, 6]
    assert len({sample.plates[0].text for sample in dataset.samples}) == 3
    for frames in tracks:
        assert len({frame.plates[0].text for frame in frames}) == 1
        steps = np.diff([frame.plates[0].box for frame in frames], axis=0)
        assert np.abs(steps).max() > 1
        assert np.allclose(steps, steps[0], atol=0.05)


def test_a_dataset_draws_the_pixels_of_its_labels():
    dataset = synthetic_dataset(SynthSpec(), {"train": 3, "test": 2})
    assert len({sample.name for sample in dataset.samples}) == 5
    image, plates = generator("test").render(1)
    assert dataset.split("test")[1].plates == plates
    assert np.array_equal(dataset.split("test")[1].source(), image)


@pytest.mark.parametrize(
    "options",
    [{"regions": []}, {"framings": {}}, {"framings": {"tight": 2, "loose": -1}}, {"two_rows": 2}],
)
def test_a_spec_that_cannot_be_drawn_is_refused(options):
    with pytest.raises(InputError, match=next(iter(options))):
        validate(options, SynthSpec, "suite.yaml")

"""The pipeline with the shipped models."""

import json
import subprocess
import time

import cv2
import numpy as np
import pytest

from lprbench.deploy.recipe import DEFAULT_RECIPE, load_recipe
from lprbench.device.pipeline.boxes import iou_matrix
from lprbench.device.pipeline.detector import Detector
from lprbench.device.pipeline.plates import STAGES, Pipeline
from lprbench.device.pipeline.text import fold
from tests.footage import drive
from tests.remote import python36


@pytest.fixture(scope="module")
def recipe():
    return load_recipe(DEFAULT_RECIPE).model_dump(mode="json")


@pytest.fixture(scope="module")
def pipeline(recipe):
    return Pipeline(recipe, str(DEFAULT_RECIPE), 1)


@pytest.fixture(scope="module")
def footage():
    return drive(0, frames=60)[30:42]


def test_a_car_is_one_track_that_is_detected_now_and_then(pipeline, footage):
    pipeline.start_sequence()
    rows = []
    for frame, plate in footage:
        (row,) = [each for each in pipeline(frame) if each["text"]]
        assert iou_matrix([row["box"]], [plate.box]) > 0.7
        assert (pipeline.laps["detect"] > 0) == row["detected"]
        rows.append(row)
    assert {(row["track"], row["text"]) for row in rows} == {(rows[0]["track"], plate.text)}
    assert 2 <= sum(row["detected"] for row in rows) <= 3
    assert json.loads(json.dumps(rows)) == rows


def test_the_laps_account_for_the_call(pipeline, footage):
    pipeline.start_sequence()
    started = time.perf_counter()
    pipeline(footage[0][0])
    assert sum(pipeline.laps.values()) <= time.perf_counter() - started
    assert tuple(pipeline.laps) == STAGES and all(pipeline.laps.values())


def test_a_cut_is_detected_at_once(pipeline, footage):
    pipeline.start_sequence()
    pipeline(footage[0][0])
    frame, plate = drive(1, frames=3)[1]
    assert [fold(row["text"]) for row in pipeline(frame) if row["text"]] == [fold(plate.text)]


def test_a_plate_that_fills_the_picture_is_boxed_whole_by_a_second_look(recipe, pipeline, footage):
    frame, plate = footage[0]
    x1, y1, x2, y2 = plate.box
    zoom = 420 / (x2 - x1)
    close = cv2.warpAffine(
        frame, np.array([[zoom, 0, 110 - zoom * x1], [0, zoom, 200 - zoom * y1]]), (640, 480)
    )
    box = [[110, 200, 530, 200 + zoom * (y2 - y1)]]
    assert iou_matrix(pipeline.detector(close), box).max() > 0.75
    one_look = Detector(recipe["detectors"], str(DEFAULT_RECIPE), 1)
    assert iou_matrix(one_look(close), box).max() < 0.75


def test_only_the_shape_that_fits_an_image_best_is_opened(recipe):
    (part,) = recipe["detectors"]
    shapes = [(384, 640), (640, 640), (640, 384)]
    parts = [json.loads(json.dumps(part)) for _ in shapes]
    for each, (height, width) in zip(parts, shapes, strict=True):
        each["contract"]["input"].update(height=height, width=width)
    detector = Detector(parts, str(DEFAULT_RECIPE), 1)
    for shape, size in zip(shapes[:2], [(720, 1280), (500, 500)], strict=True):
        image = np.zeros((*size, 3), np.uint8)
        assert detector.open_for(image)[0].preprocess(image)[0].shape[2:] == shape
    assert len(detector.stages) == 2


WITH_MODELS = """
import json, sys, numpy
from device.pipeline.plates import Pipeline
pipeline = Pipeline(json.load(sys.stdin), sys.argv[2], 1)
print(json.dumps([pipeline(frame) for frame in numpy.load(sys.argv[1])][-1]))
"""
# No runtime imports under numpy 1.13, so the box and the reading are given.
WITHOUT_MODELS = """
import json, sys, numpy
from device.pipeline import passages, sequences, tracks
settings, frames = json.load(sys.stdin)["tracking"], numpy.load(sys.argv[1])
tracker, log = tracks.Tracker(settings), passages.PassageLog(settings)
for frame in frames:
    if tracker.carry(frame):
        tracker.place(frame, numpy.array([json.loads(sys.argv[3])]))
    tracker.tracks[0].note(sequences.Reading(sys.argv[4], 0.9))
    rows = [tracker.tracks[0].vote(640, 480)]
    log.add(rows)
assert log.finish()[0].text == sys.argv[4]
print(json.dumps(rows))
"""


@pytest.mark.parametrize(
    ("variable", "code"),
    [("LPRBENCH_TEST_PYTHON36", WITH_MODELS), ("LPRBENCH_TEST_PYTHON36_STOCK", WITHOUT_MODELS)],
    ids=["onnxruntime-1.10", "numpy-1.13"],
)
def test_it_runs_under_python_36(recipe, footage, tmp_path, variable, code):
    frames, plates = zip(*footage[:4], strict=True)
    np.save(tmp_path / "frames.npy", frames)
    given = [tmp_path / "frames.npy", DEFAULT_RECIPE, json.dumps(plates[0].box), plates[0].text]
    command = [python36(variable), "-B", "-c", code, *given]
    output = subprocess.check_output(
        command, input=json.dumps(recipe).encode(), cwd=DEFAULT_RECIPE.parents[1]
    )
    (row,) = [each for each in json.loads(output) if each["text"]]
    assert row["text"] == plates[-1].text and iou_matrix([row["box"]], [plates[-1].box]) > 0.7

"""The detector against Ultralytics, tracking against none, and memory over an hour of video."""

import itertools
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import cv2
import numpy as np
import psutil
import pytest

from lprbench import Reader
from lprbench.deploy.parts import part_of
from lprbench.deploy.recipe import DEFAULT_RECIPE, RECIPE_FILE, load_recipe
from lprbench.device.pipeline.text import fold
from lprbench.export.manifest import read_intact
from tests.footage import drive, write_video
from tests.plates import read_json

AN_HOUR_OF_FRAMES = 25 * 3600


@pytest.fixture
def export(cli, export_folder):
    folder = export_folder

    def call(height, width, *options):
        outcome = cli("export", "--model", f"yolov12-n:{height}x{width}", *options, "--out", folder)
        assert outcome.code == 0, outcome.stdout
        found = (read_intact(file.with_suffix("")) for file in folder.glob("yolov12-n*/*.json"))
        return max(
            (
                each
                for each in found
                if each
                and each.manifest.contract.input.shape[2:] == (height, width)
                and {each.manifest.format, each.manifest.precision} <= set(options)
            ),
            key=lambda each: each.path.stat().st_mtime,
        )

    return call


def test_our_detector_is_2x_as_fast_as_ultralytics_predict(export, benchmark, tmp_path):
    artefact = export(384, 640, "--format", "openvino", "--precision", "int8")
    (tmp_path / "home").mkdir()
    script = Path(__file__).with_name("against_ultralytics.py")
    options = {"cwd": tmp_path, "env": os.environ | {"HOME": str(tmp_path / "home")}}
    command = [sys.executable, script, artefact.path, "200"]
    benchmark.pedantic(subprocess.check_call, (command,), options, rounds=1)
    figures = read_json(tmp_path / "figures.json")
    benchmark.extra_info.update(figures, gain=figures["theirs_ms"] / figures["ours_ms"])
    assert not (tmp_path / "home" / "intel").exists(), "OpenVINO's telemetry ran"
    assert figures["theirs_f1"] > 0.5
    assert figures["ours_f1"] >= figures["theirs_f1"] - 0.01
    assert figures["theirs_ms"] >= 2 * figures["ours_ms"]


def test_tracking_is_4x_as_fast_as_detecting_and_reading_every_frame(benchmark):
    cv2.setNumThreads(1)
    readers = {"tracked": Reader(), "every_frame": Reader(tracking={"detect_every": 1})}
    seconds, found, truths = dict.fromkeys(readers, 0.0), {name: [] for name in readers}, []

    def read_each_drive_both_ways():
        for seed in range(6):
            frames, plates = zip(*drive(seed, 72, (1280, 720)), strict=True)
            truths.append(fold(plates[0].text))
            for name, reader in readers.items():
                reader.read(frames[0])
                started = time.perf_counter()
                found[name].append([fold(each.text) for each in reader.read_frames(frames)])
                seconds[name] += time.perf_counter() - started

    benchmark.pedantic(read_each_drive_both_ways, rounds=1)
    gain = seconds["every_frame"] / seconds["tracked"]
    benchmark.extra_info.update({f"{k}_ms": 1000 * v / (6 * 72) for k, v in seconds.items()})
    benchmark.extra_info.update(gain=gain, **found, truths=truths)
    assert found["tracked"] == found["every_frame"]
    assert sum(truth in each for truth, each in zip(truths, found["tracked"], strict=True)) >= 5
    assert gain >= 4


def test_memory_stays_flat_over_an_hour_of_video(export, benchmark, tmp_path):
    """Small frames and a small detector make it cheap. A new car comes every four seconds."""
    artefact = export(64, 96, "--format", "onnx", "--precision", "fp16")
    recipe = load_recipe(DEFAULT_RECIPE)
    folder = tmp_path / "recipe"
    folder.mkdir()
    for name in {name for member in recipe.members for name in member.files}:
        (folder / name).symlink_to(DEFAULT_RECIPE / name)
    (folder / artefact.path.name).symlink_to(artefact.path)
    recipe.detectors = [part_of(artefact.manifest, "small", None)]
    (folder / RECIPE_FILE).write_text(recipe.model_dump_json())

    def around_the_plate(seed):
        image, plate = max(drive(seed, 2), key=lambda each: each[1].box[2] - each[1].box[0])
        x1, y1, x2, y2 = plate.box
        view = (round(2 * (x2 - x1)), round(4 / 3 * (x2 - x1)))
        return cv2.resize(
            cv2.getRectSubPix(image, view, ((x1 + x2) / 2, (y1 + y2) / 2)), (192, 128)
        )

    road = [np.full((128, 192, 3), 90, np.uint8)] * 75
    loop = [frame for seed in range(12) for frame in [around_the_plate(seed)] * 25 + road]
    frames = itertools.islice(itertools.cycle(loop), AN_HOUR_OF_FRAMES)
    video = write_video(tmp_path / "hour.mp4", frames)
    command = [sys.executable, "-m", "lprbench", "read", video, "--json", "--recipe", folder]

    def resident_sizes():
        with (tmp_path / "out.json").open("w") as out:
            process, sizes = psutil.Popen([*command, "--detect-every", "25"], stdout=out), []
            while process.poll() is None:
                sizes.append(process.memory_info().rss)
                time.sleep(0.1)
        assert process.returncode == 0
        return sizes

    sizes = benchmark.pedantic(resident_sizes, rounds=1)
    line = json.loads((tmp_path / "out.json").read_text())
    # A peak while the models load would hide as much growth.
    settled = sizes[len(sizes) // 5 :]
    early, peak = settled[0], max(settled)
    benchmark.extra_info.update(early_bytes=early, peak_bytes=peak, plates=len(line["plates"]))
    assert line["frames"] == AN_HOUR_OF_FRAMES and len(line["plates"]) > 600
    # The plates found take under 1 MB. Keeping 100 bytes for each frame would take 7.
    assert peak - early < 5e6

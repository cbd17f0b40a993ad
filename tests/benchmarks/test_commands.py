"""Whole commands, as a user starts them."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import psutil
from PIL import Image

from tests.plates import read_json, write_brief_suite

LPRBENCH = Path(sys.executable).with_name("lprbench")


def test_help_appears_within_300_ms(benchmark):
    benchmark.pedantic(subprocess.check_output, ([LPRBENCH, "--help"],), rounds=10)
    assert benchmark.stats["median"] < 0.3


def test_the_quick_suite_runs_within_90_s_with_nothing_exported(benchmark, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    benchmark.pedantic(subprocess.check_output, ([LPRBENCH, "run"],), rounds=1)
    assert benchmark.stats["median"] < 90


def peak_of_a_run(folder, plates, size):
    """The largest resident sizes of the command and of its worker."""
    folder.mkdir()
    rng = np.random.default_rng(0)
    for index in range(plates):
        path = folder / f"{index}.jpg"
        if index < 100:
            small = Image.fromarray(rng.integers(0, 256, (4, 12, 3), np.uint8))
            small.resize(size).save(path)
        else:
            path.hardlink_to(folder / f"{index % 100}.jpg")
    rows = "".join(f"{index}.jpg,AB{index:05}\n" for index in range(plates))
    (folder / "annotations.csv").write_text("image_path,plate_text\n" + rows)
    suite = write_brief_suite(
        folder.parent / "s.yaml", runtimes=["onnxruntime"], precisions=["fp32"]
    )
    out = folder.with_suffix(".json")
    command = [LPRBENCH, "run", "--suite", suite, "--dataset", folder, "--out", out]
    process, peak = psutil.Popen(command, cwd=folder.parent), 0
    while True:
        peak = max(peak, process.memory_info().rss)
        try:
            assert process.wait(0.05) == 0
            break
        except psutil.TimeoutExpired:
            continue
    (entry,) = read_json(out)["entries"]
    assert entry["accuracy"][folder.name]["n"] == plates
    return peak, entry["peak_memory_bytes"]


def test_memory_does_not_grow_with_the_images_pixels(benchmark, tmp_path):
    plates = 100_000
    peak_of_a_run(tmp_path / "exports-the-model", 100, (96, 32))
    small = peak_of_a_run(tmp_path / "small", plates, (48, 16))
    large = benchmark.pedantic(peak_of_a_run, (tmp_path / "large", plates, (240, 80)), rounds=1)
    benchmark.extra_info.update(small_images=small, large_images=large)
    # The larger images hold 5.5 GB more pixels.
    assert np.subtract(large, small).max() < 50e6

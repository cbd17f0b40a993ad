"""`lprbench compare` on 20 results of 16 models, 3 runtimes, 1,500 plates and 7,500 timings."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from lprbench.results.schema import Result
from lprbench.results.scoring import score_texts
from lprbench.results.store import write_result
from tests.analysis.samples import simulated_pool

LPRBENCH = Path(sys.executable).with_name("lprbench")
MODELS = [f"model-{number}" for number in range(16)]
DATASETS = {"eu": slice(0, 500), "us": slice(500, 1000), "br": slice(1000, 1500)}


def simulated_entry(plates, row, runtime, rng):
    """One plate in a hundred is read as by another model, as INT8 on another device would."""
    texts = list(plates.texts[row])
    for plate in rng.integers(len(texts), size=len(texts) // 100):
        texts[plate] = plates.texts[row - 1][plate]
    samples = rng.lognormal(rng.normal(1, 0.05, (5, 1)), 0.1, (5, 1500))
    mean = samples.mean()
    return {
        "model": MODELS[row],
        "task": "ocr",
        "runtime": runtime,
        "precision": "fp32",
        "status": "ok",
        "size_bytes": 10**6,
        "peak_memory_bytes": int(rng.normal(1e8, 1e6)),
        "latency_ms": dict.fromkeys(("mean", "p50", "p90", "p99"), mean)
        | {"process_means": samples.mean(axis=1).tolist()},
        "fps": 1000 / mean,
        "latency_samples_ms": samples.ravel().round(4).tolist(),
        "accuracy": {n: score_texts(plates.truths[at], texts[at]) for n, at in DATASETS.items()},
        "readings": {
            name: {"test": {"texts": texts[at], "confidences": plates.confidences[row][at]}}
            for name, at in DATASETS.items()
        },
    }


def write_results(folder, count):
    [plates] = simulated_pool(MODELS, 1500).plate_sets
    rng, datasets = np.random.default_rng(0), []
    for name, at in DATASETS.items():
        truths = plates.truths[at]
        columns = {"images": truths, "truths": truths, "groups": list(range(len(truths)))}
        datasets.append(
            {"name": name, "layout": "csv", "sha256": name, "plates": {"test": columns}}
        )
    for number in range(count):
        entries = [
            simulated_entry(plates, row, runtime, rng)
            for row in range(len(MODELS))
            for runtime in ("onnxruntime", "openvino", "tflite")
        ]
        result = Result(platform={"name": f"board-{number}"}, datasets=datasets, entries=entries)
        write_result(result, folder / f"{number:02}.json")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("results")
    write_results(path, 20)
    return path


@pytest.mark.benchmark(group="compare")
@pytest.mark.parametrize("form", ["table", "json", "csv"])
def test_twenty_results_compare_within_2_s(benchmark, folder, form):
    command = [LPRBENCH, "compare", folder, "--format", form]
    shown = benchmark.pedantic(subprocess.check_output, (command,), rounds=3)
    assert b"board-19" in shown
    assert benchmark.stats["median"] < 2

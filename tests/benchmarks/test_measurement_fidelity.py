"""What a run reports, against a bare loop around the same runtime and a known allocation."""

import time
from statistics import fmean, median

import numpy as np
import onnxruntime
import pytest

from tests.cli.test_measurement import ON_OPENING
from tests.models.test_description import describe, save_graph
from tests.remote import patched_python

ONNX = {"runtimes": ["onnxruntime"], "precisions": ["fp32"]}
TIMING = {"warmup_s": 0.3, "measure_s": 0.7, "min_iterations": 5, "processes": 1, "energy_s": 0}


def bare_loop_ms(path, shape):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    feed = {session.get_inputs()[0].name: np.random.default_rng(0).random(shape, np.float32)}
    outputs = [session.get_outputs()[0].name]
    for seconds in (TIMING["warmup_s"], TIMING["measure_s"]):
        laps, deadline = [], time.perf_counter() + seconds
        while (started := time.perf_counter()) < deadline:
            session.run(outputs, feed)
            laps.append(time.perf_counter() - started)
    return 1000 * fmean(laps)


@pytest.mark.parametrize("model", ["own.yaml", "crnn-mini", "rosetta"])
def test_inference_time_is_within_2_percent_or_5_us(run, benchmark, export_folder, model):
    save_graph(np.full((1, 2, 3), 1 / 3, np.float32))
    describe({"kind": "ctc", "alphabet": "AB"})
    where = ("--artefacts", export_folder)

    def in_turns():
        for _ in range(5):
            (entry,) = run(*where, models=[model], timing=TIMING, **ONNX)[1]["entries"]
            folder = export_folder / f"{entry['model']}-{entry['weights_sha256'][:8]}"
            (path,) = folder.glob("*.fp32.onnx")
            latency = entry["latency_ms"]
            yield latency["network"], latency["infer"], bare_loop_ms(path, entry["input_shape"])

    turns = benchmark.pedantic(lambda: list(in_turns()))
    reported, share, bare = map(median, zip(*turns, strict=True))
    benchmark.extra_info.update(reported_ms=reported, infer_share_ms=share, bare_ms=bare)
    assert abs(reported - bare) <= max(0.02 * bare, 0.005)


def test_100_mb_are_reported_within_10_percent(run, benchmark, tmp_path):
    python = patched_python(tmp_path / "python", ON_OPENING.format("self.more = b'1' * 10**8"))
    (plain,) = run(**ONNX)[1]["entries"]
    (swollen,) = benchmark.pedantic(run, ("--python", python), ONNX)[1]["entries"]
    for key in ("peak_memory_bytes", "model_memory_bytes"):
        benchmark.extra_info[key] = swollen[key] - plain[key]
        assert swollen[key] - plain[key] == pytest.approx(1e8, rel=0.1)

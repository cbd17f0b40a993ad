"""The device package under a real Python 3.6, with a stock Jetson Nano's numpy and OpenCV."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
import yaml

from lprbench import device
from lprbench.bench.staging import ImageStore
from lprbench.models.contract import Contract
from tests.plates import write_crops
from tests.remote import python36

PACKAGE = Path(device.__file__).parent


def test_a_run_under_python_36_reads_what_the_host_reads(run, tmp_path):
    write_crops(tmp_path / "plates")
    platform = {
        "python": python36("LPRBENCH_TEST_PYTHON36"),
        "runtimes": {"onnxruntime": ["fp32", "fp16"]},
    }
    (tmp_path / "old.yaml").write_text(yaml.safe_dump(platform))
    models = ["crnn-mini", "rare-mini", "holistic-cnn-mini"]
    outcome, old = run("--dataset", "plates", "--platform", "old.yaml", models=models)
    assert outcome.code == 0, outcome.stdout
    _, new = run("--dataset", "plates", "--runtime", "onnxruntime", models=models)
    assert {entry["versions"]["python"][:4] for entry in old["entries"]} == {"3.6."}
    for there, here in zip(old["entries"], new["entries"], strict=True):
        texts = [each["readings"]["plates"]["test"]["texts"] for each in (there, here)]
        assert texts[0] == texts[1]


# No runtime imports under numpy 1.13, so a fixed output stands in for the network.
STOCK_WORKER = """
import importlib, pkgutil, sys, numpy, device.pipeline, device.worker
from device.pipeline.stage import Stage
from device.subjects import ModelSubject
assert numpy.__version__ == "1.13.3"
for module in pkgutil.iter_modules(device.pipeline.__path__):
    importlib.import_module("device.pipeline." + module.name)

class Fixed:
    def __init__(self, job): self.output = numpy.array(job["output"], "float32")
    def __call__(self, batch): return self.output
    def describe(self, batch): return {"versions": {}}

sys.exit(device.worker.serve(lambda job: ModelSubject(Stage(job["contract"], Fixed(job)))))
"""
TWO_BOXES = [[12, 4], [8, 8], [4, 4], [8, 8], [0.5, 0], [0, 1]]


@pytest.mark.parametrize(
    ("decoder", "output", "expected"),
    [
        ({"kind": "ctc", "alphabet": "A가"}, [[0, 1, 0], [0, 0, 1]], ["A가", 1]),
        ({"kind": "tokens", "alphabet": "A"}, [[0, 0, 1], [0, 1, 0]], ["A", 1]),
        ({"kind": "character-boxes", "alphabet": "AB"}, TWO_BOXES, ["BA", 0.5]),
        ({"kind": "plate-boxes"}, TWO_BOXES[:5], [[10, 0, 14, 8, 0.5]]),
    ],
)
def test_the_worker_runs_on_numpy_1_13(tmp_path, decoder, output, expected):
    python = python36("LPRBENCH_TEST_PYTHON36_STOCK")
    store = ImageStore(tmp_path / "images")
    store.folder.mkdir()
    listing = store.add_list([store.add(np.zeros((8, 16, 3), np.uint8))])
    contract = Contract(input={"height": 16, "width": 16, "resize": "letterbox"}, decoder=decoder)
    job = {
        "contract": contract.model_dump(),
        "output": [output],
        "adapters": [],
        "uses_gpu": False,
        "try_unsupported": False,
        "timing_list": listing,
        "parity_list": listing,
        "scored_lists": [listing],
        "timing": {"warmup_s": 0, "measure_s": 0, "min_iterations": 2, "energy_s": 0},
        "threads": 1,
        "timeout_s": 60,
    }
    lines = subprocess.check_output(
        [python, "-B", "-c", STOCK_WORKER],
        input=json.dumps(job).encode(),
        cwd=tmp_path,
        env={"PYTHONPATH": str(PACKAGE.parent)},
    )
    *_, answer, last = map(json.loads, lines.splitlines())
    assert answer["outputs"] == [expected] and last == {"event": "done"}

"""`lprbench report` on results of 16 readers in nine forms, with 1,600 plates."""

import subprocess
import sys
from pathlib import Path

import pytest

from lprbench.results.store import write_result
from tests.report.page.devices import FORMS, device

LPRBENCH = Path(sys.executable).with_name("lprbench")
MODELS = [f"model-{number}" for number in range(16)]
EVERY_FORM = {
    (runtime, precision): (arithmetic, time * slower, size)
    for runtime, slower in {"onnxruntime": 1, "openvino": 0.9, "tflite": 1.2}.items()
    for (_, precision), (arithmetic, time, size) in FORMS.items()
}


@pytest.mark.benchmark(group="report")
@pytest.mark.parametrize(
    ("results", "validated", "limit_s"),
    [(1, True, 10), (1, False, 10), (20, True, 60)],
    ids=["one", "one without validation plates", "twenty"],
)
def test_report_is_written_within_its_limit(benchmark, tmp_path, results, validated, limit_s):
    result = device(MODELS, plates=1600, validated=validated, forms=EVERY_FORM, calls=1000)
    for number in range(results):
        write_result(result, tmp_path / f"board-{number:02}.json")
    command = [LPRBENCH, "report", tmp_path, "--out", tmp_path / "page.html", "--force"]
    benchmark.pedantic(subprocess.check_output, (command,), rounds=3 if results == 1 else 1)
    assert f"board-{results - 1:02}" in (tmp_path / "page.html").read_text(encoding="utf-8")
    assert benchmark.stats["median"] < limit_s

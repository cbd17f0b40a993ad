"""How entries are timed, and what is said of the conditions."""

import os
import subprocess
import sys

import numpy as np
import pytest

from lprbench.results.store import load_result
from tests.plates import write_brief_suite, write_crops
from tests.remote import board_python, patched_python, wait_until

ONNX = {"runtimes": ["onnxruntime"], "precisions": ["fp32"], "datasets": ["plates"]}
ON_OPENING = """
if module == 'device.worker':
    from device.runtimes.onnx_cpu import OnnxCpuRuntime as Runtime
    opening = Runtime.__init__
    def instead(self, path, *more):
        opening(self, path, *more)
        {}
    Runtime.__init__ = instead
"""


@pytest.fixture(autouse=True)
def plates(tmp_path):
    return write_crops(tmp_path / "plates")


def test_processes_take_turns_and_give_the_interval(run, tmp_path):
    note = f"open('{tmp_path}/opened', 'a').write(path[-9:-5] + ' ')"
    python = patched_python(tmp_path / "python", ON_OPENING.format(note))
    arguments = ["--python", python, "--processes", 3, "--soak", "0.2s"]
    _, result = run(*arguments, **ONNX | {"precisions": ["fp32", "fp16"]})
    assert (tmp_path / "opened").read_text().split() == ["fp32", "fp16"] * 4
    for entry in result["entries"]:
        latency = entry["latency_ms"]
        ends = np.cumsum(latency["process_calls"])
        means = [each.mean() for each in np.split(np.array(entry["latency_samples_ms"]), ends[:-1])]
        assert latency["process_means"] == pytest.approx(means, abs=1e-4)
        margin = 4.3027 * np.std(means, ddof=1) / 3**0.5
        assert latency["interval"][1] == pytest.approx(np.mean(means) + margin, rel=1e-2)
        assert latency["mean"] == pytest.approx(latency["pre"] + latency["infer"] + latency["post"])
        assert 0 < latency["network"] < 10 * latency["infer"]
        assert entry["load_ms"] > 0 and entry["first_call_ms"] > 0 and entry["soak"]["fps"] > 0


def test_a_known_allocation_is_the_models_share_of_the_memory(run, tmp_path):
    python = patched_python(tmp_path / "python", ON_OPENING.format("self.more = b'1' * 10**8"))
    (plain,), (swollen,) = (
        run(*extra, **ONNX)[1]["entries"] for extra in ([], ["--python", python])
    )
    for key in ("peak_memory_bytes", "model_memory_bytes"):
        assert swollen[key] - plain[key] == pytest.approx(1e8, rel=0.1)
    assert plain["size_bytes"] < plain["model_memory_bytes"] < plain["peak_memory_bytes"] / 4


def test_a_throttled_board_is_flagged_with_what_to_do(run, tmp_path):
    python = board_python(tmp_path / "python", "raspberry-pi-5", tmp_path / "fs")
    (tmp_path / "fs/firmware/get_throttled").write_text("throttled=0x50005\n")
    outcome, result = run("--platform", "raspberry-pi-5", "--python", python, **ONNX)
    flags = result["entries"][0]["flags"]
    assert {"throttled", "under-voltage"} <= flags.keys() and flags["throttled"] in outcome.stdout


def test_a_worker_killed_in_a_later_process_leaves_its_row_without_figures(run, tmp_path):
    die = f"import os; os.path.exists('{tmp_path}/ran') and os.kill(os.getpid(), 9); open('{tmp_path}/ran', 'w')"  # noqa: E501
    python = patched_python(tmp_path / "python", ON_OPENING.format(die))
    outcome, result = run("--python", python, "--processes", 2, **ONNX)
    (entry,) = result["entries"]
    assert outcome.code == 1 and "lack of memory" in entry["reason"]
    assert entry["fps"] is None and entry["accuracy"] is None and not entry["readings"]


def test_a_second_run_waits_for_the_first(tmp_path, artefacts):
    hold = f"import os, time; open('{tmp_path}/timing', 'w')\n        while not os.path.exists('{tmp_path}/go'): time.sleep(0.05)"  # noqa: E501
    python = patched_python(tmp_path / "python", ON_OPENING.format(hold))
    suite = write_brief_suite(tmp_path / "s.yaml", **ONNX)
    command = [sys.executable, "-m", "lprbench", "run", "--suite", suite, "--artefacts", artefacts]
    with subprocess.Popen([*command, "--python", python], cwd=tmp_path) as first:
        try:
            wait_until((tmp_path / "timing").exists)
            second = subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True)
            assert second.stderr.readline().startswith("Waiting for another run")
            assert second.poll() is None
        finally:
            (tmp_path / "go").touch()
    second.communicate()
    assert first.returncode == second.returncode == 0
    assert len([load_result(path) for path in (tmp_path / "results").iterdir()]) == 2


def test_a_journal_resumes_only_the_very_same_run(run, tmp_path):
    # The agent is interrupted as the second worker opens its model.
    stop = "import os; 'fp16' in path and os.path.exists('{0}') and os.kill(os.getppid(), 9)"
    python = patched_python(tmp_path / "python", ON_OPENING.format(stop.format(tmp_path / "stop")))
    suite = ONNX | {"precisions": ["fp32", "fp16"]}
    (tmp_path / "stop").touch()
    outcome, _ = run("--python", python, **suite)
    assert outcome.code == 1 and "the same command goes on" in outcome.stderr
    os.remove(tmp_path / "stop")
    journal = (tmp_path / "result.json.jsonl").read_bytes()
    assert "other settings" in run("--python", python, "--threads", 2, **suite)[0].stderr
    (tmp_path / "plates/0.png").write_bytes((tmp_path / "plates/1.png").read_bytes())
    outcome, _ = run("--python", python, **suite)
    assert outcome.code == 2 and "images have changed" in outcome.stderr
    assert (tmp_path / "result.json.jsonl").read_bytes() == journal
    assert run("--python", python, "--force", **suite)[0].code == 0


def test_a_resumed_entry_starts_again_if_its_runtime_was_upgraded(run, tmp_path):
    count = f"import os; log = open('{tmp_path}/log', 'a'); log.write('.'); log.flush()"
    stop_or_upgrade = (
        f"{count}\n        if log.tell() == 2: os.kill(os.getppid(), 9)"
        "\n        if log.tell() > 2: sys.modules['onnxruntime'].__version__ = '99'"
    )
    python = patched_python(tmp_path / "python", ON_OPENING.format(stop_or_upgrade))
    assert run("--python", python, "--processes", 2, **ONNX)[0].code == 1
    (entry,) = run("--python", python, "--processes", 2, **ONNX)[1]["entries"]
    assert entry["versions"]["onnxruntime"] == "99" and entry["accuracy"]
    assert len(entry["latency_ms"]["process_means"]) == 2

import os
import subprocess
import sys
from pathlib import Path

import pytest

from lprbench import api
from tests.analysis.runs import reader, run_of
from tests.plates import write_brief_suite, write_crops


def test_a_program_runs_loads_fuses_searches_and_compares(tmp_path, artefacts, capfd):
    write_crops(tmp_path / "plates")
    result = api.run(
        write_brief_suite(tmp_path / "suite.yaml"),
        models=["crnn-mini", "rare-mini"],
        datasets=[tmp_path / "plates"],
        runtimes=["onnxruntime"],
        precisions=["fp32"],
        processes=2,
        timing={"min_iterations": 4},
        artefacts=artefacts,
        out=tmp_path / "mine.json",
    )
    assert api.load(tmp_path / "mine.json") == result and result.timing.processes == 2
    assert (result.timing.min_iterations, result.timing.measure_s) == (4, 0)
    assert api.fuse(result, strategy="mv-hc").best.strategy == "mv-hc"
    assert api.search(tmp_path / "mine.json", min_fps=1e9).answer.unmet
    slower = result.model_copy(deep=True)
    slower.entries[0].status, slower.entries[0].reason = "failed", "it broke"
    assert api.compare(result, result, fail_on="fps:10%").gating.outcome == "passed"
    assert api.compare(result, slower, fail_on=["fps:10%"]).gating.outcome == "failed"
    assert "crnn-mini" in api.report(result)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda result: api.run(modles=["crnn"]), "Did you mean 'models'"),
        (lambda result: api.fuse(result, strategy="best"), "strategy"),
        (lambda result: api.fuse(result, rank="size"), "rank"),
        (lambda result: api.search(result, min_speed=3), "min_fps"),
        (lambda result: api.compare(result, allow="data"), "allow"),
        (lambda result: api.load("nowhere.json"), "not a file"),
    ],
)
def test_bad_input_raises_one_kind_of_error(call, message):
    with pytest.raises(api.InputError, match=message):
        call(Path(__file__).parent / "results/version-1.json")


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("comp", "compare"),
        ("run --model trba-", "trba-mini"),
        ("run --platform rasp", "raspberry-pi-5"),
        ("run --suite ref", "reference"),
    ],
)
def test_the_shell_completes_commands_and_names(typed, offered):
    asking = {
        "_LPRBENCH_COMPLETE": "complete_bash",
        "COMP_WORDS": f"lprbench {typed}",
        "COMP_CWORD": str(len(typed.split())),
    }
    command = [sys.executable, "-m", "lprbench"]
    assert subprocess.check_output(command, env=os.environ | asking, text=True).split() == [offered]


def test_retrained_weights_are_gated_only_when_allowed():
    pair = run_of(reader()), run_of(reader(weights_sha256="retrained"))
    assert api.compare(*pair, fail_on="fps:10%").gating.outcome == "refused"
    assert api.compare(*pair, fail_on="fps:10%", allow="weights").gating.outcome == "passed"

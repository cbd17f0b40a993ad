import os
import signal
import socket
import subprocess
import sys

import pytest
import torch
from PIL import Image
from safetensors.torch import load_file

from lprbench.models.catalogue import resolve_model
from tests.training.toys import TINY, write_crops, write_handful, write_recipe

STEM = "multi-task-lr-mini-custom-seed0"


@pytest.fixture
def command(tmp_path):
    recipe = write_recipe(tmp_path / "tiny.yaml")
    return ["train", "--recipe", str(recipe), "--dataset", str(write_handful(tmp_path / "cars"))]


def test_it_trains_each_seed_and_writes_weights_and_a_plot(cli, command, tmp_path):
    outcome = cli(*command, "--synthetic", "us", "--seed", 0, "--seed", 1, "--epochs", 2)

    assert outcome.code == 0
    assert "Step 2 of 2" in outcome.stderr and "over 2 seeds" in outcome.stdout
    model = resolve_model(f"trained_models/{STEM}.safetensors")
    assert model.provenance.trained_on == ("cars", "synthetic")
    assert len(model.contract.decoder.alphabet) == 36
    with Image.open(tmp_path / f"trained_models/{STEM}.png") as plot:
        assert plot.width > 500


@pytest.mark.filterwarnings("error:Glyph")
def test_names_in_hangul_and_with_spaces_are_drawn_and_quoted(cli, command):
    outcome = cli(*command, "--variant", "한글", "--out", "my runs")

    assert "--model 'my runs/multi-task-lr-mini-한글-seed0.safetensors'" in outcome.stdout


def test_run_refuses_to_score_weights_on_the_plates_they_saw(cli, run, tmp_path):
    seen, unseen = write_crops(tmp_path / "seen"), write_crops(tmp_path / "unseen", ["BA2"])
    assert cli("train", "--recipe", write_recipe(tmp_path / "r.yaml"), "--dataset", seen).code == 0

    sets = ["--dataset", seen, "--dataset", unseen]
    _, result = run(
        "--model", f"trained_models/{STEM}.safetensors", *sets, runtimes=["onnxruntime"]
    )

    assert list(result["entries"][0]["accuracy"]) == ["unseen"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--synthetic eu", "Give --model NAME"),
        ("--model crnn-mimi", "Did you mean 'crnn-mini'"),
        ("--model crnn-mini", "--dataset"),
        ("--model crnn-mini --dataset nowhere", "nowhere does not exist"),
        ("--model crnn-mini --recipe paper-j", "Did you mean 'paper-k'"),
        ("--model crnn-mini --synthetic mars", "synthetic.regions"),
        ("--model crnn-mini --steps 1 --epochs 1", "either"),
        ("--model crnn-mini --fonts .", "Add --synthetic"),
        ("--model darknet --synthetic eu", "The options of darknet: layers"),
        ("--model mine.safetensors", "with --init"),
        ("--init trba --synthetic eu", "no trained PyTorch weights"),
        ("--model crnn-mini --synthetic eu --backbone resnet18", "no place in this model"),
    ],
)
def test_bad_input_gets_its_fix(cli, arguments, message, tmp_path):
    outcome = cli("train", *arguments.split())

    assert outcome.code == 2 and message in outcome.stderr
    assert not list(tmp_path.rglob("*.safetensors"))


def test_a_killed_run_resumes_to_the_same_weights(cli, command, tmp_path):
    command += ["--steps", "200", "--validate-every", "20", "--threads", "1"]
    program = [sys.executable, "-m", "lprbench", *command, "--out", "killed"]
    with subprocess.Popen(program, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if line.startswith("Step 40 "))
        process.kill()
    assert process.returncode == -signal.SIGKILL

    threads = torch.get_num_threads()
    resumed, unbroken = cli(*command, "--out", "killed"), cli(*command, "--out", "whole")
    torch.set_num_threads(threads)

    assert "Resuming" in resumed.stderr and "Step 40 " not in resumed.stderr
    assert resumed.stderr.splitlines()[-1] == unbroken.stderr.splitlines()[-1]
    ours, theirs = (load_file(f"{out}/{STEM}.safetensors") for out in ("killed", "whole"))
    assert all(torch.equal(ours[name], theirs[name]) for name in ours)


def test_two_processes_learn_what_one_does(cli, tmp_path):
    # ViTSTR has no batch norm or dropout, so sharing out a batch leaves its gradient the same.
    settings = {
        "model": "vitstr-mini",
        "options": {"width": 16, "layers": 1, "max_length": 4},
        "input": TINY["input"],
        "optimiser": {"name": "sgd", "learning_rate": 0.1},
        "datasets": [str(write_handful(tmp_path / "cars", texts=["AB1", "B2A", "11B", "2AB"]))],
    }
    command = [
        "train",
        "--recipe",
        write_recipe(tmp_path / "r.yaml", **settings),
        "--device",
        "cpu",
    ]
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    torchrun = f"--nproc-per-node 2 --master-addr 127.0.0.1 --master-port {port} -m lprbench"

    shared = subprocess.run(
        [sys.executable, "-m", "torch.distributed.run", *torchrun.split(), *command, "--out=two"],
        capture_output=True,
        text=True,
        timeout=240,
        env=os.environ | {"GLOO_SOCKET_IFNAME": socket.if_indextoname(1)},
    )

    assert shared.returncode == 0, shared.stderr
    assert "on 2 x cpu" in shared.stderr and shared.stdout.count("Wrote") == 1
    assert cli(*command, "--out", "one").code == 0
    one, two = (load_file(f"{out}/vitstr-mini-custom-seed0.safetensors") for out in ("one", "two"))
    torch.testing.assert_close(two, one, atol=1e-4, rtol=0)

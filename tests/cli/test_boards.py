"""Boards over SSH and by bundle. Only the hardware is faked, by fixture files."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys

import pytest

from lprbench.bench import link
from lprbench.results.store import load_result
from tests.plates import read_json, write_brief_suite, write_crops
from tests.remote import board_python, python36, ssh_server, use_servers, wait_until

ONNX = {"runtimes": ["onnxruntime"], "precisions": ["fp32"], "datasets": ["plates"]}


@pytest.fixture(autouse=True)
def plates(tmp_path):
    return write_crops(tmp_path / "plates")


@pytest.fixture
def server(tmp_path, monkeypatch):
    with ssh_server(tmp_path / "server", "board") as running:
        use_servers([running], tmp_path, monkeypatch)
        yield running


def become(server, board, **keys):
    """Where the manual has users put a board's Python."""
    return board_python(
        server.home / "lprbench-env/bin/python", board, server.folder / "fs", **keys
    )


def readings(result):
    return [entry["readings"] for entry in result["entries"]]


def test_a_suite_reads_alike_locally_over_ssh_and_by_bundle(run, cli, server, tmp_path, artefacts):
    suite = ONNX | {
        "models": ["crnn-mini", "rare-mini"],
        "timing": {"processes": 2, "measure_s": 0},
    }
    _, local = run(**suite)
    outcome, remote = run("--host", "board", **suite)
    assert outcome.code == 0, outcome.stderr
    folder = tmp_path / 'a "bundle" 묶음'
    options = ["--suite", "brief.yaml", "--artefacts", artefacts, "--out", folder]
    assert cli("bundle", "--platform", "cpu", *options).code == 0
    on_board = shutil.copytree(folder, tmp_path / "elsewhere")
    subprocess.run([sys.executable, "-I", on_board], check=True)
    shutil.copytree(on_board / "output", folder / "output")
    assert cli("collect", folder, "--out", "collected.json").code == 0
    bundled = read_json(tmp_path / "collected.json")
    assert readings(local) == readings(remote) == readings(bundled) and all(readings(local))
    for result, way in ((local, "local"), (remote, "ssh"), (bundled, "bundle")):
        assert result["platform"]["connection"] == way and result["complete"]
        assert [len(e["latency_ms"]["process_means"]) for e in result["entries"]] == [2, 2]


def test_a_result_names_no_host_and_no_folder_even_where_a_worker_fails(run, server):
    crash = "import os\nif module == 'device.worker': open(os.path.abspath('lost.txt'))"
    become(server, "raspberry-pi-5", patch=crash)
    _, result = run("--host", "board", **ONNX)
    assert "lost.txt" in result["entries"][0]["reason"]
    text = json.dumps(result, ensure_ascii=False).replace('"board":', "")
    for private in ("board", "127.0.0.1", "집", "pi's", server.folder.parent.name):
        assert private not in text


def test_a_nano_under_python_36_gives_its_power_mode_energy_and_int8_row(run, server):
    quick_meter = "from device.measure import meters\nmeters._AVERAGING_S = 0"
    python = server.home / "py 3.6/파이썬"
    board_python(python, "jetson-nano", server.folder / "fs", python36(), quick_meter)
    outcome, result = run(
        *("--platform", "jetson-nano", "--host", "board", "--python", "~/py 3.6/파이썬"),
        datasets=["plates"],
        runtimes=["onnxruntime", "tensorrt"],
        leave_out=["fp16", "fp16+int8"],
        timing={"processes": 1, "measure_s": 0, "warmup_s": 0, "energy_s": 0.1},
    )
    assert outcome.code == 0, outcome.stdout + outcome.stderr
    assert (result["platform"]["name"], result["platform"]["power_mode"]) == ("jetson-nano", "MAXN")
    entries = {(entry["runtime"], entry["precision"]): entry for entry in result["entries"]}
    measured, int8 = entries["onnxruntime", "fp32"], entries["tensorrt", "int8"]
    assert measured["versions"]["python"].startswith("3.6") and measured["accuracy"]
    assert measured["energy"]["joules"] > 0 and "POM_5V_IN" in outcome.stdout
    assert int8["status"] == "unsupported" and "no INT8 arithmetic" in int8["reason"]


def test_only_changed_files_are_sent_and_images_are_removed_unless_kept(run, server):
    images = server.board_folder / "images"
    run("--host", "board", "--keep-images", **ONNX)
    assert len(list(images.iterdir())) > 6
    outcome, _ = run("--host", "board", "--dry-run", **ONNX)
    assert "To send: 0 image files" in outcome.stdout and "Free disk" in outcome.stdout
    outcome, _ = run("--host", "board", **ONNX)
    assert "Sending 0 files" in outcome.stderr and not images.exists()


def test_a_dry_run_exports_sends_and_writes_nothing(run, server, tmp_path):
    outcome, result = run("--host", "board", "--dry-run", "--artefacts", "new", **ONNX)
    assert outcome.code == 0 and "to measure" in outcome.stdout
    assert "To send: 8 image files" in outcome.stdout and "1.5 MB of models" in outcome.stdout
    assert result is None and not (tmp_path / "new").exists()
    assert [path.name[:5] for path in server.board_folder.iterdir()] == ["code-"]


def test_boards_run_at_the_same_time_each_under_its_label(run, server, tmp_path, monkeypatch):
    # Each worker waits for the other board's, so one after the other they would hang.
    meet = (
        "import os, time\nif module == 'device.worker':\n open('{0}/{1}', 'w')\n"
        " while not os.path.exists('{0}/{2}'): time.sleep(0.05)"
    )
    with ssh_server(tmp_path / "other", "other") as other:
        use_servers([server, other], tmp_path / "other", monkeypatch)
        become(server, "raspberry-pi-5", patch=meet.format(tmp_path, "a", "b"))
        become(other, "raspberry-pi-5", patch=meet.format(tmp_path, "b", "a"))
        hosts = ["--host", "raspberry-pi-5=board", "--host", "raspberry-pi-5=other"]
        outcome, _ = run(*hosts, timeout_s=60, **ONNX)
    assert outcome.code == 0, outcome.stdout
    for label in ("raspberry-pi-5", "raspberry-pi-5-2"):
        platform = load_result(tmp_path / f"result-{label}.json").platform
        assert (platform.name, platform.label) == ("raspberry-pi-5", label)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--platform", "jetson-nano"], "This machine is no jetson-nano.*itself.*--host.*bundle"),
        (["--platform", "jetson-nano", "--host", "board"], "board is no jetson-nano"),
        (["--platform", "./jetson-nano.yaml"], "This machine is no jetson-nano"),
        (["--host", "board-stranger"], "Host key verification failed"),
        (["--host", "board", "--python", "nowhere"], "Cannot start Python on board"),
        (["--host=-oProxyCommand=false"], "not an SSH target"),
        (["--host", "cpu=-board"], "not an SSH target"),
        (["--platform", "local", "--host", "board"], "choose 'cpu'"),
        (["--platform", "cpu", "--platform", "cuda", "--host", "board"], "PLATFORM=board"),
    ],
)
def test_a_wrong_board_gets_one_line_and_no_result(run, server, tmp_path, arguments, message):
    become(server, "jetson-orin-nano")
    (tmp_path / "jetson-nano.yaml").write_text("runtimes: {onnxruntime: [fp32]}")
    outcome, _ = run(*arguments, **ONNX)
    assert outcome.code == 2 and outcome.stderr.count("\n") == 1
    assert re.search(message, outcome.stderr) and not list(tmp_path.glob("*result*"))


@pytest.mark.parametrize("blow", ["ctrl-c", "kill", "kill -9", "dropped connection"])
def test_an_interrupted_run_leaves_no_worker_and_resumes(cli, server, tmp_path, artefacts, blow):
    # The second worker stalls, once.
    stall = (
        f"import os, time\nif module == 'device.worker':\n log = open('{tmp_path}/starts', 'a')\n"
        " log.write('.'); log.flush()\n if log.tell() == 2: time.sleep(600)"
    )
    become(server, "raspberry-pi-5", patch=stall)
    suite = write_brief_suite(tmp_path / "s.yaml", **ONNX | {"precisions": ["fp32", "fp16"]})
    command = ["run", "--suite", suite, "--artefacts", artefacts, "--host", "raspberry-pi-5=board"]
    with subprocess.Popen(
        [sys.executable, "-m", "lprbench", *command], start_new_session=True, cwd=tmp_path
    ) as host:
        starts = tmp_path / "starts"
        wait_until(
            lambda: host.poll() is not None or (starts.exists() and starts.read_text() == "..")
        )
        if blow == "ctrl-c":
            os.killpg(host.pid, signal.SIGINT)
        elif blow == "kill":
            for number in range(2000):
                (server.board_folder / "images" / str(number)).touch()
            host.terminate()
        elif blow == "kill -9":
            host.kill()
        else:
            for session in server.sessions():
                session.kill()
    assert (
        host.returncode
        == {"ctrl-c": 130, "kill": 143, "kill -9": -9, "dropped connection": 1}[blow]
    )
    wait_until(lambda: not server.workers(), 20)
    assert not (server.board_folder / "images").exists()
    (journal,) = (tmp_path / "results").glob("*.jsonl")
    (kept,) = load_result(journal).entries
    outcome = cli(*command)
    assert outcome.code == 0 and "Resuming" in outcome.stderr and starts.read_text() == "..."
    first, second = load_result(journal.with_suffix("")).entries
    assert first == kept and second.fps
    assert [path.name for path in journal.parent.iterdir()] == [journal.stem]


def test_both_ends_give_up_on_a_connection_that_falls_silent(run, server, tmp_path, monkeypatch):
    monkeypatch.setattr(link, "PATIENCE_S", 3)
    # Stopping sshd is as a pulled cable: nothing closes, and nothing arrives.
    pull_the_cable = (
        "import psutil, time\nif module == 'device.worker':\n"
        " next(p for p in psutil.Process().parents() if p.name().startswith('sshd')).suspend()\n"
        " time.sleep(600)"
    )
    become(server, "raspberry-pi-5", patch=pull_the_cable)
    outcome, result = run("--host", "board", **ONNX)
    assert outcome.code == 1 and "silent for 3 s" in outcome.stderr and result is None
    wait_until(lambda: not server.workers(), 20)
    assert not (server.board_folder / "images").exists()
    for session in server.sessions():
        session.kill()


@pytest.fixture
def pi_bundle(cli, tmp_path, artefacts):
    suite = write_brief_suite(tmp_path / "s.yaml", **ONNX | {"precisions": ["fp32", "fp16"]})
    cli("bundle", "--platform", "raspberry-pi-5", "--suite", suite, "--artefacts", artefacts)
    return tmp_path / "bundle-raspberry-pi-5"


def test_a_bundle_refuses_other_hardware_and_resumes_on_its_own(cli, pi_bundle, tmp_path):
    def start(*python):
        stock = python36("LPRBENCH_TEST_PYTHON36_STOCK")
        return subprocess.run([stock, pi_bundle, *python], capture_output=True, text=True)

    refused = start()
    assert refused.returncode == 2 and "no raspberry-pi-5" in refused.stderr
    assert "no output yet" in cli("collect", pi_bundle).stderr
    pi = board_python(tmp_path / "python", "raspberry-pi-5", tmp_path / "fs")
    assert start(pi).returncode == 0
    (pi_bundle / "output/1-0.jsonl").unlink()
    assert cli("collect", pi_bundle, "--out", "half.json").code == 1
    half = load_result(tmp_path / "half.json")
    assert not half.complete and len(half.entries) == 1
    assert "[1/2]" not in start(pi).stderr
    assert cli("collect", pi_bundle, "--out", "whole.json").code == 0
    assert load_result(tmp_path / "whole.json").platform.board.startswith("Raspberry Pi 5")
    output = pi_bundle / "output/0-0.jsonl"
    output.write_bytes(output.read_bytes()[:-40])
    outcome = cli("collect", pi_bundle)
    assert outcome.code == 2 and "0-0.jsonl is damaged" in outcome.stderr


def test_doctor_runs_each_runtime_and_names_each_fix(cli, server):
    become(server, "jetson-nano", python=python36())
    outcome = cli("doctor", "--host", "board", "--json")
    diagnosis = json.loads(outcome.stdout)
    checks = {check["name"]: check for check in diagnosis["checks"]}
    assert outcome.code == 0 and diagnosis["platform"]["name"] == "jetson-nano"
    assert "ran a reader correctly: onnxruntime 1.10" in checks["onnxruntime"]["detail"]
    assert checks["tflite"]["status"] == "absent" and "pip install" in checks["tflite"]["fix"]
    assert checks["tensorrt"]["status"] == "absent" and checks["power"]["status"] == "ok"


def test_doctor_says_that_a_board_is_not_what_it_should_be_and_lacks_numpy(cli, server, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "bare"], check=True)
    become(server, "raspberry-pi-5", python=tmp_path / "bare/bin/python")
    outcome = cli("doctor", "--host", "jetson-nano=board")
    assert outcome.code == 1 and "--platform raspberry-pi-5" in outcome.stdout
    assert "pip install numpy" in outcome.stdout


def test_a_finished_board_is_passed_by_when_another_resumes(run, server, tmp_path):
    drop = f"import os\nif module == 'device.worker' and not os.path.exists('{tmp_path}/up'):"
    become(server, "raspberry-pi-5", patch=f"{drop} os.kill(os.getppid(), 9)")
    boards = ["--platform", "cpu", "--host", "raspberry-pi-5=board"]
    assert run(*boards, **ONNX)[0].code == 1
    finished = load_result(tmp_path / "result-cpu.json").entries
    (tmp_path / "up").touch()
    assert run(*boards, **ONNX)[0].code == 0 and not list(tmp_path.glob("*.jsonl"))
    assert load_result(tmp_path / "result-cpu.json").entries == finished

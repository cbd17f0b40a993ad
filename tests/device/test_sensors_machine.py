"""Naming the hardware, and surviving whatever its files hold."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from lprbench import device
from lprbench.device.identify import mismatch
from lprbench.device.measure import system, system_files
from lprbench.device.measure.conditions import Watch
from lprbench.device.measure.gpu_memory import gpu_memory_bytes
from lprbench.device.measure.power import find_meter
from lprbench.device.measure.system import describe_machine
from lprbench.results.conditions import Conditions, Energy, flags_for
from tests.device.boards import BOARDS, CPU, use_board, write_board, write_files

PARENT = Path(device.__file__).parents[1]
RULES = {
    "jetson-nano": {"compatible": "jetson-nano|p3448|p3450|p3541"},
    "jetson-orin-nano": {"compatible": "p3767-000[345]"},
    "raspberry-pi-5": {"compatible": "raspberrypi,5-model-b"},
    "rtx-2080-ti": {"gpu": "RTX 2080 Ti"},
    "rtx-8000": {"gpu": "Quadro RTX 8000"},
}
FACTS = ("cpu", "release", "power_mode", "governor", "clocks_pinned", "physical_cores")


@pytest.mark.parametrize(
    ("board", "expected"),
    [
        ("jetson-nano", ("Arm Cortex-A57", "L4T 32.7.1", "MAXN", "schedutil", False, 3)),
        ("jetson-orin-nano", ("Arm Cortex-A78AE", "L4T 36.4.3", "25W", "schedutil", False, 4)),
        ("raspberry-pi-5", ("Arm Cortex-A76", None, None, "ondemand", False, 3)),
        (
            "x86-server",
            ("Intel(R) Xeon(R) Gold 5218 CPU @ 2.30GHz", None, None, "performance", True, 3),
        ),
    ],
)
def test_each_board_is_described_and_fits_its_rule_alone(tmp_path, monkeypatch, board, expected):
    use_board(board, tmp_path / "a [board]", monkeypatch)
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: {0, 1, 2, 4})
    machine = describe_machine() | {"gpu": None}
    assert tuple(machine[fact] for fact in FACTS) == expected
    assert system.available_memory_bytes() == machine["memory_bytes"] // 2
    assert system.peak_memory_bytes() > 10e6
    assert {name for name in RULES if not mismatch(RULES[name], machine)} == {board} & set(RULES)


@pytest.mark.parametrize(
    ("machine", "platforms"),
    [
        ({"compatible": ["nvidia,p3450-0000", "nvidia,tegra210"]}, ["jetson-nano"]),
        ({"compatible": ["nvidia,p3542-0000+p3448-0003", "nvidia,tegra210"]}, ["jetson-nano"]),
        ({"compatible": ["nvidia,p2371-2180", "nvidia,jetson-tx1", "nvidia,tegra210"]}, []),
        ({"compatible": ["nvidia,p3767-0004", "nvidia,tegra234"]}, ["jetson-orin-nano"]),
        ({"compatible": ["nvidia,p3768-0000+p3767-0000", "nvidia,tegra234"]}, []),
        ({"compatible": ["raspberrypi,4-model-b", "brcm,bcm2711"]}, []),
        ({"compatible": ["raspberrypi,500", "brcm,bcm2712"]}, []),
        ({"gpu": "NVIDIA GeForce RTX 2080 Ti"}, ["rtx-2080-ti"]),
        ({"gpu": "NVIDIA GeForce RTX 2080 SUPER"}, []),
        ({"gpu": "quadro rtx 8000"}, ["rtx-8000"]),
        ({"gpu": "Quadro RTX 6000"}, []),
    ],
)
def test_near_relatives_are_told_apart(machine, platforms):
    assert [name for name in RULES if not mismatch(RULES[name], machine)] == platforms


def test_a_mismatch_says_what_the_machine_is():
    pi = {"board": "Pi 5", "compatible": ["raspberrypi,5-model-b"], "machine": "aarch64"}
    assert mismatch({"board": "Jetson"}, pi) == "its board is 'Pi 5'"
    assert mismatch(RULES["jetson-nano"], pi) == "its board is 'Pi 5' (raspberrypi,5-model-b)"
    assert mismatch({"machine": "aarch", "gpu": ".*"}, pi) == "it has no NVIDIA GPU"
    assert mismatch({"machine": "aarch"}, pi) is None


def test_jetson_clocks_pins_only_when_the_gpu_is_pinned_too(tmp_path, monkeypatch):
    use_board("jetson-nano", tmp_path, monkeypatch)
    write_files(tmp_path, {f"{CPU}{n}/cpufreq/scaling_min_freq": 1479000 for n in range(4)})
    assert describe_machine()["clocks_pinned"] is False
    write_files(tmp_path, {"sys/class/devfreq/57000000.gpu/min_freq": 921600000})
    assert describe_machine()["clocks_pinned"] is True


def test_identify_needs_only_the_standard_library():
    lines = subprocess.check_output([sys.executable, "-BS", "-m", "device.identify"], cwd=PARENT)
    first, last = map(json.loads, lines.splitlines())
    assert first == {"event": "machine", "machine": describe_machine()}
    assert last == {"event": "done"}


def test_what_cannot_be_read_is_none(tmp_path, monkeypatch):
    monkeypatch.setattr(system_files, "ROOT", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path))
    assert Watch(uses_gpu=False).finish() == Conditions().model_dump()
    assert find_meter(False) is gpu_memory_bytes() is system.available_memory_bytes() is None


JUNK = st.binary(max_size=30) | st.sampled_from([b"nan", b"-1", b"0", b"9" * 5000, b"1e999"])


@pytest.mark.parametrize("board", BOARDS)
@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(junk=JUNK, random=st.randoms(use_true_random=True))
def test_junk_raises_nothing_and_flags_nothing(tmp_path, monkeypatch, board, junk, random):
    if not any(tmp_path.iterdir()):
        use_board(board, tmp_path, monkeypatch)
    files = BOARDS[board]()
    spoilt = random.sample(sorted(files), len(files) // 3)
    for name in spoilt:
        (tmp_path / name).write_bytes(junk)
    json.dumps(describe_machine(), allow_nan=False)
    conditions = Conditions(**Watch(uses_gpu=False).finish())
    meter = find_meter(False)
    write_files(tmp_path, {name: files[name] for name in spoilt})
    assert not flags_for(conditions)
    assert 0 not in (conditions.temperature_c, conditions.cpu_lowest_mhz, conditions.cpu_limit_mhz)
    assert meter is None or meter.counts_energy or meter.read() > 0


EVERYTHING = """
import json, sys, time
from device import identify
from device.measure import checks, conditions, gpu_memory, power, system_files
system_files.ROOT = sys.argv[1]
checks._COUNTER_WINDOW_S = 0
watch = conditions.Watch(True)
watch.sample()
meter = power.find_meter(False)._replace(lag_s=0, interval_s=0.001)
print(json.dumps({
    "conditions": watch.finish(),
    "energy": power.measure_energy(meter, lambda: time.sleep(0.001), 0),
    "checks": checks.check_sensors(),
    "gpu_memory": gpu_memory.gpu_memory_bytes(),
}))
identify.main()
assert sys.version_info[:2] == (3, 6) and "numpy" not in sys.modules
"""


@pytest.mark.parametrize(
    ("board", "watts", "celsius"),
    [
        ("jetson-nano", 4.531, 44),
        ("jetson-orin-nano", 6, 51.718),
        ("raspberry-pi-5", 5.41, 56.75),
        ("x86-server", None, 61),
    ],
)
def test_all_of_it_runs_under_python_36(tmp_path, board, watts, celsius):
    python = os.environ.get("LPRBENCH_TEST_PYTHON36_STOCK") or pytest.skip("no Python 3.6")
    command = [python, "-B", "-c", EVERYTHING, write_board(board, tmp_path)]
    output = subprocess.check_output(command, cwd=PARENT, env={"PATH": str(tmp_path / "bin")})
    seen, identity, _ = map(json.loads, output.splitlines())
    assert (seen["energy"] and Energy(**seen["energy"]).watts) == pytest.approx(watts)
    assert seen["conditions"]["temperature_c"] == celsius
    assert seen["conditions"]["throttling"] == []
    assert seen["checks"][0]["status"] == ("ok" if watts else "absent")
    assert board not in RULES or mismatch(RULES[board], identity["machine"]) is None

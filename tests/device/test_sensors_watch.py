import mmap
import os
import subprocess
import sys
import time

import pytest

from lprbench.device.measure import throttling
from lprbench.device.measure.conditions import Watch
from lprbench.results.conditions import Conditions, flags_for
from tests.device.boards import BOARDS, CPU, proc_stat, use_board, write_files

THERMAL = "sys/class/thermal"


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


@pytest.mark.parametrize("board", BOARDS)
def test_a_quiet_board_is_not_flagged_for_its_fan_or_its_past(tmp_path, monkeypatch, board):
    use_board(board, tmp_path, monkeypatch)
    seen = Watch(uses_gpu=False).finish()
    assert set(seen) == set(Conditions.model_fields)
    assert seen["throttling"] == [] and seen["gpu_lowest_mhz"] is None
    assert seen["under_voltage"] is (False if board == "raspberry-pi-5" else None)
    assert flags_for(Conditions(**seen)) == {}


def test_a_hot_spell_in_the_middle_is_kept(tmp_path, monkeypatch):
    use_board("jetson-nano", tmp_path, monkeypatch)
    clock = Clock()
    watch = Watch(True, clock)
    hot = {
        f"{THERMAL}/thermal_zone2/temp": 97500,
        f"{THERMAL}/cooling_device1/cur_state": 3,
        f"{CPU}0/cpufreq/scaling_cur_freq": 921600,
        f"{CPU}3/cpufreq/scaling_cur_freq": 102000,
        "sys/class/devfreq/57000000.gpu/cur_freq": 614400000,
    }
    write_files(tmp_path, hot)
    clock.now = 1
    watch.sample()
    write_files(tmp_path, BOARDS["jetson-nano"]())
    assert Conditions(**watch.finish()) == Conditions(
        start_temperature_c=44,
        temperature_c=97.5,
        cpu_lowest_mhz=921.6,
        cpu_limit_mhz=1479,
        gpu_lowest_mhz=614.4,
        gpu_limit_mhz=921.6,
        power_mode="MAXN",
        throttling=["heat"],
        swapped_bytes=0,
    )


@pytest.mark.parametrize(
    ("board", "counter", "cause"),
    [
        ("jetson-orin-nano", "sys/class/hwmon/hwmon3/oc3_event_cnt", "over-current"),
        ("x86-server", f"{CPU}5/thermal_throttle/package_throttle_count", "heat"),
    ],
)
def test_a_counter_that_rises_is_throttling(tmp_path, monkeypatch, board, counter, cause):
    use_board(board, tmp_path, monkeypatch)
    watch = Watch(False)
    write_files(tmp_path, {counter: 41})
    assert watch.finish()["throttling"] == [cause]


@pytest.mark.parametrize(
    ("answers", "causes"),
    [
        (["0xf0000", "0xf0000", "0xf0000"], []),
        (["0x0", "0x0", "0x50000"], ["slowdown", "under-voltage"]),
        (["0x50000", "0x50000", "0xd0000"], ["heat"]),
        (["0xe0000", "0xe0008", "0xe0000"], ["heat"]),
        (["0x10001", "0x10000", "junk"], ["under-voltage"]),
    ],
)
def test_only_the_pis_bits_of_this_window_count(tmp_path, monkeypatch, answers, causes):
    use_board("raspberry-pi-5", tmp_path, monkeypatch)
    first, middle, last = ({"firmware/get_throttled": f"throttled={each}"} for each in answers)
    clock = Clock()
    write_files(tmp_path, first)
    watch = Watch(False, clock)
    write_files(tmp_path, middle)
    clock.now = 11
    watch.sample()
    write_files(tmp_path, last)
    seen = watch.finish()
    assert (seen["throttling"], seen["under_voltage"]) == (causes, "under-voltage" in causes)


def test_sampling_limits_its_own_rate(tmp_path, monkeypatch):
    use_board("raspberry-pi-5", tmp_path, monkeypatch)
    clock, samples, questions = Clock(), [], []
    watch = Watch(False, clock)
    monkeypatch.setattr(throttling.Throttling, "sample", lambda self: samples.append(clock.now))
    monkeypatch.setattr(throttling, "throttled_bits", lambda: questions.append(clock.now))
    for step in range(25 * 1024):
        clock.now = step / 1024
        watch.sample()
    assert (len(samples), questions) == (49, [10, 20])


@pytest.mark.parametrize(
    ("ticks", "own_s", "shares"),
    [
        ({"user": 200, "idle": 160, "steal": 40}, 1, (0.25, 0.1)),
        ({"user": 99, "idle": 251, "interrupts": 50}, 1, (0, 0)),
        ({"user": 2, "idle": 2}, 0, (None, None)),
    ],
)
def test_other_load_is_what_this_process_did_not_use(tmp_path, monkeypatch, ticks, own_s, shares):
    use_board("jetson-nano", tmp_path, monkeypatch)
    monkeypatch.setattr(os, "times", lambda: (5, 0, 0, 0, 0))
    watch = Watch(False)
    monkeypatch.setattr(os, "times", lambda: (5 + own_s / 2, own_s / 4, own_s / 4, 0, 99))
    write_files(tmp_path, proc_stat(4, **ticks) | {"proc/vmstat": "pswpin 110\npswpout 205"})
    seen = watch.finish()
    assert (seen["other_cpu_share"], seen["steal_share"]) == shares
    assert seen["swapped_bytes"] == 15 * mmap.PAGESIZE


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
def test_a_real_busy_process_is_seen():
    with subprocess.Popen([sys.executable, "-S", "-c", "while True: pass"]) as busy:
        try:
            watch = Watch(False)
            time.sleep(0.7)
            seen = watch.finish()
        finally:
            busy.kill()
    assert seen["other_cpu_share"] > 0.2 / os.cpu_count()

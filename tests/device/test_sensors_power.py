import threading
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lprbench.device.measure import meters
from lprbench.device.measure.meters import Meter
from lprbench.device.measure.power import find_meter, mean_watts, measure_energy
from lprbench.results.conditions import Energy
from tests.device.boards import RAPL, RAPL_RANGE, use_board, write_files


@pytest.mark.parametrize(
    ("board", "uses_gpu", "source", "watts"),
    [
        ("jetson-nano", True, "INA3221 POM_5V_IN", 4.531),
        ("jetson-orin-nano", False, "INA3221 VDD_IN", 6),
        ("raspberry-pi-5", False, "PMIC", 5.41),
    ],
)
def test_each_board_gives_its_total_power(tmp_path, monkeypatch, board, uses_gpu, source, watts):
    use_board(board, tmp_path, monkeypatch)
    meter = find_meter(uses_gpu)
    assert (meter.source, meter.read()) == (source, pytest.approx(watts))


def test_some_of_the_pis_rails_do_not_pass_for_all(tmp_path, monkeypatch):
    answer = use_board("raspberry-pi-5", tmp_path, monkeypatch) / "firmware/pmic_read_adc"
    answer.write_text(answer.read_text().replace("1V8_SYS_V", "?"))
    assert find_meter(False) is None


def test_rapl_sums_the_packages_across_a_wrap(tmp_path, monkeypatch):
    use_board("x86-server", tmp_path, monkeypatch)
    write_files(tmp_path, {f"{RAPL}:1/energy_uj": RAPL_RANGE - 1_000_000})
    meter = find_meter(False)
    counts = {":0": 12_000_000, ":1": 2_000_000, ":0:0": 9_000_000, "-mmio:0": 12_000_000}
    write_files(tmp_path, {f"{RAPL}{zone}/energy_uj": count for zone, count in counts.items()})
    assert (meter.source, meter.read()) == ("RAPL", 7 + 3)
    write_files(tmp_path, {f"{RAPL}:1/energy_uj": "junk"})
    assert meter.read() is None


def test_a_cpu_package_never_stands_in_for_a_gpu(tmp_path, monkeypatch):
    use_board("x86-server", tmp_path, monkeypatch)
    monkeypatch.setattr(meters.Nvml, "_ask", lambda *arguments: None)
    assert find_meter(uses_gpu=True) is None


@given(st.sets(st.integers(0, 1000), min_size=2), st.floats(1, 300), st.floats(0, 1))
def test_uneven_samples_of_a_ramp_give_its_mean(times, watts, slope):
    times = sorted(times)
    expected = pytest.approx(watts + slope * (times[0] + times[-1]) / 2)
    assert mean_watts([(t, watts + slope * t) for t in times], counted=False) == expected
    assert mean_watts([(t, watts * t + slope * t * t / 2) for t in times], counted=True) == expected


@pytest.mark.parametrize("joules", [[], [5], [5, 5], [5, 1, 9], [0, 1e6], [1, None, None, 2]])
def test_a_counter_that_stalls_jumps_or_mostly_fails_gives_nothing(joules):
    assert mean_watts(list(enumerate(joules)), counted=True) is None


def test_a_lagging_sensor_is_read_only_once_it_has_settled():
    calls = []

    def call():
        calls.append(time.perf_counter())
        time.sleep(0.002)

    def read():
        return 8.0 if calls and time.perf_counter() - calls[0] > 0.03 else 1.0

    meter = Meter("fake", "all", read, lag_s=0.2, interval_s=0.005)
    energy = Energy(**measure_energy(meter, call, 0))
    assert energy.watts == pytest.approx(8) and energy.seconds >= 0.4
    assert energy.joules == pytest.approx(8 * energy.seconds / energy.calls)
    assert 3 <= energy.calls < len(calls) and energy.joules >= 8 * 0.002


def test_slow_calls_are_counted_whole():
    meter = Meter("fake", "all", lambda: 2.0, interval_s=0.001)
    energy = measure_energy(meter, lambda: time.sleep(0.05), 0.01)
    assert energy["calls"] >= 3 and energy["joules"] >= 2 * 0.05


def test_a_failure_leaves_no_figure_and_no_thread():
    threads = threading.active_count()
    meter = Meter("fake", "all", lambda: None, interval_s=0.001)
    assert measure_energy(meter, lambda: time.sleep(0.001), 0) is None
    with pytest.raises(ZeroDivisionError):
        measure_energy(meter, lambda: 1 / 0, 10)
    assert threading.active_count() == threads

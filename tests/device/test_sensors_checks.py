import os
import re

import pytest

from lprbench.device.measure import checks, system_files
from lprbench.device.measure.power import find_meter
from tests.device.boards import CPU, NANO_POWER, ORIN_POWER, RAPL, use_board, write_files


@pytest.fixture(autouse=True)
def _no_gpu(monkeypatch):
    monkeypatch.setattr(checks, "find_gpu", lambda: None)


def by_name():
    return {check.pop("name"): check for check in checks.check_sensors()}


def test_a_stock_orin_lacks_only_pinned_clocks(tmp_path, monkeypatch):
    use_board("jetson-orin-nano", tmp_path, monkeypatch)
    found = by_name()
    assert [name for name in found if found[name]["status"] != "ok"] == ["clocks"]
    assert found["clocks"]["fix"].endswith("sudo jetson_clocks")
    assert found["power"]["detail"].startswith("6.0 W from INA3221 VDD_IN")
    assert found["power mode"]["detail"] == "25W (the fastest is MAXN_SUPER)"


def test_a_machine_without_sensors_has_no_problem(tmp_path, monkeypatch):
    monkeypatch.setattr(system_files, "ROOT", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path))
    assert [check["status"] for check in by_name().values()] == ["absent"] * 5 + ["ok"]
    monkeypatch.setattr(checks, "pointer_bits", lambda: 32)
    assert "64-bit" in by_name()["word size"]["fix"]


@pytest.mark.parametrize(
    ("board", "secret"),
    [("jetson-nano", NANO_POWER), ("jetson-orin-nano", ORIN_POWER), ("x86-server", RAPL + ".*_uj")],
)
def test_the_fix_for_forbidden_files_is_enough(tmp_path, monkeypatch, board, secret):
    use_board(board, tmp_path, monkeypatch)
    allowed, real_open = [], os.open

    # File modes do not stop root, who may be running the tests.
    def guarded_open(path, *arguments, **keywords):
        name = str(path).removeprefix(str(tmp_path))
        if re.search(secret, name) and name not in allowed:
            raise PermissionError(path)
        return real_open(path, *arguments, **keywords)

    monkeypatch.setattr(os, "open", guarded_open)
    assert find_meter(False) is None
    allowed += by_name()["power"]["fix"].split("sudo chmod a+r ")[1].split()
    assert find_meter(False) is not None


def test_a_mode_with_cores_off_is_a_problem(tmp_path, monkeypatch):
    use_board("jetson-nano", tmp_path, monkeypatch)
    off = {f"{CPU}2/online": 0, f"{CPU}3/online": 0}
    write_files(tmp_path, {"var/lib/nvpmodel/status": "pmode:0001", **off})
    check = by_name()["power mode"]
    assert check["detail"] == "5W, with 2 cores off" and "sudo nvpmodel -m 0" in check["fix"]


def test_a_pi_s_troubles_each_have_a_fix(tmp_path, monkeypatch):
    use_board("raspberry-pi-5", tmp_path, monkeypatch)
    assert "echo performance" in by_name()["clocks"]["fix"]
    write_files(tmp_path, {"firmware/get_throttled": "throttled=0x50000"})
    assert "power supply" in by_name()["throttling"]["fix"]
    write_files(tmp_path, {"firmware/get_throttled": "throttled=0x80008"})
    assert by_name()["throttling"]["detail"] == "now: heat"
    write_files(tmp_path, {"bin/vcgencmd": "#!/bin/sh\necho VCHI initialization failed; exit 255"})
    assert all("-aG video" in by_name()[name]["fix"] for name in ("power", "throttling"))
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "apt install" in by_name()["power"]["fix"]

"""Boards as folders of system files, in the formats that their users' logs show.

Point `lprbench.device.measure.system_files.ROOT` at the folder and put `folder/bin` on the PATH,
or call `use_board`. The fake `vcgencmd NAME` prints `folder/firmware/NAME`.
"""

import os
from pathlib import Path

from lprbench.device.measure import system_files

CPU = "sys/devices/system/cpu/cpu"
NANO_POWER = "sys/bus/i2c/drivers/ina3221x/6-0040/iio:device0"
ORIN_POWER = "sys/bus/i2c/drivers/ina3221/1-0040/hwmon/hwmon1"
RAPL = "sys/class/powercap/intel-rapl"
RAPL_RANGE = 262143328850
# Amperes and volts. They come to 5.41 W.
PI_RAILS = {
    "3V7_WL_SW": (0.1, 3.7),
    "3V3_SYS": (0.1, 3.3),
    "1V8_SYS": (0.2, 1.8),
    "DDR_VDD2": (0.1, 1.1),
    "DDR_VDDQ": (0, 0.6),
    "1V1_SYS": (0.2, 1.1),
    "0V8_SW": (0.4, 0.8),
    "VDD_CORE": (4, 0.9),
    "3V3_DAC": (0, 3.3),
    "3V3_ADC": (0, 3.3),
    "0V8_AON": (0, 0.8),
    "HDMI": (0.02, 5),
}
VCGENCMD = """#!/bin/sh
answer="${0%/*}/../firmware/$1"
[ -f "$answer" ] || { echo 'error=1 error_msg="Command not registered"'; exit 255; }
while IFS= read -r line; do printf '%s\\n' "$line"; done < "$answer"
"""


def write_board(name, folder):
    folder = Path(folder)
    write_files(folder, BOARDS[name]())
    # The process is real, so its memory and its waits are too.
    for own in ("status", "task"):
        (folder / "proc/self" / own).symlink_to(f"/proc/self/{own}")
    (folder / "bin").mkdir()
    if (folder / "firmware").exists():
        (folder / "bin/vcgencmd").write_text(VCGENCMD)
        (folder / "bin/vcgencmd").chmod(0o755)
    return folder


def use_board(name, folder, monkeypatch):
    """Makes this process see the board."""
    monkeypatch.setattr(system_files, "ROOT", str(write_board(name, folder)))
    monkeypatch.setenv("PATH", str(folder / "bin"), prepend=os.pathsep)
    return folder


def write_files(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        text = str(content)
        path.write_text(text if text.endswith("\0") else text + "\n")


def proc_stat(cores, user=0, idle=0, interrupts=0, steal=0):
    total = f"cpu  {9000 + user} 10 800 {70000 + idle} 5 {interrupts} 3 {steal} 0 0\n"
    return {"proc/stat": total + "".join(f"cpu{n} 1 0 1 1 0 0 0 0 0 0\n" for n in range(cores))}


def _linux(cores, cpuinfo, kibibytes, governor, khz, threads=1):
    files = {
        "proc/cpuinfo": "\n".join(f"processor\t: {n}\n{cpuinfo}\n" for n in range(cores)),
        "proc/meminfo": f"MemTotal:  {kibibytes} kB\nMemAvailable:  {kibibytes // 2} kB",
        "proc/vmstat": "pgpgout 9\npswpin 100\npswpout 200",
        "proc/self/stat": "77 (python 3) R" + " 7" * 35 + " 0" + " 7" * 13,
        **proc_stat(cores),
    }
    for core in range(cores):
        siblings = range(core % (cores // threads), cores, cores // threads)
        files |= _within(
            f"{CPU}{core}",
            {
                "online": 1,
                "topology/thread_siblings_list": ",".join(map(str, siblings)),
                "cpufreq/scaling_governor": governor,
                "cpufreq/scaling_min_freq": khz[0],
                "cpufreq/scaling_cur_freq": khz[1],
                "cpufreq/scaling_max_freq": khz[1],
            },
        )
    return files


def _within(folder, files):
    return {f"{folder}/{name}": content for name, content in files.items()}


def _device_tree(model, *compatible):
    names = "".join(name + "\0" for name in compatible)
    return {"proc/device-tree/model": model + "\0", "proc/device-tree/compatible": names}


def _thermal(zones, coolers):
    files = {}
    for n, (kind, millidegrees) in enumerate(zones.items()):
        files |= _within(f"thermal_zone{n}", {"type": kind, "temp": millidegrees})
    for n, (kind, state) in enumerate(coolers.items()):
        files |= _within(f"cooling_device{n}", {"type": kind, "cur_state": state})
    return _within("sys/class/thermal", files)


def _jetson(release, modes, mode, gpu, hz):
    listing = "".join(f"< POWER_MODEL ID={n} NAME={name} >\n" for n, name in enumerate(modes))
    clock = {"device/of_node/name": "gpu\0", "min_freq": hz[0], "cur_freq": hz[1]}
    return {
        "etc/nv_tegra_release": "# R{} (release), REVISION: {}, GCID: 2981800".format(*release),
        "etc/nvpmodel.conf": "# < POWER_MODEL ID=id_num NAME=mode_name >\n" + listing,
        "var/lib/nvpmodel/status": f"pmode:{mode:04} fmode:quiet",
        **_within(f"sys/class/devfreq/{gpu}", {**clock, "max_freq": hz[1]}),
    }


def _nano():
    cpuinfo = (
        "model name\t: ARMv8 Processor rev 1 (v8l)\nCPU implementer\t: 0x41\nCPU part\t: 0xd07"
    )
    files = {
        **_linux(4, cpuinfo, 4059240, "schedutil", (102000, 1479000)),
        **_device_tree(
            "NVIDIA Jetson Nano Developer Kit",
            *("nvidia,p3449-0000-b00+p3448-0000-b00", "nvidia,jetson-nano", "nvidia,tegra210"),
        ),
        **_jetson((32, "7.1"), ["MAXN", "5W"], 0, "57000000.gpu", (76800000, 921600000)),
        **_thermal(
            {"AO-therm": 47500, "CPU-therm": 44000, "GPU-therm": 42500, "PMIC-Die": 100000},
            {"cpu-balanced": 0, "gpu-balanced": 0, "pwm-fan": 2},
        ),
    }
    rails = {"POM_5V_IN": 4531, "POM_5V_GPU": 1113, "POM_5V_CPU": 539}
    for n, (rail, milliwatts) in enumerate(rails.items()):
        files |= _within(NANO_POWER, {f"rail_name_{n}": rail, f"in_power{n}_input": milliwatts})
    return files


def _orin_nano():
    cpuinfo = (
        "model name\t: ARMv8 Processor rev 1 (v8l)\nCPU implementer\t: 0x41\nCPU part\t: 0xd42"
    )
    modes = ["15W", "25W", "MAXN_SUPER", "7W"]
    counters = {"oc1_event_cnt": 0, "oc2_event_cnt": 0, "oc3_event_cnt": 12}
    files = {
        **_linux(6, cpuinfo, 7802880, "schedutil", (729600, 1344000)),
        **_device_tree(
            "NVIDIA Jetson Orin Nano Engineering Reference Developer Kit Super",
            *("nvidia,p3768-0000+p3767-0005-super", "nvidia,p3767-0005", "nvidia,tegra234"),
        ),
        **_jetson((36, "4.3"), modes, 1, "17000000.gpu", (306000000, 918000000)),
        **_thermal(
            {"cpu-thermal": 51218, "gpu-thermal": -256000, "tj-thermal": 51718},
            {"cpufreq-cpu0": 0, "devfreq-17000000.gpu": 0, "pwm-fan": 1},
        ),
        **_within("sys/class/hwmon/hwmon3", {"name": "soctherm_oc", **counters}),
        f"{ORIN_POWER}/in7_label": "sum of shunt voltages",
    }
    rails = {"VDD_IN": 1200, "VDD_CPU_GPU_CV": 256, "VDD_SOC": 248}
    for n, (rail, milliamperes) in enumerate(rails.items(), start=1):
        channel = {f"in{n}_label": rail, f"in{n}_input": 5000, f"curr{n}_input": milliamperes}
        files |= _within(ORIN_POWER, channel)
    return files


def _pi_5():
    volts = {rail: volts for rail, (_, volts) in PI_RAILS.items()} | {"EXT5V": 5.07, "BATT": 0}
    lines = [
        f"{rail:>10}_A current({n})={amperes:.8f}A"
        for n, (rail, (amperes, _)) in enumerate(PI_RAILS.items())
    ]
    lines += [
        f"{rail:>10}_V volt({n})={volts[rail]:.8f}V" for n, rail in enumerate(sorted(volts), 8)
    ]
    cpuinfo = "CPU implementer\t: 0x41\nCPU part\t: 0xd0b"
    return {
        **_linux(4, cpuinfo, 8245648, "ondemand", (1500000, 2400000)),
        **_device_tree("Raspberry Pi 5 Model B Rev 1.0", "raspberrypi,5-model-b", "brcm,bcm2712"),
        **_thermal({"cpu-thermal": 56750}, {"pwm-fan": 1}),
        "firmware/get_throttled": "throttled=0x0",
        "firmware/pmic_read_adc": "\n".join(lines),
    }


def _x86_server():
    cpuinfo = "model\t\t: 85\nmodel name\t: Intel(R) Xeon(R) Gold 5218 CPU @ 2.30GHz"
    files = {
        **_linux(8, cpuinfo, 131072000, "performance", (1000000, 3900000), threads=2),
        **_thermal({"acpitz": 27800, "x86_pkg_temp": 61000}, {"intel_powerclamp": -1}),
    }
    counters = {"core_throttle_count": 3, "package_throttle_count": 40}
    for core in range(8):
        files |= _within(f"{CPU}{core}/thermal_throttle", counters)
    zones = {":0": "package-0", ":0:0": "core", ":1": "package-1", "-mmio:0": "package-0"}
    for zone, name in zones.items():
        counter = {"name": name, "energy_uj": 5000000, "max_energy_range_uj": RAPL_RANGE}
        files |= _within(RAPL + zone, counter)
    return files


BOARDS = {
    "jetson-nano": _nano,
    "jetson-orin-nano": _orin_nano,
    "raspberry-pi-5": _pi_5,
    "x86-server": _x86_server,
}

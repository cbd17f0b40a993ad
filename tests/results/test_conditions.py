import pytest

from lprbench.results.conditions import Conditions, flags_for

CAPPED = {"throttling": ["power-cap"], "gpu_limit_mhz": 2100}


@pytest.mark.parametrize(
    "fields",
    [
        {},
        {"throttling": [], "under_voltage": False, "other_gpu_processes": 0, "temperature_c": 79},
        {"other_cpu_share": 0.1, "steal_share": 0.05, "swapped_bytes": 4_000_000},
        {"cpu_lowest_mhz": 600, "cpu_limit_mhz": 2400},
        {**CAPPED, "gpu_lowest_mhz": 1750},
        CAPPED,
    ],
)
def test_ordinary_conditions_raise_no_flag(fields):
    assert flags_for(Conditions(**fields)) == {}


@pytest.mark.parametrize(
    ("fields", "flag", "words"),
    [
        ({"throttling": ["heat"], "temperature_c": 86.2}, "throttled", ["86 C", "cooling"]),
        ({"throttling": ["over-current"]}, "throttled", ["(over-current)", "nvpmodel"]),
        ({"throttling": ["a later cause"]}, "throttled", ["a later cause"]),
        ({**CAPPED, "gpu_lowest_mhz": 900}, "throttled", ["900 of 2100 MHz", "nvidia-smi"]),
        ({"throttling": ["under-voltage"], "under_voltage": True}, "under-voltage", ["supply"]),
        ({"other_cpu_share": 0.26, "steal_share": 0.07}, "noisy", ["26%", "7%", "idle"]),
        ({"other_gpu_processes": 2}, "noisy", ["2 other processes"]),
        ({"swapped_bytes": 52_000_000}, "swapping", ["52 MB", "smaller model"]),
    ],
)
def test_a_flag_gives_the_number_and_what_to_do(fields, flag, words):
    flags = flags_for(Conditions(**fields))
    assert list(flags) == [flag] and all(word in flags[flag] for word in words)


def test_a_pi_slowed_by_its_supply_is_not_told_to_cool():
    causes = ["slowdown", "under-voltage"]
    flags = flags_for(Conditions(throttling=causes, under_voltage=True))
    assert list(flags) == ["throttled", "under-voltage"] and "power supply" in flags["throttled"]

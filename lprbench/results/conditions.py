"""What the sensors said while an entry was measured, and when that puts its speed in doubt."""

from lprbench.results.record import Record

_MAX_OTHER_CPU_SHARE = 0.10
_MAX_STEAL_SHARE = 0.05
_MAX_SWAPPED_BYTES = 4_000_000
# A card at its power cap is working as sold, unless the cap is set so low that its clock collapses.
_MIN_CAPPED_CLOCK_SHARE = 0.6
_COOL_IT = "improve the cooling, or let the device cool, and run again"
# The first cause that applies gives the advice.
_ADVICE = {
    "under-voltage": "use the power supply and cable that the maker specifies, and run again",
    "heat": _COOL_IT,
    "over-current": "choose a lower power mode with nvpmodel, and run again",
    "power-brake": "check the power supply and the card's cables, and run again",
    "power-cap": "check the card's limit with `nvidia-smi -q -d POWER`",
}


class Energy(Record):
    source: str
    """The sensor, such as `INA3221 VDD_IN`."""
    covers: str
    """What that sensor measures and what it leaves out. Figures compare only where it is equal."""
    watts: float
    joules: float
    """For one plate or frame, with the idle draw included."""
    seconds: float | None = None
    calls: int | None = None


class Conditions(Record):
    start_temperature_c: float | None = None
    temperature_c: float | None = None
    """The hottest reading."""
    cpu_lowest_mhz: float | None = None
    """Of the core that the worker was on."""
    cpu_limit_mhz: float | None = None
    gpu_lowest_mhz: float | None = None
    gpu_limit_mhz: float | None = None
    power_mode: str | None = None
    throttling: list[str] | None = None
    """The causes seen, such as `heat`. Empty for none, and None where no sensor could say."""
    under_voltage: bool | None = None
    other_cpu_share: float | None = None
    """The share of all the cores' time that other processes used."""
    steal_share: float | None = None
    """The share of all the cores' time that a virtual machine's host withheld."""
    other_gpu_processes: int | None = None
    swapped_bytes: int | None = None
    """In and out, by any process."""


def flags_for(conditions: Conditions) -> dict[str, str]:
    """Each reason to doubt the speed, with a sentence that says what to do."""
    sentences = {
        "throttled": _throttled(conditions),
        "under-voltage": _under_voltage(conditions),
        "noisy": _noisy(conditions),
        "swapping": _swapping(conditions),
    }
    return {flag: sentence for flag, sentence in sentences.items() if sentence}


def _throttled(conditions: Conditions) -> str | None:
    causes = list(conditions.throttling or [])
    lowest, limit = conditions.gpu_lowest_mhz, conditions.gpu_limit_mhz
    if not (lowest and limit and lowest < _MIN_CAPPED_CLOCK_SHARE * limit):
        causes = [cause for cause in causes if cause != "power-cap"]
    # Alone, under-voltage is told by its own flag.
    if causes in ([], ["under-voltage"]):
        return None
    figures = [f"up to {conditions.temperature_c:.0f} C"] if conditions.temperature_c else []
    clocks = {"CPU": (conditions.cpu_lowest_mhz, conditions.cpu_limit_mhz), "GPU": (lowest, limit)}
    # A Pi's firmware cuts the clock without Linux knowing, so a full clock is not quoted.
    figures += [
        f"the {unit} down to {low:.0f} of {high:.0f} MHz"
        for unit, (low, high) in clocks.items()
        if low and high and low < high
    ]
    seen = "; ".join(filter(None, [", ".join(causes), ", ".join(figures)]))
    advice = next((_ADVICE[cause] for cause in _ADVICE if cause in causes), _COOL_IT)
    return f"The device was throttled during the timing ({seen}): {advice}."


def _under_voltage(conditions: Conditions) -> str | None:
    if not conditions.under_voltage:
        return None
    return f"The supply's voltage fell too low during the timing: {_ADVICE['under-voltage']}."


def _noisy(conditions: Conditions) -> str | None:
    signs = []
    if (share := conditions.other_cpu_share or 0) > _MAX_OTHER_CPU_SHARE:
        signs.append(f"other processes used {share:.0%} of the CPU")
    if (share := conditions.steal_share or 0) > _MAX_STEAL_SHARE:
        signs.append(f"the virtual machine's host withheld {share:.0%} of the CPU")
    if count := conditions.other_gpu_processes:
        signs.append(f"{count} other {'process' if count == 1 else 'processes'} had the GPU open")
    if not signs:
        return None
    return f"During the timing, {' and '.join(signs)}: run again on an idle machine."


def _swapping(conditions: Conditions) -> str | None:
    if (swapped := conditions.swapped_bytes or 0) <= _MAX_SWAPPED_BYTES:
        return None
    return (
        f"The machine swapped {swapped / 1e6:.0f} MB during the timing: "
        "close other programs or the desktop, or choose a smaller model, and run again."
    )

"""What the sensors said while an entry was measured."""

from lprbench.results.record import Record


class Energy(Record):
    source: str
    """The sensor, such as `INA3221 VDD_IN`."""
    covers: str
    """What that sensor measures: the whole board, the GPU, or the CPU package."""
    watts: float
    joules: float
    """For one plate or frame, with the idle draw included."""


class Conditions(Record):
    temperature_c: float | None = None
    """The hottest reading."""

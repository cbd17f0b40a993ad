"""What the classes of a box network stand for."""

from lprbench.models.contract import DecoderSpec


def box_classes(decoder: DecoderSpec) -> int:
    """A plate detector's alphabet, if it has one, names its kinds of plate."""
    return len(decoder.alphabet) or 1

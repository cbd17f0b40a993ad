"""One line of the table of architectures. Importing it does not import PyTorch."""

from dataclasses import dataclass

from lprbench.config import Config
from lprbench.models.contract import Contract

LATIN = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"


@dataclass(frozen=True)
class Architecture:
    contract: Contract
    options: Config
    """The defaults. Their class checks the options that a user or a checkpoint gives."""
    builder: str
    """`module:name` of what makes the network from a contract and options; imported when used."""
    extra: tuple[str, str] | None = None
    """The module that the builder needs, and the optional extra that installs it."""
    listed: bool = True
    """False for a general form that only imported checkpoints use."""

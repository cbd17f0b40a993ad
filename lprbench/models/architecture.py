"""One line of the table of architectures. Importing it does not import PyTorch."""

from dataclasses import dataclass

from lprbench.config import Config
from lprbench.models.contract import Contract

LATIN = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
KOREAN = (
    "0123456789가강거경고광구기나남너노누다대더도두라러로루마머모무바배버보부북"
    "사산서세소수아어오우울원인자저전제조종주천충하허호"
)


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

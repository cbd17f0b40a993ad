"""The record that the rest of lprbench knows a model by. Importing it does not import PyTorch."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import BaseModel

from lprbench.models.contract import Contract

if TYPE_CHECKING:
    from torch import nn

REFERENCE_VARIANT = "reference"


class Provenance(BaseModel, frozen=True):
    """Where trained weights came from."""

    variant: str
    """Tells checkpoints of one architecture apart; shipped weights are `reference`."""
    trained_on: tuple[str, ...] = ()
    """Dataset names; empty where unknown, as for imported checkpoints."""
    seed: int | None = None
    seen: tuple[str, ...] = ()
    """`data.records.fingerprint` of every split that trained or chose these weights."""


@dataclass(frozen=True)
class Model:
    name: str
    """The catalogue name of the architecture, or the name that a user's description gives."""
    reference: str
    """What `catalogue.resolve_model` takes to give this model again, in any process."""
    contract: Contract
    sha256: str
    """Changes with the weights, the architecture's options and the contract."""
    provenance: Provenance | None
    """None for seeded, untrained weights."""
    build: "Callable[[], nn.Module] | None" = None
    """Gives the network in eval mode with its weights; `forward` follows the contract."""
    graph_file: Path | None = None
    """A user's ONNX or TFLite file, which stands in place of `build`."""
    size_suffix: str = ""
    """`:384x640` for a detector that runs at another input size than its own."""

    @property
    def trained(self) -> bool:
        return self.provenance is not None

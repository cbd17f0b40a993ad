"""What the user says about a file, and what an importer makes of it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from torch import nn

from lprbench.config import validate
from lprbench.errors import InputError
from lprbench.models.contract import Contract, DecoderSpec, InputSpec
from lprbench.models.detectors import CHARACTER_BOXES


@dataclass(frozen=True)
class Request:
    """Each optional field is something that at least one kind of file does not record."""

    path: Path
    cfg: Path | None = None
    alphabet: tuple[str, ...] | None = None
    size: tuple[int, int] | None = None
    """Height and width."""
    resize: str | None = None
    max_length: int = 25
    plates: bool = False
    """Every class of a box network is a kind of plate."""

    def input_spec(self, **original: Any) -> InputSpec:
        """The original tool's settings, with the user's laid over them."""
        if self.size is not None:
            original["height"], original["width"] = self.size
        if self.resize is not None:
            original["resize"] = self.resize
        return validate(original, InputSpec, f"The input of {self.path}")

    def text_alphabet(self, characters: int) -> tuple[str, ...]:
        # The order cannot be guessed from the count, and a wrong one garbles every reading.
        if self.alphabet is None or len(self.alphabet) != characters:
            given = (
                f"the alphabet has {len(self.alphabet)}" if self.alphabet else "does not list them"
            )
            raise InputError(
                f"{self.path} reads {characters} characters, but {given}. "
                "Give them in their training order with --alphabet or --names."
            )
        return self.alphabet

    def box_decoder(
        self, classes: int, plate_decoder: DecoderSpec, own_names: tuple[str, ...] | None = None
    ) -> DecoderSpec:
        names = self.alphabet or own_names
        if names and len(names) != classes:
            raise InputError(
                f"{self.path} has {classes} classes, but {len(names)} are named. "
                "Correct --names or --alphabet."
            )
        if classes == 1:
            return plate_decoder
        if self.plates:
            kinds = names or tuple(f"plate-{index}" for index in range(classes))
            return plate_decoder.model_copy(update={"alphabet": kinds})
        if not names or any(len(name) != 1 for name in names):
            raise InputError(
                f"{self.path} has {classes} classes that are not named as single characters. "
                "For a reader, name them with --names or --alphabet. For a detector whose every "
                "class is a kind of plate, add --plates."
            )
        return CHARACTER_BOXES.model_copy(update={"alphabet": names})


@dataclass(frozen=True)
class Imported:
    architecture: str
    options: dict[str, Any]
    contract: Contract
    network: nn.Module

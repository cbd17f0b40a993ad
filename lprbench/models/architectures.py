"""Every architecture by name, and how to build its network. Only building imports PyTorch."""

import pkgutil
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from lprbench.config import Config, validate
from lprbench.errors import InputError, choices_hint, require_extra
from lprbench.models.architecture import Architecture
from lprbench.models.contract import Contract
from lprbench.models.detectors import DETECTORS
from lprbench.models.readers import READERS

if TYPE_CHECKING:
    from torch import nn

ARCHITECTURES: dict[str, Architecture] = {**READERS, **DETECTORS}


def catalogue_names() -> list[str]:
    return [name for name, architecture in ARCHITECTURES.items() if architecture.listed]


def find_architecture(name: str) -> Architecture:
    if name not in ARCHITECTURES:
        raise InputError(f"Unknown model '{name}'. {choices_hint(name, catalogue_names())}")
    return ARCHITECTURES[name]


def resolve_options(name: str, options: Mapping[str, Any] | None = None) -> Config:
    """The architecture's default options with `options` laid over them, checked."""
    defaults = find_architecture(name).options
    given = {**defaults.model_dump(), **(options or {})}
    return validate(given, type(defaults), f"The options of {name}")


def build_network(
    name: str, contract: Contract | None = None, options: Mapping[str, Any] | None = None
) -> "nn.Module":
    """A network ready to train, initialised from PyTorch's global random state."""
    architecture = find_architecture(name)
    if architecture.extra:
        require_extra(*architecture.extra, purpose=name)
    builder = pkgutil.resolve_name(architecture.builder)
    return builder(contract or architecture.contract, resolve_options(name, options))

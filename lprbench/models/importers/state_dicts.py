"""Tensors saved by other PyTorch projects, under those projects' names."""

import pickle
import warnings
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from lprbench.errors import InputError
from lprbench.models.checkpoint import load_state


class StateDict(dict[str, Tensor]):
    def __init__(self, path: Path) -> None:
        content = _load_tensors_only(path)
        if not isinstance(content, dict) or not all(map(torch.is_tensor, content.values())):
            raise InputError(
                f"{path} holds more than named tensors. "
                "Save the weights alone, with torch.save(model.state_dict(), PATH)."
            )
        super().__init__({str(name).removeprefix("module."): t for name, t in content.items()})
        self.path = path

    def shape(self, name: str, dimensions: int) -> tuple[int, ...]:
        """The shape of a tensor that the architecture's sizes are inferred from."""
        if name not in self or self[name].ndim != dimensions:
            raise InputError(
                f"{self.path} does not fit the network: the tensor '{name}' is missing or does "
                f"not have {dimensions} dimensions. Only the original layers can be imported."
            )
        return tuple(self[name].shape)

    def has_part(self, prefix: str) -> bool:
        return any(name.startswith(prefix) for name in self)

    def load_into(self, network: nn.Module, original_name: Callable[[str], str]) -> None:
        load_state(_Renamed(network, original_name), self, self.path)


def _load_tensors_only(path: Path) -> object:
    try:
        if path.suffix.lower() == ".safetensors":
            return load_file(path)
        with warnings.catch_warnings(action="ignore"):  # of pickle protocols, before it refuses
            return torch.load(path, map_location="cpu", weights_only=True)
    except pickle.UnpicklingError:
        raise InputError(
            f"{path} is not a plain file of tensors, and loading anything else could run its "
            "code. Save the weights alone, with torch.save(model.state_dict(), PATH)."
        ) from None
    except Exception:  # a cut or garbled file fails in whichever way its next byte leads to
        raise InputError(f"{path} is damaged or not a checkpoint. Copy it again.") from None


class _Renamed(nn.Module):
    """Shows a network under the file's tensor names, so that errors use the names users know."""

    def __init__(self, network: nn.Module, original_name: Callable[[str], str]) -> None:
        super().__init__()
        self.network = network
        self.own_names = {original_name(name): name for name in network.state_dict()}

    def state_dict(self, *args: Any, **kwargs: Any) -> Any:
        tensors = self.network.state_dict()
        return {original: tensors[own] for original, own in self.own_names.items()}

    def load_state_dict(self, state_dict: Mapping[str, Any], *args: Any, **kwargs: Any) -> Any:
        renamed = {self.own_names[name]: tensor for name, tensor in state_dict.items()}
        return self.network.load_state_dict(renamed)

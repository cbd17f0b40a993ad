"""A run's state, and the one safetensors file that lets it go on after a kill."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import torch
from pydantic import BaseModel, ValidationError
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import nn

from lprbench.errors import InputError
from lprbench.files import atomic_path
from lprbench.training.history import History

Tensors = dict[str, torch.Tensor]

_HEADER_KEY = "lprbench_training_state"


class _Header(BaseModel):
    format_version: Literal[1] = 1
    identity: dict[str, Any]
    history: History
    scaler: dict[str, int | float]


@dataclass
class State:
    identity: dict[str, Any]
    """All that decides the weights. A saved state is taken up only by a run with the same."""
    network: nn.Module
    optimiser: torch.optim.Optimizer
    scaler: torch.amp.GradScaler
    history: History = field(default_factory=History)
    best: Tensors = field(default_factory=dict)

    def keep_as_best(self) -> None:
        self.best = _copies(self.network.state_dict())

    def save(self, path: Path) -> None:
        tensors = _prefixed("network/", _copies(self.network.state_dict()))
        tensors |= _prefixed("best/", self.best)
        for number, moments in self.optimiser.state_dict()["state"].items():
            tensors |= _prefixed(f"optimiser/{number}/", _copies(moments))
        scaler = self.scaler.state_dict()
        header = _Header(identity=self.identity, history=self.history, scaler=scaler)
        with atomic_path(path) as scratch:
            save_file(tensors, scratch, {_HEADER_KEY: header.model_dump_json()})

    def restore(self, path: Path) -> None:
        header = read_header(path, self.identity)
        tensors = load_file(path)
        self.history, self.best = header.history, _below("best/", tensors)
        self.network.load_state_dict(_below("network/", tensors))
        optimiser = self.optimiser.state_dict()
        parameters = [each for group in self.optimiser.param_groups for each in group["params"]]
        for number, parameter in enumerate(parameters):
            for name, saved in _below(f"optimiser/{number}/", tensors).items():
                # Fused optimisers take for granted that moments are laid out like their parameter.
                moment = torch.empty_like(parameter).copy_(saved) if name != "step" else saved
                optimiser["state"].setdefault(number, {})[name] = moment
        self.optimiser.load_state_dict(optimiser)
        if header.scaler:
            self.scaler.load_state_dict(header.scaler)


def differences(saved: dict[str, Any], wanted: dict[str, Any]) -> list[str]:
    return [key for key in saved | wanted if saved.get(key) != wanted.get(key)]


def read_header(path: Path, identity: dict[str, Any]) -> _Header:
    """A damaged state, or that of another run, is an error."""
    try:
        with safe_open(path, "pt") as file:
            header = _Header.model_validate_json((file.metadata() or {})[_HEADER_KEY])
    except (SafetensorError, KeyError, ValidationError):
        raise InputError(
            f"{path} is damaged, or from a newer lprbench. Add --force to start again."
        ) from None
    if changed := differences(header.identity, identity):
        raise InputError(
            f"{path} is an unfinished run that differs in: {', '.join(changed)}. "
            "Repeat its command to resume it, choose another --out, or add --force."
        )
    return header


def _copies(tensors: Tensors) -> Tensors:
    layout = torch.contiguous_format
    return {name: each.detach().cpu().clone(memory_format=layout) for name, each in tensors.items()}


def _prefixed(prefix: str, tensors: Tensors) -> Tensors:
    return {prefix + name: tensor for name, tensor in tensors.items()}


def _below(prefix: str, tensors: Tensors) -> Tensors:
    return {name[len(prefix) :]: each for name, each in tensors.items() if name.startswith(prefix)}

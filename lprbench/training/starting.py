"""The network that a run starts from: fresh, with an ImageNet backbone, or already trained."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch
from torch import nn

from lprbench.config import validate
from lprbench.device.pipeline.text import normalise
from lprbench.errors import InputError
from lprbench.models.architectures import build_network, find_architecture, resolve_options
from lprbench.models.catalogue import REFERENCE_FOLDER, resolve_model
from lprbench.models.checkpoint import read_card
from lprbench.models.contract import Contract, InputSpec
from lprbench.models.detectors import UltralyticsOptions
from lprbench.models.model import Model
from lprbench.training.backbones import load_backbone
from lprbench.training.inherit import inherited_tensors
from lprbench.training.recipe import Recipe

_DEFAULT_PRESETS = {"ocr": "default", "detection": "detector"}


@dataclass(frozen=True)
class Start:
    architecture: str
    options: dict[str, Any]
    contract: Contract
    parent: Model | None
    """The trained model that lends every tensor whose name and shape fit."""
    backbone: str | None
    training_input: InputSpec

    def with_alphabet(self, fixed: str | None, characters: set[str]) -> "Start":
        """A parent keeps its classes, in their order, and gains the characters that it lacks."""
        if self.contract.task == "detection":
            return self
        inherited = self.parent.contract.decoder.alphabet if self.parent else ()
        # Labels are in capitals, so an imported reader's "a" is their "A".
        known = [each for each in map(normalise, inherited) if len(each) == 1]
        given = normalise(fixed) if fixed else [*known, *sorted(characters)]
        return self._reading(tuple(dict.fromkeys(given)))

    def _reading(self, alphabet: tuple[str, ...]) -> "Start":
        decoder = self.contract.decoder.model_copy(update={"alphabet": alphabet})
        return replace(self, contract=self.contract.model_copy(update={"decoder": decoder}))

    def build(self, seed: int) -> nn.Module:
        torch.manual_seed(seed)
        return build_network(self.architecture, self.contract, self.options)

    def load_pretrained(self, network: nn.Module, note: Callable[[str], None]) -> None:
        if self.backbone:
            load_backbone(network, self.backbone, self.contract.input)
        if self.parent is None or self.parent.build is None:
            return
        trained, own = self.parent.build().state_dict(), network.state_dict()
        before, alphabet = self.parent.contract.decoder.alphabet, self.contract.decoder.alphabet
        wider = own if before == alphabet else self._reading((*alphabet, "")).build(0).state_dict()
        fitting = inherited_tensors(trained, before, own, alphabet, wider)
        if not any(tensor.ndim > 1 for tensor in fitting.values()):
            raise InputError(
                f"This {self.architecture} shares no layer with the {self.parent.name} of --init. "
                "Leave out one of the two."
            )
        network.load_state_dict(fitting, strict=False)
        if fresh := [name for name in own if name not in fitting]:
            note(
                f"{len(fresh)} of {len(own)} tensors have no match in the {self.parent.name} of "
                f"--init, and start afresh; the first is '{fresh[0]}'."
            )
        if self.parent.provenance and not self.parent.provenance.trained_on:
            note(
                "The weights of --init do not say what trained them, so results may call one of "
                "their training sets 'cross'. Import them with --trained-on."
            )


def find_start(recipe: Recipe) -> Start:
    parent, options = None if recipe.init is None else _trained_parent(recipe), recipe.options
    if parent is not None and recipe.model in (None, parent.name):
        shipped = REFERENCE_FOLDER / f"{parent.name}.safetensors"
        card = read_card(shipped if parent.reference == parent.name else Path(parent.reference))
        name, contract, options = card.architecture, card.contract, card.options | options
    elif recipe.model is not None:
        name, contract = recipe.model, _default_contract(recipe.model)
    else:
        raise InputError("No model to train. Give --model NAME or --init CHECKPOINT.")
    spec = validate(contract.input.model_dump() | recipe.input, InputSpec, "The recipe's input")
    if (spec.layout, spec.dtype) != ("nchw", "float32"):
        raise InputError("The recipe's input: networks take nchw and float32. Remove those keys.")
    options = resolve_options(name, options).model_dump(mode="json")
    decoder = contract.decoder.model_copy(update=dict[str, float](recipe.thresholds.items()))
    contract = Contract(input=spec, decoder=decoder)
    training_input = _training_input(recipe, name, spec)
    return Start(name, options, contract, parent, recipe.backbone, training_input)


def _training_input(recipe: Recipe, name: str, spec: InputSpec) -> InputSpec:
    if recipe.training_size is None:
        return spec
    if not isinstance(find_architecture(name).options, UltralyticsOptions):
        raise InputError(
            f"{name} is built for one input size. In the recipe, give 'input', not 'training_size'."
        )
    height, width = recipe.training_size
    return spec.model_copy(update={"height": height, "width": width})


def _trained_parent(recipe: Recipe) -> Model:
    parent = resolve_model(str(recipe.init))
    if parent.build is None or not parent.trained:
        raise InputError(
            f"{recipe.init} has no trained PyTorch weights. Give --init a .safetensors checkpoint."
        )
    if recipe.backbone:
        raise InputError("--init would replace the backbone's weights. Give only one of the two.")
    return parent


def default_preset(model: str | None, init: str | None) -> str:
    if model is None and init is not None:
        return _DEFAULT_PRESETS[resolve_model(init).contract.task]
    return _DEFAULT_PRESETS[_default_contract(model).task if model else "ocr"]


def _default_contract(model: str) -> Contract:
    if Path(model).suffix == ".safetensors":
        raise InputError(f"{model} is a checkpoint, not a model's name. Fine-tune it with --init.")
    return find_architecture(model).contract

"""From a name or a path to a `Model`. Nothing here imports PyTorch until a network is built."""

import hashlib
import json
import re
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from lprbench.errors import InputError, choices_hint
from lprbench.files import file_sha256
from lprbench.models.architectures import ARCHITECTURES, build_network, catalogue_names
from lprbench.models.checkpoint import load_checkpoint, read_card
from lprbench.models.contract import Contract
from lprbench.models.model import Model

if TYPE_CHECKING:
    from torch import nn

__all__ = ["REFERENCE_FOLDER", "catalogue_names", "resolve_model"]

REFERENCE_FOLDER = Path(__file__).parent / "reference"
UNTRAINED_SEED = 0
_WITH_A_SIZE = re.compile(r"(.+):(\d{1,5})(?:[xX](\d{1,5}))?")
# The coarsest grid of every detector.
_STRIDE = 32
_MAX_SIDE = 4096


def resolve_model(name_or_path: str) -> Model:
    """A catalogue name, a checkpoint of ours (.safetensors) or a model's description (.yaml).

    A detector may have `:HEIGHTxWIDTH` or `:SIDE` added, to run at that input size.
    """
    if sized := _WITH_A_SIZE.fullmatch(name_or_path):
        return _resized(resolve_model(sized[1]), int(sized[2]), int(sized[3] or sized[2]))
    if name_or_path in catalogue_names():
        shipped = REFERENCE_FOLDER / f"{name_or_path}.safetensors"
        return _trained(shipped, name_or_path) if shipped.is_file() else _untrained(name_or_path)

    path = Path(name_or_path)
    suffix = path.suffix.lower()
    if suffix == ".safetensors":
        return _trained(path, str(path.resolve()))
    if suffix in (".yaml", ".yml"):
        from lprbench.models.description import load_description

        return load_description(path)
    if suffix in (".onnx", ".tflite"):
        raise InputError(
            f"{path} does not say how to feed it or read its output. "
            "Describe it in a YAML file and give that path (docs/own-models.md)."
        )
    if suffix in (".pt", ".pth", ".weights", ".cfg"):
        raise InputError(f"{path} is another tool's model. Convert it with 'lprbench import'.")
    raise InputError(
        f"Unknown model '{name_or_path}'. {choices_hint(name_or_path, catalogue_names())} "
        "The path of a .safetensors checkpoint or a .yaml description works too."
    )


def _resized(model: Model, height: int, width: int) -> Model:
    suffix, spec = f":{height}x{width}", model.contract.input
    if model.contract.task != "detection" or model.build is None or model.size_suffix:
        raise InputError(
            f"{model.name} takes only its own input size: a size suits only a detector of the "
            f"catalogue or a detector's checkpoint. Leave out '{suffix}'."
        )
    if any(side % _STRIDE or not 0 < side <= _MAX_SIDE for side in (height, width)):
        raise InputError(
            f"{model.name} cannot take {height}x{width} inputs. "
            f"Make both sides multiples of {_STRIDE}, up to {_MAX_SIDE}."
        )
    if (height, width) == (spec.height, spec.width):
        return model
    spec = spec.model_copy(update={"height": height, "width": width})
    contract = model.contract.model_copy(update={"input": spec})
    return replace(
        model,
        reference=model.reference + suffix,
        contract=contract,
        sha256=hashlib.sha256(f"{model.sha256}{suffix}".encode()).hexdigest(),
        build=partial(model.build, contract=contract),  # type: ignore[call-arg]
        size_suffix=suffix,
    )


def _trained(path: Path, reference: str) -> Model:
    card = read_card(path)
    build = partial(load_checkpoint, path.resolve())
    return Model(
        card.architecture, reference, card.contract, file_sha256(path), card.provenance, build
    )


def _untrained(name: str) -> Model:
    architecture = ARCHITECTURES[name]
    identity = [
        name,
        architecture.options.model_dump(mode="json"),
        architecture.contract.model_dump(mode="json"),
        UNTRAINED_SEED,
    ]
    sha256 = hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()
    return Model(name, name, architecture.contract, sha256, None, partial(_seeded_network, name))


def _seeded_network(name: str, contract: Contract | None = None) -> "nn.Module":
    import torch

    from lprbench.models.seeded_boxes import settle_candidates
    from lprbench.models.seeding import seed_weights

    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(UNTRAINED_SEED)
        network = build_network(name, contract)
    contract = contract or ARCHITECTURES[name].contract
    seed_weights(network, contract.input, UNTRAINED_SEED)
    if contract.decoder.kind.endswith("-boxes"):
        settle_candidates(network, contract)
    return network

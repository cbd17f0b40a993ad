"""Our checkpoints: a safetensors file whose metadata holds a card. Reading one runs no code."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel
from safetensors import SafetensorError, safe_open

from lprbench.config import validate
from lprbench.errors import InputError
from lprbench.files import write_atomically
from lprbench.models.architectures import ARCHITECTURES, build_network, resolve_options
from lprbench.models.contract import Contract
from lprbench.models.model import Provenance

if TYPE_CHECKING:
    from torch import Tensor, nn

FORMAT_VERSION = 1
_CARD_KEY = "lprbench"


class Card(BaseModel, frozen=True):
    """All that it takes to build the network again and to say where its weights came from."""

    format_version: int = FORMAT_VERSION
    architecture: str
    options: dict[str, Any] = {}
    contract: Contract
    provenance: Provenance
    notes: dict[str, Any] = {}
    """Free-form facts about the training run or the import."""


def save_checkpoint(path: Path, network: "nn.Module", card: Card, half: bool = False) -> None:
    """Write atomically, replacing `path`. `half` stores the kernels and matrices as FP16."""
    from safetensors.torch import save

    tensors = {
        # Vectors stay FP32: they are small, and a batch norm's variance can leave FP16's range.
        name: (tensor.half() if half and tensor.ndim > 1 and tensor.is_floating_point() else tensor)
        .cpu()
        .contiguous()
        .clone()
        for name, tensor in network.state_dict().items()
    }
    # Every option is written out, so that the file does not depend on the catalogue's defaults.
    options = resolve_options(card.architecture, card.options).model_dump(mode="json")
    stored = card.model_copy(update={"options": options}).model_dump_json()
    write_atomically(path, save(tensors, {_CARD_KEY: stored}))


def read_card(path: Path) -> Card:
    if not path.is_file():
        raise InputError(f"{path} is not a file. Check the path.")
    try:
        with safe_open(path, framework="numpy") as file:
            metadata = file.metadata() or {}
        content = json.loads(metadata.get(_CARD_KEY, "null"))
    except (SafetensorError, json.JSONDecodeError) as error:
        raise InputError(
            f"{path} is damaged or not a checkpoint ({error}). Copy it again."
        ) from None
    if not isinstance(content, dict):
        raise InputError(f"{path} has no lprbench card. Convert it with 'lprbench import'.")
    if content.get("format_version") != FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {content.get('format_version')}, and this lprbench reads "
            f"version {FORMAT_VERSION}. Upgrade lprbench."
        )
    card = validate(content, Card, str(path))
    if card.architecture not in ARCHITECTURES:
        raise InputError(
            f"{path} holds a '{card.architecture}', which this lprbench lacks. Upgrade lprbench."
        )
    try:
        resolve_options(card.architecture, card.options)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return card


def load_checkpoint(path: Path, contract: Contract | None = None) -> "nn.Module":
    """The checkpoint's network, in eval mode and FP32."""
    from safetensors.torch import load_file

    card = read_card(path)
    network = build_network(card.architecture, contract or card.contract, card.options)
    load_state(network, load_file(path), str(path))
    return network.eval()


def load_state(network: "nn.Module", tensors: Mapping[str, "Tensor"], source: str | Path) -> None:
    """Copy `tensors` into `network`, or name the first one that does not fit."""
    own = network.state_dict()
    # Only training reads this counter, and other frameworks do not store it.
    counters = {name: own[name] for name in own if name.endswith("num_batches_tracked")}
    given = {**counters, **tensors}
    misfit = f"{source} does not fit the network"
    fix = "Check the architecture, its options, the input size and the alphabet."
    for name, needed in own.items():
        if name not in given:
            raise InputError(f"{misfit}: the tensor '{name}' is missing. {fix}")
        if given[name].shape != needed.shape:
            raise InputError(
                f"{misfit}: the tensor '{name}' has shape {list(given[name].shape)}, "
                f"not {list(needed.shape)}. {fix}"
            )
        if not given[name].isfinite().all():
            raise InputError(
                f"{source}: the tensor '{name}' holds NaN or infinity, as after a training run "
                "that diverged. Use another checkpoint."
            )
    for name in given:
        if name not in own:
            raise InputError(f"{misfit}: the tensor '{name}' is left over. {fix}")
    network.load_state_dict(given)

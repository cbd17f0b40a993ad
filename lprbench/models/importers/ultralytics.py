"""Detection checkpoints of Ultralytics' YOLOv5u, YOLOv8, YOLO11 and YOLO12."""

from pathlib import Path
from typing import Any, get_args
from unittest import mock

import torch
from torch import Tensor, nn

from lprbench.errors import InputError
from lprbench.models.architectures import ARCHITECTURES, build_network
from lprbench.models.checkpoint import load_state
from lprbench.models.contract import Contract
from lprbench.models.detectors import Family
from lprbench.models.importers.request import Imported, Request
from lprbench.models.networks.yolov12 import import_ultralytics, layer_table

_OTHER_WAY = "Export it to ONNX with Ultralytics and describe that file."


def import_ultralytics_checkpoint(request: Request) -> Imported:
    original, training = _load(request.path)
    options = _identify(original.yaml, request.path)
    size = training.get("imgsz", 640)
    height, width = (size, size) if isinstance(size, int) else (size[0], size[-1])
    channels = next(original.parameters()).shape[1]
    spec = request.input_spec(
        height=height, width=width, color="gray" if channels == 1 else "rgb", resize="letterbox"
    )
    names = original.names.values() if isinstance(original.names, dict) else original.names
    plate_decoder = ARCHITECTURES["ultralytics"].contract.decoder
    decoder = request.box_decoder(original.model[-1].nc, plate_decoder, tuple(map(str, names)))
    contract = Contract(input=spec, decoder=decoder)

    name = f"yolov12-{options['scale']}"
    if options["family"] != "yolo12" or name not in ARCHITECTURES:
        name = "ultralytics"
    network = build_network(name, contract, options).eval()
    tensors = _fold_position_biases(original.state_dict())
    load_state(network.get_submodule("detector"), tensors, request.path)
    _check_same_output(original, network, contract, request.path)
    return Imported(name, options, contract, network)


def _load(path: Path) -> tuple[Any, dict[str, Any]]:
    tasks = import_ultralytics().nn.tasks
    try:
        # Its search for a file drops apostrophes from the path, and then looks on GitHub.
        with mock.patch("ultralytics.utils.downloads.attempt_download_asset", str):
            # PyTorch's restricted loader, with the layer classes on Ultralytics' own allow-list.
            checkpoint, _ = tasks.torch_safe_load(path.absolute(), safe_only=True)
    except Exception:  # Ultralytics raises several kinds, with advice for its own command line
        raise InputError(
            f"{path} is damaged, or holds objects that could run code when loaded. {_OTHER_WAY}"
        ) from None
    model = checkpoint.get("ema") or checkpoint.get("model")
    if type(model) is not tasks.DetectionModel:
        raise InputError(f"{path} holds no Ultralytics detection model. {_OTHER_WAY}")
    return model.float().eval(), checkpoint.get("train_args") or {}


def _identify(table: dict[str, Any], path: Path) -> dict[str, Any]:
    # Early checkpoints record two multiples where later ones name a scale.
    multiples = [table.get("depth_multiple"), table.get("width_multiple")]
    for family in get_args(Family):
        known = layer_table(family)
        if _layer_kinds(known) == _layer_kinds(table):
            by_multiples = (name for name, row in known["scales"].items() if row[:2] == multiples)
            return {"family": family, "scale": table.get("scale") or next(by_multiples, "n")}
    raise InputError(f"{path} is not a standard YOLOv5u, YOLOv8, YOLO11 or YOLO12. {_OTHER_WAY}")


def _layer_kinds(table: dict[str, Any]) -> list[str]:
    return [kind for _, _, kind, _ in table["backbone"] + table["head"]]


def _fold_position_biases(tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    """Some YOLO12 files have a bias before this batch norm, whose mean can stand in for it."""
    for name in [name for name in tensors if name.endswith(".attn.pe.conv.bias")]:
        mean = name.replace("conv.bias", "bn.running_mean")
        if mean in tensors:
            tensors[mean] = tensors[mean] - tensors.pop(name)
    return tensors


@torch.no_grad()
def _check_same_output(
    original: nn.Module, ours: nn.Module, contract: Contract, path: Path
) -> None:
    """Tensors can fit a network that still differs, say in its activation."""
    shape = (1, contract.input.channels, 64, 64)
    picture = torch.rand(shape, generator=torch.Generator().manual_seed(0))
    expected, found = original(picture)[0], ours(picture)
    if expected.shape != found.shape or not torch.allclose(found, expected, atol=1e-2, rtol=1e-3):
        raise InputError(f"{path} computes something else than the standard network. {_OTHER_WAY}")

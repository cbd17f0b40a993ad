"""A Darknet cfg file and its weights."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from lprbench.config import validate
from lprbench.errors import InputError
from lprbench.models.checkpoint import load_state
from lprbench.models.contract import Contract, DecoderSpec
from lprbench.models.darknet.cfg import read_cfg
from lprbench.models.darknet.layers import Convolution, LayerTable
from lprbench.models.darknet.network import Darknet
from lprbench.models.importers.request import Imported, Request

_WITH_NORM = {
    "1.bias": "biases",
    "1.weight": "scales",
    "1.running_mean": "rolling_mean",
    "1.running_var": "rolling_variance",
    "0.weight": "weights",
}
_WITHOUT_NORM = {"0.bias": "biases", "0.weight": "weights"}


def import_darknet(request: Request) -> Imported:
    cfg_path = request.cfg or request.path.with_suffix(".cfg")
    cfg = read_cfg(cfg_path)
    spec = request.input_spec(
        height=cfg.height,
        width=cfg.width,
        color="gray" if cfg.channels == 1 else "rgb",
        resize="letterbox" if cfg.letterbox else "stretch",
        pad_value=127.5,
    )
    decoder = request.box_decoder(cfg.classes, DecoderSpec(kind="plate-boxes"))
    contract = Contract(input=spec, decoder=decoder)
    try:
        # Shapes first, without memory: a slip in the cfg can ask for terabytes.
        with torch.device("meta"):
            outline = Darknet(contract, cfg.layers)
    except InputError as error:
        raise InputError(f"{cfg_path}: {error}") from None
    tensors = dict(_read_weights(request.path, outline))
    network = Darknet(contract, cfg.layers)
    load_state(network, tensors, request.path)
    options = validate({"layers": cfg.layers}, LayerTable, str(cfg_path))
    return Imported("darknet", options.model_dump(mode="json"), contract, network)


def _read_weights(path: Path, outline: Darknet) -> Iterator[tuple[str, Tensor]]:
    """The file stores no names or shapes: only the cfg's order says which number is which."""
    fix = "Give the cfg that it was trained with, or copy the weights again."
    shapes = {name: tensor.shape for name, tensor in outline.state_dict().items()}
    with path.open("rb") as file:
        major, minor = (int.from_bytes(file.read(4), "little") for _ in range(2))
        file.seek(20 if major * 10 + minor >= 2 else 16)  # the count of images seen grew to 64 bits
        for index, layer in enumerate(outline.table):
            if not isinstance(layer, Convolution):
                continue
            for own, original in (_WITH_NORM if layer.batch_normalize else _WITHOUT_NORM).items():
                name = f"blocks.{index}.{own}"
                if file.tell() + 4 * shapes[name].numel() > path.stat().st_size:
                    raise InputError(
                        f"{path} does not fit the cfg: it ends within the tensor '{original}' of "
                        f"layer {index}, of shape {list(shapes[name])}. {fix}"
                    )
                numbers = np.fromfile(file, "<f4", shapes[name].numel())
                yield name, torch.from_numpy(numbers).reshape(shapes[name])
        if left_over := path.stat().st_size - file.tell():
            raise InputError(
                f"{path} does not fit the cfg: {left_over} bytes follow the last tensor. {fix}"
            )

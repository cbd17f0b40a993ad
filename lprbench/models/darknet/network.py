"""Builds a PyTorch network from Darknet layers."""

import itertools
import math
from collections.abc import Callable, Sequence
from functools import partial

import torch
from torch import Tensor, nn

from lprbench.config import Config
from lprbench.errors import InputError
from lprbench.models.box_classes import box_classes
from lprbench.models.contract import Contract
from lprbench.models.darknet import tables
from lprbench.models.darknet.head import AnchorHead
from lprbench.models.darknet.layers import (
    Convolution,
    Head,
    Layer,
    LayerTable,
    MaxPool,
    Route,
    Shortcut,
    Upsample,
)
from lprbench.models.detectors import DarknetOptions

Shape = tuple[int, int, int]

_ACTIVATIONS: dict[str, Callable[[], nn.Module]] = {
    "leaky": partial(nn.LeakyReLU, 0.1),
    "mish": nn.Mish,
    "swish": nn.SiLU,
    "relu": nn.ReLU,
    "logistic": nn.Sigmoid,
    "linear": nn.Identity,
}
# Below any activation, and finite in FP16.
_POOL_PADDING = -6e4


class Darknet(nn.Module):
    def __init__(self, contract: Contract, layers: Sequence[Layer]) -> None:
        super().__init__()
        self.table = tuple(layers)
        self.blocks = nn.ModuleList()
        self._contract = contract
        self._reused = {source for layer in layers for source in _sources(layer)}
        shape = (contract.input.channels, contract.input.height, contract.input.width)
        shapes: list[Shape] = []
        for index, layer in enumerate(layers):
            try:
                block, shape = self._build(layer, shape, shapes)
            except ValueError as error:
                raise InputError(
                    f"Layer {index} ({layer.kind}) cannot be built: {error}. "
                    "Check the classes and the input size; multiples of 32 suit most networks."
                ) from None
            self.blocks.append(block)
            shapes.append(shape)
        # Few candidates hold an object; starting there spares training its first steps.
        for bias in self.head_biases():
            bias[:, 4] = -4.5

    @property
    def heads(self) -> list[AnchorHead]:
        return [block for block in self.blocks if isinstance(block, AnchorHead)]

    def logits(self, images: Tensor) -> list[Tensor]:
        """The raw output of each of `heads`."""
        features, outputs = images, []
        earlier: dict[int, Tensor] = {}
        for index, (layer, block) in enumerate(zip(self.table, self.blocks, strict=True)):
            if isinstance(layer, Head):
                outputs.append(block(features))
            elif isinstance(layer, Route):
                features = _join([earlier[source] for source in layer.sources], layer)
            elif isinstance(layer, Shortcut):
                features = block(features + earlier[layer.source])
            else:
                features = block(features)
            if index in self._reused:
                earlier[index] = features
        return outputs

    def forward(self, images: Tensor) -> Tensor:
        pairs = list(zip(self.heads, self.logits(images), strict=True))
        boxes = torch.cat([head.boxes(raw) for head, raw in pairs], dim=2)
        scores = torch.cat([head.scores(raw) for head, raw in pairs], dim=2)
        return torch.cat([boxes, scores], dim=1)

    def head_biases(self) -> list[Tensor]:
        """For each head, a (anchors, 5 + classes) view of the last biases before it."""
        biases = []
        for before, block in itertools.pairwise(self.blocks):
            if isinstance(block, AnchorHead):
                bias = [p for name, p in before.named_parameters() if name.endswith("bias")][-1]
                biases.append(bias.data.view(block.anchor_count, -1))
        return biases

    def _build(self, layer: Layer, shape: Shape, earlier: list[Shape]) -> tuple[nn.Module, Shape]:
        channels, height, width = shape
        if any(source >= len(earlier) for source in _sources(layer)):
            raise ValueError("it refers to a later layer")
        match layer:
            case Convolution():
                return _convolution(layer, shape)
            case MaxPool():
                return _max_pool(layer, shape)
            case Upsample(stride=stride):
                return nn.Upsample(scale_factor=stride), (channels, height * stride, width * stride)
            case Route():
                parts = [earlier[source] for source in layer.sources]
                if len({part[1:] for part in parts}) > 1 or layer.group_id >= layer.groups:
                    raise ValueError(f"it cannot join outputs of shapes {parts}")
                joined = sum(part[0] // layer.groups for part in parts)
                return nn.Identity(), (joined, *parts[0][1:])
            case Shortcut():
                if earlier[layer.source] != shape:
                    raise ValueError(f"it adds shapes {earlier[layer.source]} and {shape}")
                return _ACTIVATIONS[layer.activation](), shape
            case Head():
                needed = len(layer.anchors) * (5 + box_classes(self._contract.decoder))
                before = self.table[len(earlier) - 1]
                if channels != needed or not isinstance(before, Convolution):
                    raise ValueError(f"it needs a convolution of {needed} filters before it")
                return AnchorHead(layer, height, width, self._contract.input), shape


def _sources(layer: Layer) -> tuple[int, ...]:
    if isinstance(layer, Shortcut):
        return (layer.source,)
    return layer.sources if isinstance(layer, Route) else ()


def _join(parts: list[Tensor], route: Route) -> Tensor:
    if route.groups > 1:
        sizes = [int(part.shape[1]) // route.groups for part in parts]
        parts = [p.narrow(1, route.group_id * n, n) for p, n in zip(parts, sizes, strict=True)]
    return torch.cat(parts, dim=1) if len(parts) > 1 else parts[0]


def _convolution(layer: Convolution, shape: Shape) -> tuple[nn.Module, Shape]:
    height, width = ((n + 2 * layer.padding - layer.size) // layer.stride + 1 for n in shape[1:])
    if min(height, width) < 1:
        raise ValueError("its input is smaller than its kernel")
    block = nn.Sequential(
        nn.Conv2d(
            shape[0],
            layer.filters,
            layer.size,
            layer.stride,
            layer.padding,
            groups=layer.groups,
            bias=not layer.batch_normalize,
        ),
        nn.BatchNorm2d(layer.filters) if layer.batch_normalize else nn.Identity(),
        _ACTIVATIONS[layer.activation](),
    )
    return block, (layer.filters, height, width)


def _max_pool(layer: MaxPool, shape: Shape) -> tuple[nn.Module, Shape]:
    """Darknet pads by size - 1 in all, with the odd cell at the right and the bottom."""
    height, width = (math.ceil(side / layer.stride) for side in shape[1:])
    before = (layer.size - 1) // 2
    pool: nn.Module = nn.MaxPool2d(layer.size, layer.stride, before)
    # An even window needs that odd cell only where its last step starts on the last pixel.
    if layer.size % 2 == 0 and any((side - 1) % layer.stride == 0 for side in shape[1:]):
        pool = nn.Sequential(nn.ConstantPad2d((0, 1, 0, 1), _POOL_PADDING), pool)
    return pool, (shape[0], height, width)


def cr_net(contract: Contract, options: DarknetOptions) -> Darknet:
    classes = box_classes(contract.decoder)
    return Darknet(contract, tables.cr_net_layers(contract.input, classes, options.width))


def fast_ocr(contract: Contract, options: DarknetOptions) -> Darknet:
    classes = box_classes(contract.decoder)
    return Darknet(contract, tables.fast_ocr_layers(contract.input, classes, options.width))


def yolov4(contract: Contract, options: Config) -> Darknet:
    return Darknet(contract, tables.yolov4_layers(box_classes(contract.decoder)))


def from_table(contract: Contract, options: LayerTable) -> Darknet:
    return Darknet(contract, options.layers)

"""The layers of a Darknet network, as records that a checkpoint's card can hold."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt, PositiveFloat

from lprbench.config import Config

Activation = Literal["leaky", "mish", "swish", "relu", "logistic", "linear"]
Count = Annotated[int, Field(ge=1, le=65536)]
Extent = Annotated[int, Field(ge=1, le=64)]


class Convolution(Config):
    kind: Literal["convolutional"] = "convolutional"
    filters: Count
    size: Extent
    stride: Extent = 1
    padding: Annotated[int, Field(ge=0, le=64)]
    groups: Count = 1
    batch_normalize: bool = True
    activation: Activation = "leaky"


class MaxPool(Config):
    kind: Literal["maxpool"] = "maxpool"
    size: Extent = 2
    stride: Extent = 2


class Upsample(Config):
    kind: Literal["upsample"] = "upsample"
    stride: Extent = 2


class Route(Config):
    """Joins the outputs of earlier layers, or one of `groups` equal parts of each."""

    kind: Literal["route"] = "route"
    sources: Annotated[tuple[NonNegativeInt, ...], Field(min_length=1)]
    groups: Count = 1
    group_id: NonNegativeInt = 0


class Shortcut(Config):
    """Adds the output of an earlier layer."""

    kind: Literal["shortcut"] = "shortcut"
    source: NonNegativeInt
    activation: Activation = "linear"


class Head(Config):
    """`region` has softmax classes and anchors in cells; `yolo` has sigmoids and pixels."""

    kind: Literal["region", "yolo"]
    anchors: Annotated[tuple[tuple[PositiveFloat, PositiveFloat], ...], Field(min_length=1)]
    scale_x_y: PositiveFloat = 1


Layer = Convolution | MaxPool | Upsample | Route | Shortcut | Head


class LayerTable(Config):
    layers: Annotated[
        tuple[Annotated[Layer, Field(discriminator="kind")], ...],
        Field(min_length=1, max_length=2000),
    ]

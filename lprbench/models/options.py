"""What can be set on each family of readers. The defaults are the papers' sizes."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from lprbench.config import Config

Width = Annotated[int, Field(ge=1, le=4096)]
Count = Annotated[int, Field(ge=1, le=64)]
FourWidths = tuple[Width, Width, Width, Width]


class FourStageOptions(Config):
    """Rectification, features, sequence modelling and prediction, as in Baek et al."""

    rectifier: Literal["none", "tps"] = "none"
    extractor: Literal["vgg", "rcnn", "resnet", "strided"] = "vgg"
    recurrent_layers: Annotated[int, Field(ge=0, le=8)] = 2
    """Bidirectional LSTM units; 0 leaves the stage out. The contract chooses CTC or attention."""
    widths: FourWidths = (64, 128, 256, 512)
    hidden: Width = 256
    max_length: Count = 25
    """Attention decodes this many steps and one more. CTC has a step for each column."""
    fiducials: Annotated[int, Field(ge=4, le=128, multiple_of=2)] = 20
    localiser_widths: FourWidths = (64, 128, 256, 512)
    quick_start: bool = False
    """For short training: batch norm after every convolution, and TPS starts as the identity."""
    residual_blocks: tuple[Count, Count, Count, Count] = (1, 2, 5, 3)
    iterations: Count = 5
    """Of each gated recurrent convolution."""


class MultiHeadOptions(Config):
    """Groups of convolutions that each end in a pool, then a branch for each position."""

    widths: Annotated[tuple[Width, ...], Field(min_length=1, max_length=8)]
    depths: tuple[Count, ...]
    """Convolutions in each group."""
    hidden: Width
    max_length: Count = 8
    dropout: Annotated[float, Field(ge=0, lt=1)] = 0
    quick_start: bool = False
    """For short training: batch norm in the branches too."""

    @model_validator(mode="after")
    def _a_depth_for_each_width(self) -> Self:
        if len(self.widths) != len(self.depths):
            raise ValueError("widths and depths each need one number for each group")
        return self


class _Attending(Config):
    width: Width
    layers: Count
    heads: Count
    max_length: Count

    @model_validator(mode="after")
    def _heads_share_the_width(self) -> Self:
        if self.width % self.heads:
            raise ValueError(f"heads ({self.heads}) must divide width ({self.width})")
        return self


class VitstrOptions(_Attending):
    layers: Count = 12
    max_length: Count = 25
    patch: Count = 16


class EncoderDecoderOptions(_Attending):
    """Paper K's readers. `layers` and `heads` are those of the decoder's attention."""

    backbone: Literal["resnet18", "mobilenetv3_large_100", "mobilenetv3_small_075"]
    resnet_widths: FourWidths = (64, 128, 256, 512)
    resnet_blocks: tuple[Count, Count, Count, Count] = (2, 2, 2, 2)
    column_stride: Literal[4, 8, 16, 32] = 32
    """Input pixels a feature column. Below 32, the backbone's last stages halve only the height."""
    max_length: Count = 16
    dropout: Annotated[float, Field(ge=0, lt=1)] = 0.1


class TransformerOptions(EncoderDecoderOptions):
    feed_forward: Annotated[int, Field(ge=1, le=16384)] = 2048

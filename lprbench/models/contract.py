"""What a network takes and gives. `model_dump(mode="json")` is the form the device reads."""

import unicodedata
from typing import Annotated, Literal, Self

from pydantic import Field, PositiveFloat, field_validator, model_validator

from lprbench.config import Config

Task = Literal["ocr", "detection"]
Side = Annotated[int, Field(ge=1, le=8192)]
Fraction = Annotated[float, Field(ge=0, le=1)]


class InputSpec(Config):
    height: Side
    width: Side
    color: Literal["gray", "rgb", "bgr"] = "rgb"
    resize: Literal["stretch", "pad", "letterbox"] = "stretch"
    """`pad` keeps the height and fills the right side; `letterbox` fills around the centre."""
    interpolation: Literal["linear", "cubic", "area", "nearest"] = "linear"
    pad_value: Annotated[float, Field(ge=0, le=255)] = 114
    mean: tuple[float, ...] = (0,)
    std: tuple[PositiveFloat, ...] = (255,)
    """The network sees (pixel - mean) / std, with pixels from 0 to 255."""
    standardise: bool = False
    """Use each resized image's own mean and deviation in place of `mean` and `std`."""
    layout: Literal["nchw", "nhwc"] = "nchw"
    dtype: Literal["float32", "uint8"] = "float32"
    """`uint8` inputs get the pixels as they are."""

    @property
    def channels(self) -> int:
        return 1 if self.color == "gray" else 3

    @property
    def shape(self) -> tuple[int, int, int, int]:
        if self.layout == "nhwc":
            return (1, self.height, self.width, self.channels)
        return (1, self.channels, self.height, self.width)

    @field_validator("mean", "std", mode="before")
    @classmethod
    def _one_number_serves_all_channels(cls, value: object) -> object:
        return (value,) if isinstance(value, int | float) else value

    @model_validator(mode="after")
    def _normalisation_fits(self) -> Self:
        if not {len(self.mean), len(self.std)} <= {1, self.channels}:
            raise ValueError("mean and std each need one number, or one for each channel")
        if self.standardise and self.dtype == "uint8":
            raise ValueError("a uint8 input cannot be standardised")
        return self


class DecoderSpec(Config):
    """How the network's first output becomes text or boxes.

    `ctc`, `positions` and `tokens` read (1, steps, classes). The two box kinds read
    (1, 4 + classes, candidates): centre x, centre y, width and height in input pixels, then scores.
    """

    kind: Literal["ctc", "positions", "tokens", "character-boxes", "plate-boxes"]
    alphabet: tuple[str, ...] = ()
    output: Literal["probabilities", "logits"] = "probabilities"
    blank: Literal["first", "last"] = "first"
    """Where `ctc` and `positions` keep the class that stands for no character."""
    special_tokens: Annotated[int, Field(ge=1, le=64)] = 2
    """For `tokens`: the number of classes before the first character."""
    end_token: Annotated[int, Field(ge=0)] = 1
    score_threshold: Fraction = 0.25
    iou_threshold: Fraction = 0.45
    box_scale: tuple[PositiveFloat, PositiveFloat] = (1, 1)
    """Multiplies a box's x and y: the input's width and height for a graph that gives fractions."""

    @field_validator("alphabet", mode="before")
    @classmethod
    def _split_into_characters(cls, value: object) -> object:
        if isinstance(value, int):
            raise ValueError("put the alphabet in quotes, or YAML reads it as a number")
        return tuple(unicodedata.normalize("NFC", value)) if isinstance(value, str) else value

    @model_validator(mode="after")
    def _readers_need_an_alphabet(self) -> Self:
        if self.kind != "plate-boxes" and not self.alphabet:
            raise ValueError(f"a '{self.kind}' decoder needs an alphabet")
        return self


class Contract(Config):
    input: InputSpec
    decoder: DecoderSpec

    @property
    def task(self) -> Task:
        return "detection" if self.decoder.kind == "plate-boxes" else "ocr"

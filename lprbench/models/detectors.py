"""The table of networks that find boxes: plate detectors, and readers that detect characters."""

from typing import Annotated, Literal

from pydantic import Field

from lprbench.config import Config
from lprbench.models.architecture import LATIN, Architecture
from lprbench.models.contract import Contract, DecoderSpec, InputSpec
from lprbench.models.darknet.layers import LayerTable

Family = Literal["yolo12", "yolo11", "yolov8", "yolov5"]


class DarknetOptions(Config):
    width: Annotated[int, Field(ge=1, le=256)] = 32
    """The filters of the first convolution; the others are multiples of it."""


class UltralyticsOptions(Config):
    """Names one of the layer tables inside Ultralytics, so a checkpoint cannot bring its own."""

    family: Family = "yolo12"
    scale: Literal["n", "s", "m", "l", "x"]


CHARACTER_BOXES = DecoderSpec(kind="character-boxes", alphabet=tuple(LATIN), score_threshold=0.4)
_DARKNET = "lprbench.models.darknet.network"
# No default can stand in for the layers, so this one fails the check.
_NO_LAYERS = LayerTable.model_construct(layers=())
_YOLOV4 = Contract(input=InputSpec(height=416, width=416), decoder=DecoderSpec(kind="plate-boxes"))
_YOLOV12 = Contract(
    input=InputSpec(height=640, width=640, resize="letterbox"),
    decoder=DecoderSpec(kind="plate-boxes", iou_threshold=0.7),
)


def _reader(builder: str, size: tuple[int, int], width: int) -> Architecture:
    contract = Contract(input=InputSpec(height=size[0], width=size[1]), decoder=CHARACTER_BOXES)
    return Architecture(contract, DarknetOptions(width=width), f"{_DARKNET}:{builder}")


def _ultralytics(scale: Literal["n", "s", "m"], listed: bool = True) -> Architecture:
    builder = "lprbench.models.networks.yolov12:UltralyticsDetector"
    options = UltralyticsOptions(scale=scale)
    return Architecture(_YOLOV12, options, builder, ("ultralytics", "yolo"), listed)


DETECTORS = {
    "cr-net": _reader("cr_net", (80, 240), width=32),
    "fast-ocr": _reader("fast_ocr", (128, 384), width=32),
    "cr-net-mini": _reader("cr_net", (48, 144), width=8),
    "fast-ocr-mini": _reader("fast_ocr", (48, 144), width=8),
    "yolov12-n": _ultralytics("n"),
    "yolov12-s": _ultralytics("s"),
    "yolov12-m": _ultralytics("m"),
    "yolov4": Architecture(_YOLOV4, Config(), f"{_DARKNET}:yolov4"),
    "darknet": Architecture(_YOLOV4, _NO_LAYERS, f"{_DARKNET}:from_table", listed=False),
    "ultralytics": _ultralytics("n", listed=False),
}

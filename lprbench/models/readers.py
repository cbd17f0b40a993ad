"""The table of readers that give text directly: those of both papers, and a mini of each."""

from typing import Any

from lprbench.models.architecture import LATIN, Architecture
from lprbench.models.contract import Contract, DecoderSpec, InputSpec
from lprbench.models.options import FourStageOptions, MultiHeadOptions

_NETWORKS = "lprbench.models.networks"

_GREY = InputSpec(
    height=32, width=96, color="gray", interpolation="cubic", mean=(127.5,), std=(127.5,)
)
_MINI = _GREY.model_copy(update={"interpolation": "area"})
_MULTI_HEAD = InputSpec(height=40, width=120)


def _contract(spec: InputSpec, kind: Any) -> Contract:
    return Contract(input=spec, decoder=DecoderSpec(kind=kind, alphabet=tuple(LATIN)))


def _four_stage(
    kind: str, spec: InputSpec = _GREY, listed: bool = True, **options: Any
) -> Architecture:
    builder = f"{_NETWORKS}.four_stage:FourStage"
    return Architecture(_contract(spec, kind), FourStageOptions(**options), builder, listed=listed)


def _four_stage_mini(kind: str, **options: Any) -> Architecture:
    narrow = {
        "widths": (16, 32, 48, 96),
        "localiser_widths": (8, 16, 32, 64),
        "hidden": 96,
        "recurrent_layers": 1,
        "residual_blocks": (1, 1, 1, 1),
        "iterations": 2,
        "max_length": 10,
        "quick_start": True,
    }
    return _four_stage(kind, _MINI, **narrow | options)


def _multi_head(spec: InputSpec, **options: Any) -> Architecture:
    builder = f"{_NETWORKS}.multi_head:MultiHead"
    return Architecture(_contract(spec, "positions"), MultiHeadOptions(**options), builder)


READERS = {
    "crnn": _four_stage("ctc"),
    "grcnn": _four_stage("ctc", extractor="rcnn"),
    "r2am": _four_stage("tokens", extractor="rcnn", recurrent_layers=0),
    "rare": _four_stage("tokens", rectifier="tps"),
    "rosetta": _four_stage("ctc", extractor="resnet", recurrent_layers=0),
    "star-net": _four_stage("ctc", rectifier="tps", extractor="resnet"),
    "trba": _four_stage("tokens", rectifier="tps", extractor="resnet"),
    "four-stage": _four_stage("ctc", listed=False),
    "holistic-cnn": _multi_head(_MULTI_HEAD, widths=(32, 64, 128), depths=(3, 3, 3), hidden=128),
    "multi-task-lr": _multi_head(
        _MULTI_HEAD, widths=(64, 64, 128, 128), depths=(1, 1, 1, 1), hidden=512, dropout=0.5
    ),
    "crnn-mini": _four_stage_mini("ctc"),
    "rare-mini": _four_stage_mini("tokens", rectifier="tps"),
    "holistic-cnn-mini": _multi_head(
        _MINI,
        widths=(16, 32, 48, 64),
        depths=(1, 2, 2, 2),
        hidden=64,
        max_length=10,
        quick_start=True,
    ),
}

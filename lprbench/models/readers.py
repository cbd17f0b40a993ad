"""The table of readers that give text directly: those of both papers, their minis, and ours."""

from dataclasses import replace
from typing import Any

from lprbench.models.architecture import KOREAN, LATIN, Architecture
from lprbench.models.contract import Contract, DecoderSpec, InputSpec
from lprbench.models.options import (
    EncoderDecoderOptions,
    FourStageOptions,
    MultiHeadOptions,
    TransformerOptions,
    VitstrOptions,
)

_NETWORKS = "lprbench.models.networks"

_GREY = InputSpec(
    height=32, width=96, color="gray", interpolation="cubic", mean=(127.5,), std=(127.5,)
)
_MINI = InputSpec(height=32, width=96, color="gray", interpolation="area", standardise=True)
_STRIDED = _MINI.model_copy(update={"height": 48, "width": 128})
_MULTI_HEAD = InputSpec(height=40, width=120)
# 192 patches: of the 3:1 sizes, the nearest to the original's 196.
_VITSTR = InputSpec(height=128, width=384, color="gray", interpolation="cubic")
_IMAGENET = InputSpec(
    height=96, width=320, mean=(123.675, 116.28, 103.53), std=(58.395, 57.12, 57.375)
)

_V7_DECODER = {"width": 28, "layers": 7, "heads": 7}
_MINI_RCNN: dict[str, Any] = {"extractor": "rcnn", "widths": (16, 32, 64, 192), "hidden": 128}
_MINI_RESNET: dict[str, Any] = {"extractor": "resnet", "widths": (16, 16, 32, 80), "hidden": 128}
_MINI_STRIDED: dict[str, Any] = {"extractor": "strided", "widths": (16, 48, 96, 128)}
_MINI_PAPER_K = {"width": 96, "heads": 4, "column_stride": 4, "max_length": 10, "dropout": 0}
_MINI_RESNET18 = {
    "backbone": "resnet18",
    "resnet_widths": (32, 48, 80, 128),
    "resnet_blocks": (1, 1, 1, 1),
}


def _contract(spec: InputSpec, kind: Any, alphabet: str = LATIN) -> Contract:
    return Contract(input=spec, decoder=DecoderSpec(kind=kind, alphabet=tuple(alphabet)))


def _four_stage(
    kind: str, spec: InputSpec = _GREY, listed: bool = True, **options: Any
) -> Architecture:
    builder = f"{_NETWORKS}.four_stage:FourStage"
    return Architecture(_contract(spec, kind), FourStageOptions(**options), builder, listed=listed)


def _four_stage_mini(kind: str, spec: InputSpec = _MINI, **options: Any) -> Architecture:
    narrow: dict[str, Any] = {
        "widths": (16, 32, 48, 96),
        "localiser_widths": (8, 16, 32, 64),
        "hidden": 96,
        "recurrent_layers": 1,
        "residual_blocks": (1, 1, 1, 1),
        "iterations": 2,
        "max_length": 10,
        "quick_start": True,
    }
    return _four_stage(kind, spec, **narrow | options)


def _multi_head(spec: InputSpec, **options: Any) -> Architecture:
    builder = f"{_NETWORKS}.multi_head:MultiHead"
    return Architecture(_contract(spec, "positions"), MultiHeadOptions(**options), builder)


def _vitstr(spec: InputSpec = _VITSTR, **options: Any) -> Architecture:
    builder = f"{_NETWORKS}.vitstr:Vitstr"
    return Architecture(_contract(spec, "tokens"), VitstrOptions(**options), builder)


def _attention_lstm(spec: InputSpec, **options: Any) -> Architecture:
    builder = f"{_NETWORKS}.encoder_decoder:BackboneAttentionLstm"
    return Architecture(_contract(spec, "tokens"), EncoderDecoderOptions(**options), builder)


def _transformer(spec: InputSpec, **options: Any) -> Architecture:
    builder = f"{_NETWORKS}.encoder_decoder:BackboneTransformer"
    return Architecture(_contract(spec, "tokens"), TransformerOptions(**options), builder)


READERS = {
    "crnn": _four_stage("ctc"),
    "grcnn": _four_stage("ctc", extractor="rcnn"),
    "r2am": _four_stage("tokens", extractor="rcnn", recurrent_layers=0),
    "rare": _four_stage("tokens", rectifier="tps"),
    "rosetta": _four_stage("ctc", extractor="resnet", recurrent_layers=0),
    "star-net": _four_stage("ctc", rectifier="tps", extractor="resnet"),
    "trba": _four_stage("tokens", rectifier="tps", extractor="resnet"),
    "four-stage": _four_stage("ctc", listed=False),
    "vitstr-tiny": _vitstr(width=192, heads=3),
    "vitstr-small": _vitstr(width=384, heads=6),
    "vitstr-base": _vitstr(width=768, heads=12),
    "holistic-cnn": _multi_head(_MULTI_HEAD, widths=(32, 64, 128), depths=(3, 3, 3), hidden=128),
    "multi-task-lr": _multi_head(
        _MULTI_HEAD, widths=(64, 64, 128, 128), depths=(1, 1, 1, 1), hidden=512, dropout=0.5
    ),
    "resnet-attn-lstm": _attention_lstm(
        _IMAGENET, backbone="resnet18", width=256, layers=1, heads=8
    ),
    "mobilenet-transformer": _transformer(
        _IMAGENET, backbone="mobilenetv3_large_100", **_V7_DECODER
    ),
    "resnet-transformer": _transformer(_IMAGENET, backbone="resnet18", **_V7_DECODER),
    "crnn-mini": _four_stage_mini("ctc"),
    "grcnn-mini": _four_stage_mini("ctc", **_MINI_RCNN),
    "r2am-mini": _four_stage_mini("tokens", recurrent_layers=0, **_MINI_RCNN),
    "rare-mini": _four_stage_mini("tokens", rectifier="tps"),
    "rosetta-mini": _four_stage_mini("ctc", recurrent_layers=0, **_MINI_RESNET),
    "star-net-mini": _four_stage_mini("ctc", rectifier="tps", **_MINI_RESNET),
    "trba-mini": _four_stage_mini("tokens", rectifier="tps", **_MINI_RESNET),
    "vitstr-mini": _vitstr(_MINI, width=96, layers=5, heads=4, patch=8, max_length=10),
    "holistic-cnn-mini": _multi_head(
        _MINI,
        widths=(16, 32, 48, 64),
        depths=(1, 2, 2, 2),
        hidden=64,
        max_length=10,
        quick_start=True,
    ),
    "multi-task-lr-mini": _multi_head(
        _MINI,
        widths=(24, 48, 64, 64),
        depths=(1, 1, 1, 1),
        hidden=96,
        max_length=10,
        quick_start=True,
    ),
    "resnet-attn-lstm-mini": _attention_lstm(_MINI, layers=1, **_MINI_RESNET18, **_MINI_PAPER_K),
    "mobilenet-transformer-mini": _transformer(
        _MINI, backbone="mobilenetv3_small_075", layers=2, feed_forward=192, **_MINI_PAPER_K
    ),
    "resnet-transformer-mini": _transformer(
        _MINI, layers=2, feed_forward=192, **_MINI_RESNET18, **_MINI_PAPER_K
    ),
    "strided-ctc": _four_stage_mini("ctc", _STRIDED, **_MINI_STRIDED),
    "strided-attn": _four_stage_mini("tokens", _STRIDED, **_MINI_STRIDED),
}
READERS |= {
    f"{name}-kr": replace(READERS[name], contract=_contract(_MINI, "tokens", KOREAN))
    for name in ("resnet-attn-lstm-mini", "mobilenet-transformer-mini")
}

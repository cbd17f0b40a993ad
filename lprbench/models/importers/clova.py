"""Checkpoints of clovaai/deep-text-recognition-benchmark: CRNN, TRBA and their relatives."""

from functools import partial
from typing import Any

from lprbench.errors import InputError
from lprbench.models.architectures import ARCHITECTURES, build_network, resolve_options
from lprbench.models.contract import Contract, DecoderSpec, InputSpec
from lprbench.models.importers.request import Imported, Request
from lprbench.models.importers.state_dicts import StateDict

_LOCALISER = "Transformation.LocalizationNetwork."
_GRID = "Transformation.GridGenerator."
_FEATURES = "FeatureExtraction.ConvNet."
_CELL = "Prediction.attention_cell."

# From our module names to the original's. The first prefix that matches is replaced.
_STAGES = {
    **{
        f"rectifier.localiser.{2 * block}.{part}.": f"{_LOCALISER}conv.{4 * block + part}."
        for block in range(4)
        for part in range(2)
    },
    "rectifier.hidden.": f"{_LOCALISER}localization_fc1.0.",
    "rectifier.points.": f"{_LOCALISER}localization_fc2.",
    "sequence.": "SequenceModeling.",
    "head.key.": f"{_CELL}i2h.",
    "head.query.": f"{_CELL}h2h.",
    "head.score.": f"{_CELL}score.",
    "head.cell.": f"{_CELL}rnn.",
    "head.classifier.": "Prediction.generator.",
    "head.": "Prediction.",
}
_GATED_CONVOLUTIONS = {
    "gate_input": "wgf_u",
    "gate_state": "wgr_x",
    "feed": "wf_u",
    "recur": "wr_x",
}
_GATED_NORMS = {
    "gate_input": "gfu",
    "gate_state": "grx",
    "feed": "fu",
    "recur": "rx",
    "gated": "Gx",
}
_GATED_PARTS = {
    **_GATED_CONVOLUTIONS,
    "first_norm": "BN_x_init",
    **{
        f"norms.{iteration}.{own}": f"GRCL.{iteration}.BN_{original}"
        for iteration in range(5)
        for own, original in _GATED_NORMS.items()
    },
}
_RESNET_CONVOLUTIONS = {0: "0_1", 1: "0_2", 4: "1", 7: "2", 10: "3", 12: "4_1", 13: "4_2"}
_EXTRACTORS = {
    "vgg": {
        f"{own}.{part}": str(original + part)
        for own, original in {0: 0, 2: 3, 4: 6, 5: 8, 7: 11, 8: 14, 10: 18}.items()
        for part in range(2)
    },
    "rcnn": {"0.0": "0", "8.0": "9", "8.1": "10"}
    | {
        f"{block}.{own}": f"{block + 1}.{original}"
        for block in (2, 4, 6)
        for own, original in _GATED_PARTS.items()
    },
    "resnet": {"3": "layer1", "6": "layer2", "9": "layer3", "11": "layer4"}
    | {
        f"{own}.{part}": f"{kind}{original}"
        for own, original in _RESNET_CONVOLUTIONS.items()
        for part, kind in enumerate(("conv", "bn"))
    },
}
_FIRST_AND_LAST = {"vgg": ("0", "18"), "rcnn": ("0", "9"), "resnet": ("conv0_1", "conv4_2")}


def import_clova(tensors: StateDict, request: Request) -> Imported:
    options, channels = _infer_options(tensors)
    options["max_length"] = request.max_length
    attends = tensors.has_part(_CELL)
    classes = tensors.shape(f"Prediction.{'generator.' if attends else ''}weight", 2)[0]
    alphabet = request.text_alphabet(classes - (2 if attends else 1))
    spec = request.input_spec(
        height=32,
        width=100,
        color="rgb" if channels == 3 else "gray",
        interpolation="area",  # the nearest that OpenCV has to Pillow's anti-aliased bicubic
        mean=127.5,
        std=127.5,
        pad_value=127.5,
    )
    _drop_grid(tensors, spec)
    decoder = DecoderSpec(kind="tokens" if attends else "ctc", alphabet=alphabet)
    contract = Contract(input=spec, decoder=decoder)
    name = _paper_name(options, decoder)
    network = build_network(name, contract, options)
    tensors.load_into(network, partial(_original_name, _prefixes(options["extractor"])))
    return Imported(name, options, contract, network)


def _infer_options(tensors: StateDict) -> tuple[dict[str, Any], int]:
    extractor = "vgg"
    if tensors.has_part(f"{_FEATURES}layer1."):
        extractor = "resnet"
    elif tensors.has_part(f"{_FEATURES}3.GRCL."):
        extractor = "rcnn"
    first, last = (tensors.shape(f"{_FEATURES}{n}.weight", 4) for n in _FIRST_AND_LAST[extractor])
    options: dict[str, Any] = {
        "extractor": extractor,
        "widths": [last[0] // share for share in (8, 4, 2, 1)],
        "rectifier": "none",
        "recurrent_layers": 0,
    }
    if tensors.has_part(_LOCALISER):
        fiducials = tensors.shape(f"{_LOCALISER}localization_fc2.weight", 2)[0] // 2
        options |= {"rectifier": "tps", "fiducials": fiducials}
    if tensors.has_part("SequenceModeling."):
        hidden = tensors.shape("SequenceModeling.0.linear.weight", 2)[0]
        options |= {"recurrent_layers": 2, "hidden": hidden}
    elif tensors.has_part(_CELL):
        options["hidden"] = tensors.shape(f"{_CELL}h2h.weight", 2)[0]
    return options, first[1]


def _drop_grid(tensors: StateDict, spec: InputSpec) -> None:
    """Our rectifier computes its own grid. The file's tells how many pixels the input had."""
    tensors.pop(f"{_GRID}inv_delta_C", None)
    grid = tensors.pop(f"{_GRID}P_hat", None)
    if grid is not None and len(grid) != spec.height * spec.width:
        raise InputError(
            f"{tensors.path}: the tensor '{_GRID}P_hat' is for inputs of {len(grid)} pixels, not "
            f"{spec.height}x{spec.width}. Give the training size with --size."
        )


def _paper_name(options: dict[str, Any], decoder: DecoderSpec) -> str:
    """The catalogue's name for these stages at these widths, or else the general form."""
    stages = resolve_options("four-stage", options).model_copy(update={"max_length": 25})
    matches = (
        name
        for name, known in ARCHITECTURES.items()
        if known.options == stages and known.contract.decoder.kind == decoder.kind
    )
    return next(matches, "four-stage")


def _prefixes(extractor: str) -> dict[str, str]:
    parts = _EXTRACTORS[extractor].items()
    return _STAGES | {f"extractor.{own}.": f"{_FEATURES}{original}." for own, original in parts}


def _original_name(prefixes: dict[str, str], name: str) -> str:
    own = next(prefix for prefix in prefixes if name.startswith(prefix))
    return prefixes[own] + name.removeprefix(own)

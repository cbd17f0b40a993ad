"""Checkpoints of ViTSTR, from roatienza/deep-text-recognition-benchmark."""

from lprbench.errors import InputError
from lprbench.models.architectures import build_network
from lprbench.models.contract import Contract, DecoderSpec
from lprbench.models.importers.request import Imported, Request
from lprbench.models.importers.state_dicts import StateDict

# No tensor shows the number of heads, so only the original's three widths can be trusted.
_NAMES_BY_WIDTH = {192: "vitstr-tiny", 384: "vitstr-small", 768: "vitstr-base"}


def import_vitstr(tensors: StateDict, request: Request) -> Imported:
    width, channels, patch, _ = tensors.shape("vitstr.patch_embed.proj.weight", 4)
    if width not in _NAMES_BY_WIDTH:
        raise InputError(
            f"{request.path}: the tensor 'vitstr.patch_embed.proj.weight' has width {width}, not "
            "that of ViTSTR tiny, small or base. Export the model to ONNX and describe it."
        )
    blocks = {name.split(".")[2] for name in tensors if name.startswith("vitstr.blocks.")}
    options = {"layers": len(blocks), "patch": patch, "max_length": request.max_length}
    alphabet = request.text_alphabet(tensors.shape("vitstr.head.weight", 2)[0] - 2)
    spec = request.input_spec(
        height=224, width=224, color="rgb" if channels == 3 else "gray", interpolation="cubic"
    )
    contract = Contract(input=spec, decoder=DecoderSpec(kind="tokens", alphabet=alphabet))
    network = build_network(_NAMES_BY_WIDTH[width], contract, options)
    tensors.load_into(network, lambda name: "vitstr." + name.removeprefix("backbone."))
    return Imported(_NAMES_BY_WIDTH[width], options, contract, network)

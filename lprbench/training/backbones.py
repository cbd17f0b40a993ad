"""ImageNet weights for the trunks that timm publishes them for."""

from typing import Any

from torch import nn

from lprbench.errors import InputError
from lprbench.models.contract import InputSpec

_EXAMPLES = (
    "resnet18.a1_in1k, mobilenetv3_large_100.ra_in1k or deit_tiny_patch16_224.fb_in1k, "
    "whichever is the model's trunk"
)


def load_backbone(network: nn.Module, name: str, spec: InputSpec) -> None:
    """Download timm's weights of that name, or take them from its cache, into the trunk."""
    import timm  # Slow to import, and most runs never need it.

    trunk = getattr(network, "backbone", None)
    if trunk is None:
        raise InputError(
            f"The backbone '{name}' has no place in this model: only the full-size ViTSTR and "
            "Paper K models have an ImageNet trunk. Leave the backbone out."
        )
    name = name.removeprefix("timm/")
    # timm also takes hub addresses and folders here, which may hold pickles.
    if not timm.is_model(name) or ":" in name:
        raise InputError(f"timm has no model '{name}'. Use {_EXAMPLES}.")
    # timm adapts the first kernel to grey, and a transformer's positions to the grid.
    adapted: dict[str, Any] = {"in_chans": spec.channels, "num_classes": 0}
    if timm.models.is_model_in_modules(name, ["deit", "vision_transformer"]):
        adapted["img_size"] = (spec.height, spec.width)
    try:
        published = timm.create_model(name, pretrained=True, **adapted).state_dict()
    except Exception as error:  # The hub's client and timm share no narrower type.
        cause = str(error).strip().partition("\n")[0]
        raise InputError(
            f"The backbone '{name}' could not be loaded ({cause}). Check its name and the network."
        ) from None
    own = trunk.state_dict()
    for key, needed in own.items():
        if key not in published or published[key].shape != needed.shape:
            raise InputError(
                f"The backbone '{name}' does not fit this model at the tensor '{key}'. "
                f"Use {_EXAMPLES}; a -mini model is too narrow for any."
            )
    trunk.load_state_dict({key: published[key] for key in own})

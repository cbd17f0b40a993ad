"""ViTSTR: a vision transformer whose first tokens each give one character."""

from typing import Any

from timm.layers import build_sincos2d_pos_embed
from timm.models.vision_transformer import VisionTransformer
from torch import Tensor, nn

from lprbench.errors import InputError
from lprbench.models.contract import Contract
from lprbench.models.networks.layers import TextReader, class_count
from lprbench.models.options import VitstrOptions


class Vitstr(TextReader):
    def __init__(self, contract: Contract, options: VitstrOptions) -> None:
        super().__init__()
        spec = contract.input
        self.max_length, self.steps = options.max_length, options.max_length + 1
        patches = (spec.height // options.patch) * (spec.width // options.patch)
        if patches < self.steps:
            raise InputError(
                f"An input of {spec.height}x{spec.width} makes {patches} patches, and "
                f"{self.max_length} characters need {self.steps}. Enlarge it or lower max_length."
            )
        backbone: Any = VisionTransformer(
            img_size=(spec.height, spec.width),
            patch_size=options.patch,
            in_chans=spec.channels,
            num_classes=0,
            embed_dim=options.width,
            depth=options.layers,
            num_heads=options.heads,
            # timm's own initialisation takes seconds on ViTSTR-Base.
            weight_init="skip",
        )
        # Faint random positions leave a model without ImageNet weights blind to order for long.
        grid = backbone.patch_embed.grid_size
        waves = build_sincos2d_pos_embed(grid, options.width - options.width % 4, temperature=30)
        nn.init.zeros_(backbone.pos_embed).data[0, 1:, : waves.shape[1]] = waves
        nn.init.zeros_(backbone.cls_token)
        for block in backbone.blocks:
            # ONNX opset 13 has no fused attention.
            block.attn.fused_attn = False
        self.backbone = backbone
        self.head = nn.Linear(options.width, class_count(contract.decoder))

    def logits(self, images: Tensor, previous_tokens: Tensor | None = None) -> Tensor:
        # The original gives token 0 to GO and never trains it; the text starts at token 1.
        return self.head(self.backbone.forward_features(images)[:, 1 : 1 + self.steps])

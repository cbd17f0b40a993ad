"""Paper K's readers, reconstructed: an ImageNet backbone, then an autoregressive decoder."""

from typing import Any

import timm
import torch
from torch import Tensor, nn

from lprbench.models.contract import Contract
from lprbench.models.networks.attention import Attention, sinusoids
from lprbench.models.networks.layers import (
    TextReader,
    class_count,
    columns,
    feature_shape,
    input_token,
)
from lprbench.models.networks.transformer_decoder import TransformerDecoder
from lprbench.models.options import EncoderDecoderOptions, TransformerOptions


class _EncoderDecoder(TextReader):
    autoregressive = True
    positions: Tensor

    def __init__(self, contract: Contract, options: EncoderDecoderOptions) -> None:
        super().__init__()
        self.max_length, self.steps = options.max_length, options.max_length + 1
        self.backbone = _backbone(contract.input.channels, options)
        self.channels, self.rows, self.columns = feature_shape(self.backbone, contract)
        self.projection = nn.Linear(self.channels, options.width)
        # Attention cannot tell columns apart by itself.
        self.register_buffer("positions", sinusoids(self.columns, options.width), persistent=False)


class BackboneTransformer(_EncoderDecoder):
    """v7, and with ResNet-18 the arm that the paper's ablation lacks."""

    def __init__(self, contract: Contract, options: TransformerOptions) -> None:
        super().__init__(contract, options)
        self.decoder = TransformerDecoder(options, class_count(contract.decoder), self.columns)

    def logits(self, images: Tensor, previous_tokens: Tensor | None = None) -> Tensor:
        return self.decoder(self.encode(images), previous_tokens)

    def encode(self, images: Tensor) -> Tensor:
        return self.projection(columns(self.backbone(images))) + self.positions


class BackboneAttentionLstm(_EncoderDecoder):
    """v4: self-attention over the feature map's cells, then an LSTM that looks at them."""

    def __init__(self, contract: Contract, options: EncoderDecoderOptions) -> None:
        super().__init__(contract, options)
        width, classes = options.width, class_count(contract.decoder)
        self.norm = nn.BatchNorm2d(self.channels)
        self.layers: Any = nn.ModuleList(
            Attention(width, options.heads) for _ in range(options.layers)
        )
        self.embedding = nn.Embedding(classes, width)
        self.cell = nn.LSTMCell(2 * width, width)
        self.dropout = nn.Dropout(options.dropout)
        self.classifier = nn.Linear(width, classes)

    def logits(self, images: Tensor, previous_tokens: Tensor | None = None) -> Tensor:
        cells = self._attended_cells(images)
        keys = cells.transpose(1, 2) * self.cell.hidden_size**-0.5
        context = cells.mean(dim=1)
        hidden = memory = torch.zeros_like(context)
        rows: list[Tensor] = []
        for step in range(self.steps if previous_tokens is None else previous_tokens.shape[1]):
            token = input_token(step, previous_tokens, rows, cells)
            cell_input = torch.cat([context, self.embedding(token)], dim=1)
            hidden, memory = self.cell(cell_input, (hidden, memory))
            context = ((hidden.unsqueeze(1) @ keys).softmax(dim=2) @ cells).flatten(1)
            rows.append(self.classifier(self.dropout(hidden + context)))
        return torch.stack(rows, dim=1)

    def _attended_cells(self, images: Tensor) -> Tensor:
        features = self.norm(self.backbone(images)).permute(0, 2, 3, 1)
        cells = (self.projection(features) + self.positions).flatten(0, 2)
        count = self.rows * self.columns
        for layer in self.layers:
            cells = cells + layer(cells, count, layer.remember(cells, count))
        return cells.reshape(-1, count, self.cell.hidden_size)


def _backbone(channels: int, options: EncoderDecoderOptions) -> nn.Module:
    """timm's network up to its last feature map, with timm's names for the tensors."""
    headless: dict[str, Any] = {"in_chans": channels, "num_classes": 0, "global_pool": ""}
    if options.backbone == "resnet18":
        backbone: Any = timm.create_model(
            "resnet18", channels=options.resnet_widths, layers=options.resnet_blocks, **headless
        )
        stages = [backbone.layer2, backbone.layer3, backbone.layer4]
    else:
        backbone = timm.create_model(options.backbone, **headless)
        # These two belong to the ImageNet classifier.
        backbone.conv_head = backbone.act2 = nn.Identity()
        stages = list(backbone.blocks)

    column_stride = 32
    for stage in reversed(stages):
        halving = [layer for layer in stage.modules() if getattr(layer, "stride", 0) == (2, 2)]
        if halving and column_stride > options.column_stride:
            column_stride //= 2
            for layer in halving:
                layer.stride = (2, 1)
    return backbone

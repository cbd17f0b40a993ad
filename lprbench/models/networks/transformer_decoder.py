"""A post-norm Transformer decoder whose greedy loop unrolls into one static graph."""

from typing import Any

import torch
from torch import Tensor, nn

from lprbench.models.networks.attention import Attention, KeysAndValues, sinusoids
from lprbench.models.networks.layers import go_tokens
from lprbench.models.options import TransformerOptions


class DecoderLayer(nn.Module):
    def __init__(self, options: TransformerOptions) -> None:
        super().__init__()
        self.over_text = Attention(options.width, options.heads)
        self.over_image = Attention(options.width, options.heads)
        self.expand = nn.Linear(options.width, options.feed_forward)
        self.contract = nn.Linear(options.feed_forward, options.width)
        self.norms = nn.ModuleList(nn.LayerNorm(options.width) for _ in range(3))
        self.dropout = nn.Dropout(options.dropout)

    def forward(
        self,
        tokens: Tensor,
        length: int,
        text: KeysAndValues,
        image: KeysAndValues,
        mask: Tensor | None = None,
    ) -> Tensor:
        tokens = self.norms[0](tokens + self.dropout(self.over_text(tokens, length, text, mask)))
        tokens = self.norms[1](tokens + self.dropout(self.over_image(tokens, length, image)))
        return self.norms[2](tokens + self.dropout(self.contract(self.expand(tokens).relu())))


class TransformerDecoder(nn.Module):
    positions: Tensor

    def __init__(self, options: TransformerOptions, classes: int, image_length: int) -> None:
        super().__init__()
        self.steps, self.image_length = options.max_length + 1, image_length
        self.embedding = nn.Embedding(classes, options.width)
        self.register_buffer("positions", sinusoids(self.steps, options.width), persistent=False)
        self.layers: Any = nn.ModuleList(DecoderLayer(options) for _ in range(options.layers))
        self.classifier = nn.Linear(options.width, classes)

    def forward(self, sequence: Tensor, previous_tokens: Tensor | None = None) -> Tensor:
        """(batch, steps, classes) logits from a (batch, image_length, width) sequence."""
        cells = sequence.flatten(0, 1)
        images = [layer.over_image.remember(cells, self.image_length) for layer in self.layers]
        if previous_tokens is None:
            return self._greedy(go_tokens(sequence), images)
        return self._all_at_once(previous_tokens, images)

    def _all_at_once(self, previous_tokens: Tensor, images: list[KeysAndValues]) -> Tensor:
        length = previous_tokens.shape[1]
        tokens = (self.embedding(previous_tokens) + self.positions[:length]).flatten(0, 1)
        future = tokens.new_full((length, length), -torch.inf).triu(1)
        for layer, image in zip(self.layers, images, strict=True):
            tokens = layer(tokens, length, layer.over_text.remember(tokens, length), image, future)
        return self.classifier(tokens).unflatten(0, (-1, length))

    def _greedy(self, go: Tensor, images: list[KeysAndValues]) -> Tensor:
        """Each step computes one token and appends its key and value to those before it."""
        # By position: under torch.export, a layer is a new proxy object at each step.
        cache: dict[int, KeysAndValues] = {}
        rows: list[Tensor] = []
        for step in range(self.steps):
            token = self.embedding(rows[-1].argmax(dim=1) if rows else go) + self.positions[step]
            for index, (layer, image) in enumerate(zip(self.layers, images, strict=True)):
                keys, values = layer.over_text.remember(token, 1)
                if step:
                    keys = torch.cat([cache[index][0], keys], dim=3)
                    values = torch.cat([cache[index][1], values], dim=2)
                cache[index] = keys, values
                token = layer(token, 1, cache[index], image)
            rows.append(self.classifier(token))
        return torch.stack(rows, dim=1)

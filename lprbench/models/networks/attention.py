"""Multi-head attention from matrix products, which every runtime has."""

import torch
from torch import Tensor, nn

KeysAndValues = tuple[Tensor, Tensor]


class Attention(nn.Module):
    """Keys and values are projected apart from the queries, so that a decoder can keep them.

    An unrolled decoder repeats this a few hundred times, so it is written for few graph nodes:
    tokens are the rows of a (batch x length, width) matrix, and lengths are plain integers.
    """

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.width, self.heads, self.head_size = width, heads, width // heads
        self.query = nn.Linear(width, width)
        self.key = nn.Linear(width, width)
        self.value = nn.Linear(width, width)
        self.output = nn.Linear(width, width)

    def remember(self, tokens: Tensor, length: int) -> KeysAndValues:
        """Scaled keys, (batch, heads, size, length), and values, (batch, heads, length, size)."""
        keys = self.key(tokens) * self.head_size**-0.5
        if length == 1:
            keys = keys.reshape(-1, self.heads, self.head_size, 1)
        else:
            keys = self._split_heads(keys, length).transpose(2, 3)
        return keys, self._split_heads(self.value(tokens), length)

    def forward(
        self, tokens: Tensor, length: int, memory: KeysAndValues, mask: Tensor | None = None
    ) -> Tensor:
        keys, values = memory
        scores = self._split_heads(self.query(tokens), length) @ keys
        attended = (scores if mask is None else scores + mask).softmax(dim=3) @ values
        if length > 1:
            attended = attended.transpose(1, 2)
        return self.output(attended.reshape(-1, self.width))

    def _split_heads(self, tokens: Tensor, length: int) -> Tensor:
        if length == 1:
            return tokens.reshape(-1, self.heads, 1, self.head_size)
        return tokens.reshape(-1, length, self.heads, self.head_size).transpose(1, 2)


def sinusoids(length: int, width: int) -> Tensor:
    """The fixed (length, width) position code of Vaswani et al."""
    channel = torch.arange(width)
    angles = torch.arange(length)[:, None] / 10_000 ** (channel // 2 * 2 / width)
    return torch.where(channel % 2 == 0, angles.sin(), angles.cos())

"""Multi-head attention from matrix products, which every runtime has."""

import torch
from torch import Tensor, nn

KeysAndValues = tuple[Tensor, Tensor]


class Attention(nn.Module):
    """Keys and values are projected apart from the queries, so that a decoder can keep them.

    Lengths come as plain integers: sizes read from tensors would each add nodes to a traced graph.
    """

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.width, self.heads, self.head_size = width, heads, width // heads
        self.query = nn.Linear(width, width)
        self.key = nn.Linear(width, width)
        self.value = nn.Linear(width, width)
        self.output = nn.Linear(width, width)

    def remember(self, sequence: Tensor, length: int) -> KeysAndValues:
        """Keys as (batch, heads, size, length) and values as (batch, heads, length, size)."""
        keys = self._split_heads(self.key(sequence), length).transpose(2, 3)
        return keys, self._split_heads(self.value(sequence), length)

    def forward(
        self, sequence: Tensor, length: int, memory: KeysAndValues, mask: Tensor | None = None
    ) -> Tensor:
        keys, values = memory
        scores = self._split_heads(self.query(sequence) * self.head_size**-0.5, length) @ keys
        attended = (scores if mask is None else scores + mask).softmax(dim=3) @ values
        if length > 1:
            attended = attended.transpose(1, 2)
        return self.output(attended.reshape(-1, length, self.width))

    def _split_heads(self, sequence: Tensor, length: int) -> Tensor:
        if length == 1:
            return sequence.reshape(-1, self.heads, 1, self.head_size)
        return sequence.reshape(-1, length, self.heads, self.head_size).transpose(1, 2)


def sinusoids(length: int, width: int) -> Tensor:
    """The fixed (length, width) position code of Vaswani et al."""
    channel = torch.arange(width)
    angles = torch.arange(length)[:, None] / 10_000 ** (channel // 2 * 2 / width)
    return torch.where(channel % 2 == 0, angles.sin(), angles.cos())

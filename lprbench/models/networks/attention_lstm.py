"""An LSTM decoder that attends over the image's features at every step."""

import torch
from torch import Tensor, nn

from lprbench.models.networks.layers import input_token


class OneHot(nn.Module):
    """A look-up in a fixed table, because TensorRT 8.2 has no OneHot operator."""

    table: Tensor

    def __init__(self, classes: int) -> None:
        super().__init__()
        self.embedding_dim = classes
        self.register_buffer("table", torch.eye(classes), persistent=False)

    def forward(self, tokens: Tensor) -> Tensor:
        return nn.functional.embedding(tokens, self.table)


class AttentionLstm(nn.Module):
    def __init__(
        self, inputs: int, hidden: int, classes: int, steps: int, embedding: OneHot | nn.Embedding
    ) -> None:
        super().__init__()
        self.steps = steps
        self.embedding = embedding
        self.key = nn.Linear(inputs, hidden, bias=False)
        self.query = nn.Linear(hidden, hidden)
        self.score = nn.Linear(hidden, 1, bias=False)
        self.cell = nn.LSTMCell(inputs + embedding.embedding_dim, hidden)
        self.classifier = nn.Linear(hidden, classes)

    def forward(self, sequence: Tensor, previous_tokens: Tensor | None = None) -> Tensor:
        """(batch, steps, classes) logits from a (batch, columns, inputs) sequence."""
        keys = self.key(sequence)
        hidden = memory = sequence.new_zeros(sequence.shape[0], self.cell.hidden_size)
        rows: list[Tensor] = []
        for step in range(self.steps if previous_tokens is None else previous_tokens.shape[1]):
            token = input_token(step, previous_tokens, rows, sequence)
            scores = self.score(torch.tanh(keys + self.query(hidden).unsqueeze(1)))
            context = (scores.transpose(1, 2).softmax(dim=2) @ sequence).flatten(1)
            cell_input = torch.cat([context, self.embedding(token)], dim=1)
            hidden, memory = self.cell(cell_input, (hidden, memory))
            rows.append(self.classifier(hidden))
        return torch.stack(rows, dim=1)

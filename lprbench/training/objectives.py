"""The loss for each kind of decoder. Each is a module, so that DDP can wrap it with its network."""

import itertools
from typing import Any

import torch
from torch import nn
from torch.nn import functional

from lprbench.models.contract import Contract
from lprbench.models.darknet.network import Darknet
from lprbench.models.networks.layers import GO_TOKEN
from lprbench.training.batches import Batch
from lprbench.training.losses.darknet import darknet_loss
from lprbench.training.losses.yolov12 import yolov12_loss

_BLANK = 0
_IGNORED = -100


class Objective(nn.Module):
    def __init__(self, network: nn.Module, contract: Contract, label_smoothing: float) -> None:
        super().__init__()
        self.network: Any = network
        self._decoder, self._smoothing = contract.decoder, label_smoothing
        self._numbers = {each: number for number, each in enumerate(contract.decoder.alphabet)}

    def misfit(self, text: str) -> str | None:
        """Why the network cannot learn `text`, or None if it can."""
        if not all(character in self._numbers for character in text):
            return "has a character outside the alphabet"
        if not self._has_room_for(text):
            return f"is too long for this model, which reads {self.network.max_length} characters"
        return None

    def _has_room_for(self, text: str) -> bool:
        return len(text) <= self.network.max_length

    def _classes(self, texts: list[str], first: int) -> list[list[int]]:
        return [[first + self._numbers[character] for character in text] for text in texts]

    def _logits(self, *inputs: torch.Tensor) -> torch.Tensor:
        return self.network.logits(*inputs).float()

    def _cross_entropy(self, logits: torch.Tensor, rows: list[list[int]], pad: int) -> torch.Tensor:
        targets = _padded(rows, logits.shape[1], pad).to(logits.device)
        return functional.cross_entropy(
            logits.flatten(0, 1), targets.flatten(), label_smoothing=self._smoothing
        )


class CtcObjective(Objective):
    def forward(self, images: torch.Tensor, batch: Batch) -> torch.Tensor:
        scores = self._logits(images).log_softmax(2).transpose(0, 1)
        rows = self._classes(batch.texts, first=1)
        targets = _padded(rows, len(scores), _BLANK).to(images.device)
        # Shuffling can put equal characters side by side, in a text that only just fitted.
        return functional.ctc_loss(
            scores,
            targets,
            torch.full((len(rows),), len(scores)),
            torch.tensor([len(row) for row in rows]),
            zero_infinity=True,
        )

    def _has_room_for(self, text: str) -> bool:
        """A blank must separate equal neighbours."""
        return len(text) + sum(a == b for a, b in itertools.pairwise(text)) <= self.network.steps


class PositionsObjective(Objective):
    def forward(self, images: torch.Tensor, batch: Batch) -> torch.Tensor:
        rows = self._classes(batch.texts, first=1)
        return self._cross_entropy(self._logits(images), rows, _BLANK)


class TokensObjective(Objective):
    def forward(self, images: torch.Tensor, batch: Batch) -> torch.Tensor:
        rows = self._classes(batch.texts, first=self._decoder.special_tokens)
        inputs = [images]
        if self.network.autoregressive:
            previous = [[GO_TOKEN, *row] for row in rows]
            inputs.append(_padded(previous, max(map(len, previous)), GO_TOKEN).to(images.device))
        ended = [[*row, self._decoder.end_token] for row in rows]
        return self._cross_entropy(self._logits(*inputs), ended, _IGNORED)


class BoxesObjective(Objective):
    def forward(self, images: torch.Tensor, batch: Batch) -> torch.Tensor:
        targets = []
        for classes, boxes in zip(self._classes(batch.texts, first=0), batch.boxes, strict=True):
            rows = torch.zeros(len(boxes), 5)
            rows[:, 0] = torch.tensor(classes or 0)
            rows[:, 1:] = torch.from_numpy(boxes)
            targets.append(rows.to(images.device))
        if isinstance(self.network, Darknet):
            return darknet_loss(self.network, images, targets)
        return yolov12_loss(self.network, images, targets)

    def _has_room_for(self, text: str) -> bool:
        return True


_OBJECTIVES: dict[str, type[Objective]] = {
    "ctc": CtcObjective,
    "positions": PositionsObjective,
    "tokens": TokensObjective,
    "character-boxes": BoxesObjective,
    "plate-boxes": BoxesObjective,
}


def make_objective(network: nn.Module, contract: Contract, label_smoothing: float) -> Objective:
    return _OBJECTIVES[contract.decoder.kind](network, contract, label_smoothing)


def _padded(rows: list[list[int]], length: int, pad: int) -> torch.Tensor:
    return torch.tensor([row + [pad] * (length - len(row)) for row in rows])

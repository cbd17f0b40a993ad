"""Parts that several families share."""

import torch
from torch import Tensor, nn

from lprbench.errors import InputError
from lprbench.models.contract import Contract, DecoderSpec

GO_TOKEN = 0

Pair = int | tuple[int, int]


class TextReader(nn.Module):
    """A network that gives one row of class probabilities a step.

    Training calls `logits(images)`, or `logits(images, previous_tokens)` where `autoregressive`
    is true. Both give (batch, steps, classes).
    """

    autoregressive = False
    steps: int
    max_length: int
    """The most characters that it can read."""

    def logits(self, images: Tensor, previous_tokens: Tensor | None = None) -> Tensor:
        """Without `previous_tokens`, an autoregressive reader follows its own best guesses."""
        raise NotImplementedError

    def forward(self, images: Tensor) -> Tensor:
        return self.logits(images).softmax(dim=2)


def class_count(decoder: DecoderSpec) -> int:
    return len(decoder.alphabet) + (decoder.special_tokens if decoder.kind == "tokens" else 1)


def convolution(
    inputs: int,
    outputs: int,
    kernel: int = 3,
    stride: Pair = 1,
    padding: Pair = 1,
    norm: bool = True,
    bias: bool | None = None,
) -> nn.Sequential:
    """Convolution, batch norm and ReLU. By default only one without the norm has a bias."""
    layer = nn.Conv2d(
        inputs, outputs, kernel, stride, padding, bias=not norm if bias is None else bias
    )
    if norm:
        return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))
    # PyTorch's default scale fades through a stack that has no norm to restore it.
    nn.init.kaiming_uniform_(layer.weight, nonlinearity="relu")
    return nn.Sequential(layer, nn.ReLU(inplace=True))


def feature_shape(trunk: nn.Module, contract: Contract) -> tuple[int, int, int]:
    """The channels, height and width that `trunk` gives for the contract's input."""
    trunk.eval()
    try:
        # An empty batch gives the shape without the arithmetic.
        _, channels, height, width = trunk(torch.empty(0, *contract.input.shape[1:])).shape
    except RuntimeError:
        size = f"{contract.input.height}x{contract.input.width}"
        raise InputError(f"An input of {size} is too small for this network. Enlarge it.") from None
    trunk.train()
    return channels, height, width


def columns(features: Tensor) -> Tensor:
    """(batch, channels, height, width) as a left-to-right (batch, width, channels) sequence."""
    return features.mean(dim=2).transpose(1, 2)


def go_tokens(like: Tensor) -> Tensor:
    return torch.full((like.shape[0],), GO_TOKEN, dtype=torch.long, device=like.device)


def input_token(step: int, given: Tensor | None, rows: list[Tensor], like: Tensor) -> Tensor:
    """What a recurrent decoder is fed at `step`: the given token, or else its last best guess."""
    if given is not None:
        return given[:, step]
    return rows[-1].argmax(dim=1) if rows else go_tokens(like)

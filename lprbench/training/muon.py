"""Muon: each weight matrix moves along its orthogonalised momentum. AdamW moves the rest.

PyTorch's and timm's versions compute in BF16, which most CPUs emulate slowly.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

# Jordan et al.'s quintic: five rounds bring every singular value near to 1.
_QUINTIC, _ROUNDS = (3.4445, -4.7750, 2.0315), 5
_MOMENTUM = 0.95
# Liu et al.'s scale, which lets AdamW's learning rate and weight decay carry over.
_ADAM_RMS = 0.2
# The cost grows with the square of the rows, so taller matrices go block by block.
_BLOCK_ROWS = 128
_LEAST_SIDE = 16


class Muon(torch.optim.AdamW):
    def __init__(self, groups: Iterable[dict[str, Any]], rate: float, momentum: float) -> None:
        super().__init__(groups, rate, betas=(momentum, 0.999), foreach=True)

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for weight in filter(_is_matrix_with_gradient, group["params"]):
                weight.mul_(1 - group["lr"] * group["weight_decay"])
                weight.sub_(self._direction(weight), alpha=group["lr"])
                weight.grad = None  # AdamW passes over what has no gradient
        super().step()

    def _direction(self, weight: Tensor) -> Tensor:
        state, gradient = self.state[weight], weight.grad
        assert gradient is not None
        if not state:
            state.update(step=torch.tensor(0.0), momentum=torch.zeros_like(weight))
        ahead = gradient.lerp(state["momentum"].lerp_(gradient, 1 - _MOMENTUM), _MOMENTUM)
        blocks = ahead.flatten(1).chunk(-(-len(weight) // _BLOCK_ROWS))
        scaled = [orthogonalised(each) * (_ADAM_RMS * max(each.shape) ** 0.5) for each in blocks]
        return torch.cat(scaled).view(weight.shape)


def orthogonalised(matrix: Tensor) -> Tensor:
    if len(matrix) > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    linear, cubic, quintic = _QUINTIC
    matrix = matrix / (matrix.norm() + 1e-12)
    for _ in range(_ROUNDS):
        gram = matrix @ matrix.T
        factor = torch.addmm(gram, gram, gram, beta=cubic, alpha=quintic)
        matrix = torch.addmm(matrix, factor, matrix, beta=linear)
    return matrix


def _is_matrix_with_gradient(weight: Tensor) -> bool:
    has_sides = weight.ndim > 1 and min(len(weight), weight[0].numel()) >= _LEAST_SIDE
    return has_sides and weight.grad is not None

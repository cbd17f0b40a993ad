import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn

from lprbench.training.muon import Muon, orthogonalised


@given(st.integers(1, 40), st.integers(1, 40), st.integers(-6, 6), st.integers(0, 1000))
def test_singular_values_come_near_to_one_and_keep_their_vectors(rows, columns, power, seed):
    generator = torch.Generator().manual_seed(seed)
    left, _, right = torch.linalg.svd(torch.randn(rows, columns, generator=generator), False)
    values = torch.logspace(0, -1.5, len(right)) * 10.0**power

    seen = left.T @ orthogonalised(left * values @ right) @ right.T

    assert 0.6 < seen.diagonal().min() <= seen.diagonal().max() < 1.3
    torch.testing.assert_close(seen, seen.diagonal().diag(), atol=1e-3, rtol=0)


def first_step(shape, make_optimiser):
    weight = nn.Parameter(torch.zeros(shape))
    weight.grad = torch.randn(shape, generator=torch.Generator().manual_seed(0))
    make_optimiser([{"params": [weight]}]).step()
    return weight.detach()


def muon(groups):
    return Muon(groups, 1.0, 0.9)


def test_a_matrix_moves_about_a_fifth_of_the_rate_whatever_its_shape():
    for shape in [(16, 16), (32, 8, 3, 3), (300, 40)]:
        assert 0.14 < first_step(shape, muon).square().mean().sqrt() < 0.24


def test_vectors_and_thin_matrices_move_as_under_adamw():
    for shape in [(64,), (1, 49, 96), (64, 1, 3, 3)]:
        adamw = first_step(shape, lambda groups: torch.optim.AdamW(groups, 1.0))
        torch.testing.assert_close(first_step(shape, muon), adamw)

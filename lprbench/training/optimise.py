"""Optimisers, and the learning rate as a plain function of the step, which resuming relies on."""

import math

import torch
from torch import nn

from lprbench.training.muon import Muon
from lprbench.training.recipe import Optimiser, Schedule


def make_optimiser(network: nn.Module, settings: Optimiser) -> torch.optim.Optimizer:
    learnt = [each for each in network.parameters() if each.requires_grad]
    # Biases and normalisation scales are not decayed.
    groups = [
        {"params": [p for p in learnt if p.ndim > 1], "weight_decay": settings.weight_decay},
        {"params": [p for p in learnt if p.ndim <= 1], "weight_decay": 0.0},
    ]
    rate, momentum = settings.learning_rate, settings.momentum
    if settings.name == "sgd":
        return torch.optim.SGD(groups, rate, momentum)
    if settings.name == "adadelta":
        return torch.optim.Adadelta(groups, rate, rho=momentum, eps=1e-8)
    if settings.name == "muon":
        return Muon(groups, rate, momentum)
    adam = torch.optim.AdamW if settings.name == "adamw" else torch.optim.Adam
    return adam(groups, rate, betas=(momentum, 0.999), fused=True)


def rate_factor(schedule: Schedule, step: int, steps: int, plateaus: int) -> float:
    """The share of the recipe's learning rate at `step`, which counts from 0."""
    warmup = round(schedule.warmup * steps)
    if step < warmup:
        return (step + 1) / warmup
    if schedule.kind == "cosine":
        return (1 + math.cos(math.pi * (step - warmup) / (steps - warmup))) / 2
    if schedule.kind == "milestones":
        return schedule.factor ** sum(step >= round(at * steps) for at in schedule.milestones)
    return schedule.factor**plateaus if schedule.kind == "plateau" else 1.0

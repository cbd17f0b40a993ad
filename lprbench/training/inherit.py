"""What a network takes over from trained weights whose alphabet or family may differ."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor

from lprbench.device.pipeline.text import normalise

Tensors = Mapping[str, Tensor]


def inherited_tensors(
    trained: Tensors, before: Sequence[str], own: Tensors, alphabet: Sequence[str], wider: Tensors
) -> dict[str, Tensor]:
    """The tensors of `trained`, whose alphabet is `before`, that fit those of `own`.

    `wider` is `own` with one more character, and so shows which axes run over the classes.
    """
    places = {normalise(each): place for place, each in enumerate(before)}
    places |= {each: place for place, each in enumerate(before)}  # "A" wins over "a"
    moves = {new: places[each] for new, each in enumerate(alphabet) if each in places}
    fitting = {}
    for name in (name for name in own if name in trained):
        old, fresh = trained[name], own[name]
        growth = [more - side for more, side in zip(wider[name].shape, fresh.shape, strict=True)]
        gained = len(alphabet) - len(before)
        sides = zip(fresh.shape, growth, strict=True)
        if list(old.shape) != [side - gained * step for side, step in sides]:
            continue
        if not any(growth):
            fitting[name] = old
        elif growth.count(0) == len(growth) - 1:
            fitting[name] = _with_classes_moved(old, fresh, growth, len(alphabet), moves)
    return fitting


def _with_classes_moved(
    old: Tensor, fresh: Tensor, growth: list[int], characters: int, moves: dict[int, int]
) -> Tensor:
    """The axis has a group for each anchor, or just one, and each group ends in the characters."""
    groups, merged = max(growth), fresh.clone()
    source, target = (
        each.movedim(growth.index(groups), 0).unflatten(0, (groups, -1)) for each in (old, merged)
    )
    first = target.shape[1] - characters
    target[:, :first] = source[:, :first]
    new_places, old_places = first + torch.tensor([[*moves], [*moves.values()]], dtype=torch.long)
    target[:, new_places] = source[:, old_places]
    return merged

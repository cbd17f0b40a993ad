"""Which layers to quantise, whatever the format."""

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from typing import TypeVar

import numpy as np

from lprbench.export.errors import ExportError

Node = TypeVar("Node", bound=Hashable)

# Each block costs a conversion, so a deep network's layers are judged in runs.
_MAX_BLOCKS = 12


def between_layers(
    feeds: Mapping[Node, Sequence[Node | None]], layers: Collection[Node], links: Collection[Node]
) -> set[Node]:
    """The links that are fed only by layers and such links, and that lead on to a layer.

    `feeds` gives the nodes that make each node's inputs, in running order; None is a constant.
    """
    fed = set(layers)
    for node, makers in feeds.items():
        if node in links and fed.issuperset(makers):
            fed.add(node)
    leading = set(layers)
    for node in reversed(list(feeds)):
        if node in leading:
            leading |= fed.intersection(feeds[node])
    return leading - set(layers)


def sensitive_layers(
    layers: Sequence[str],
    is_accurate: Callable[[list[str]], bool],
    error: Callable[[list[str]], float],
) -> list[str]:
    """The layers to keep in floating point: none, or the most harmful until accuracy holds.

    Both functions are given the layers to keep. The last call of `is_accurate` is on the answer.
    """
    if is_accurate([]):
        return []
    blocks = [each.tolist() for each in np.array_split(layers, min(len(layers), _MAX_BLOCKS))]
    if len(blocks) > 1:
        blocks.sort(key=lambda block: -error([name for name in layers if name not in block]))
    kept: set[str] = set()
    for block in blocks[:-1]:
        kept.update(block)
        if is_accurate(in_order := [name for name in layers if name in kept]):
            return in_order
    raise ExportError("it loses accuracy in INT8, even with most layers kept in floating point")

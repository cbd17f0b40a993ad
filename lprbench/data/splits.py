"""Splits: what they are called, and how one is cut without leaking a vehicle across it."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from lprbench.data.records import Dataset, Sample, Split

VALIDATION_SHARE = 0.1

_AFFIX = (
    "set|split|data(?:set)?|images?|imgs?|crops?|plates?|labels?|annotations?|instances|gt|lmdb"
)
_SPLIT_NAME = re.compile(
    rf"(?:(?:{_AFFIX})[_ -]|\d\.\s?)?(?:(?P<train>train(?:ing)?)|(?P<val>val(?:id(?:ation)?)?|dev)"
    rf"|(?P<test>test(?:ing)?))(?:[_ -]?(?:{_AFFIX}|\d+))?",
    re.IGNORECASE,
)


@lru_cache(maxsize=1024)
def split_named(name: str) -> Split | None:
    """The split that a folder, a file stem or a cell such as `Validation` or `train2017` names."""
    match = _SPLIT_NAME.fullmatch(name)
    if match is None:
        return None
    return "train" if match["train"] else "val" if match["val"] else "test"


@lru_cache(maxsize=1024)
def split_of_path(path: str) -> Split | None:
    """The split named by the innermost part of a relative path that names one."""
    return next(filter(None, map(split_named, reversed(path.split("/")))), None)


def group_ids(keys: Sequence[tuple[str | None, str | None]]) -> list[int]:
    """For (track, text) pairs, ids from 0 that are equal where either links two pairs."""
    return linked_ids([(track, [text]) for track, text in keys])


def hold_out(
    samples: Sequence[Sample], fraction: float, seed: int
) -> tuple[list[Sample], list[Sample]]:
    """(kept, held), with about `fraction` held and no track or plate text on both sides.

    Both sides get a group where there are two or more. The samples' order has no effect.
    """
    ids = linked_ids([(s.track, [plate.text for plate in s.plates]) for s in samples])
    groups: dict[int, list[str]] = defaultdict(list)
    for group, sample in zip(ids, samples, strict=True):
        groups[group].append(sample.name)
    order = sorted(
        groups, key=lambda g: hashlib.sha256(f"{seed} {min(groups[g])}".encode()).digest()
    )
    held: set[int] = set()
    room = fraction * len(samples)
    for group in order:
        if len(groups[group]) <= room + 0.5 and len(held) + 1 < len(groups):
            held.add(group)
            room -= len(groups[group])
    if not held and fraction > 0 and len(groups) > 1:
        held.add(min(order, key=lambda group: len(groups[group])))
    return (
        [sample for group, sample in zip(ids, samples, strict=True) if group not in held],
        [sample for group, sample in zip(ids, samples, strict=True) if group in held],
    )


def supply_test_split(dataset: Dataset, seed: int) -> None:
    """Without a test split, validation serves as one, and training gives a new validation set."""
    validation = dataset.split("val")
    if dataset.split("test") or not validation:
        return
    kept, held = hold_out(dataset.split("train"), VALIDATION_SHARE, seed)
    dataset.samples = [
        *kept,
        *(replace(sample, split="val") for sample in held),
        *(replace(sample, split="test") for sample in validation),
    ]
    dataset.tests_on_validation = True
    dataset.notes.append("There is no test split, so the validation split serves as test.")
    if held:
        dataset.notes.append(
            f"A new validation split of {len(held):,} images was cut from training, "
            f"by track and plate text, with seed {seed}."
        )


def linked_ids(items: Sequence[tuple[str | None, Sequence[str | None]]]) -> list[int]:
    """Connected components, by union-find, of items that share a track or any text."""
    parents = list(range(len(items)))

    def root(index: int) -> int:
        while parents[index] != index:
            parents[index] = parents[parents[index]]
            index = parents[index]
        return index

    first_with: dict[tuple[str, str], int] = {}
    for index, (track, texts) in enumerate(items):
        for kind, value in [("track", track), *(("text", text) for text in texts)]:
            if value:
                parents[root(index)] = root(first_with.setdefault((kind, value), index))
    ids: dict[int, int] = {}
    return [ids.setdefault(root(index), len(ids)) for index in range(len(items))]

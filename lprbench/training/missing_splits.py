"""Cuts the splits that a dataset lacks, the same way for training and for scoring."""

from dataclasses import replace

from lprbench.data.records import Dataset, Split
from lprbench.data.splits import VALIDATION_SHARE, hold_out

_SEED = 0


def cut_missing_splits(dataset: Dataset, test_share: float) -> bool:
    """Both come out of its training images. True if it had no test split of its own."""
    if not dataset.has_splits:
        dataset.samples = [replace(sample, split="train") for sample in dataset.samples]
        dataset.has_splits = True
    lacked_test = not dataset.split("test")
    if lacked_test:
        _cut(dataset, "test", test_share)
    if not dataset.split("val"):
        _cut(dataset, "val", VALIDATION_SHARE)
    return lacked_test


def _cut(dataset: Dataset, split: Split, share: float) -> None:
    _, held = hold_out(dataset.split("train"), share, _SEED)
    names = {sample.name for sample in held}
    dataset.samples = [replace(s, split=split) if s.name in names else s for s in dataset.samples]
    if held:
        dataset.notes.append(
            f"It has no '{split}' split, so lprbench cut its own: {len(held):,} images, "
            f"by track and plate text, with seed {_SEED}."
        )

"""A dataset's frames in the order that a pipeline takes them, and their labels."""

import re
from collections.abc import Sequence

from lprbench.data.records import Dataset, Sample, Split
from lprbench.data.splits import linked_ids
from lprbench.results.pipeline import FrameLabels, LabelledFrame, LabelledSequence

_NUMBER = re.compile(r"([0-9]+)")


def pipeline_sequences(dataset: Dataset, split: Split = "test") -> list[list[Sample]]:
    """Each track in name order, and each other image alone. Crops are left out.

    Empty where a pipeline cannot be scored, which takes clips, or plates with a box and a text.
    """
    sequences: dict[tuple[bool, str], list[Sample]] = {}
    for sample in dataset.split(split):
        if all(plate.box for plate in sample.plates):
            key = (sample.track is None, sample.track or sample.name)
            sequences.setdefault(key, []).append(sample)
    if not any(_texts(dataset, frames) for frames in sequences.values()):
        return []
    return [sorted(frames, key=_name_order) for frames in sequences.values()]


def label_frames(dataset: Dataset, sequences: Sequence[Sequence[Sample]]) -> FrameLabels:
    """The labels of `pipeline_sequences`, less any frames that the caller could not read."""
    groups = linked_ids([(None, _texts(dataset, frames)) for frames in sequences])
    return FrameLabels.of(
        [
            LabelledSequence(list(map(_label, frames)), _clip_texts(dataset, frames), group)
            for frames, group in zip(sequences, groups, strict=True)
        ]
    )


def _label(sample: Sample) -> LabelledFrame:
    return LabelledFrame(sample.name, [(p.box, p.text) for p in sample.plates if p.box])


def _clip_texts(dataset: Dataset, frames: Sequence[Sample]) -> tuple[str, ...]:
    return dataset.clip_texts.get(frames[0].track or "", ()) if frames else ()


def _texts(dataset: Dataset, frames: Sequence[Sample]) -> list[str]:
    boxed = (plate.text for sample in frames for plate in sample.plates if plate.text)
    return [*boxed, *_clip_texts(dataset, frames)]


def _name_order(sample: Sample) -> list[int | str]:
    """Frame 9 comes before frame 10."""
    return [int(part) if at % 2 else part for at, part in enumerate(_NUMBER.split(sample.name))]

"""Stages whole frames for pipelines: each track in order, and each still image alone."""

import itertools
from collections.abc import Callable

from lprbench.bench.staging import ImageStore, StagedDataset, in_parallel
from lprbench.data.images import UnreadableImage, read_image
from lprbench.data.records import Dataset, Sample
from lprbench.data.sequences import label_frames, pipeline_sequences
from lprbench.files import seal
from lprbench.results.schema import SkippedRecord

SEQUENCE_START = ""
_TIMED_STILLS, _TIMED_SEQUENCES, _TIMED_FRAMES = 64, 3, 32


def stage_sequences(
    dataset: Dataset, staged: StagedDataset, store: ImageStore, advance: Callable[[int], None]
) -> None:
    record, sequences = staged.record, pipeline_sequences(dataset)
    advance(len(dataset.split("test")) - sum(map(len, sequences)))
    if not sequences:
        record.notes.append("It has no scenes with plate texts, so pipelines are not scored on it.")
        return

    def stage(frames: list[Sample]) -> list[tuple[Sample, str | UnreadableImage]]:
        return [(sample, _store(sample, store)) for sample in frames]

    readable, reported = [], {each.name for each in record.skipped}
    # A clip is decoded in order, so the threads share out whole sequences.
    for frames in in_parallel(stage, sequences, lambda _: None):
        advance(len(frames))
        record.skipped += [
            SkippedRecord(name=sample.name, reason=fault.reason)
            for sample, fault in frames
            if isinstance(fault, UnreadableImage) and sample.name not in reported
        ]
        if usable := [(sample, file) for sample, file in frames if isinstance(file, str)]:
            staged.frames += [SEQUENCE_START, *(file for _, file in usable)]
            readable.append([sample for sample, _ in usable])
    record.frames = label_frames(dataset, readable)
    labels = record.frames.model_dump(exclude={"images"})
    record.sha256_by_task["pipeline"] = seal((staged.frames, labels))


def timing_frames(files: list[str]) -> list[str]:
    """The starts of a few sequences, or without any, still images."""
    runs = itertools.groupby(files, SEQUENCE_START.__ne__)
    sequences = [list(frames) for is_frame, frames in runs if is_frame]
    moving = [frames for frames in sequences if len(frames) > 1]
    count = min(len(moving), _TIMED_SEQUENCES) or min(len(sequences), _TIMED_STILLS)
    pool = moving or sequences
    chosen = (pool[index * len(pool) // count][:_TIMED_FRAMES] for index in range(count))
    return [file for frames in chosen for file in (SEQUENCE_START, *frames)]


def _store(sample: Sample, store: ImageStore) -> str | UnreadableImage:
    try:
        return store.add_scene(read_image(sample), sample)
    except UnreadableImage as error:
        return error

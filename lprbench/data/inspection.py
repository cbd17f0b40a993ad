"""What a dataset holds and what is wrong with it, from one pass over its pixels."""

import hashlib
import itertools
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

import numpy as np

from lprbench.data.images import UnreadableImage, read_image
from lprbench.data.records import Dataset, Plate, Sample, Split

ProblemKind = Literal[
    "skipped",
    "unreadable",
    "odd-text",
    "box-outside",
    "scene-without-box",
    "duplicate",
    "shared-plate",
]

_Clips = dict[str, tuple[str, ...]]

_CHUNK = 256
_MAX_THREADS = 8
# Labelling tools round a box at the edge outwards.
_EDGE_SLACK_PX = 1
_SCENE_SIDE_PX = 480


@dataclass(frozen=True)
class Problem:
    kind: ProblemKind
    image: str
    detail: str


@dataclass(frozen=True)
class Counts:
    images: int
    plates: int
    texts: int
    boxes: int
    tracks: int


@dataclass(frozen=True)
class Spread:
    min: int
    median: int
    max: int


@dataclass(frozen=True)
class Inspection:
    """Its counts cover the images that can be read."""

    name: str
    layout: str
    images: int
    plates: int
    alphabet: str
    splits: dict[Split, Counts]
    sizes: dict[str, Spread]
    notes: list[str]
    problems: list[Problem]


class _Seen(NamedTuple):
    sample: Sample
    width: int
    height: int
    digest: bytes


def inspect_dataset(dataset: Dataset, advance: Callable[[int], None]) -> Inspection:
    """`advance` is told how many more images have been read."""
    problems = [Problem("skipped", each.name, each.reason) for each in dataset.skipped]
    seen: list[_Seen] = []
    # Decoding and hashing release the interpreter's lock.
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MAX_THREADS)) as pool:
        for start in range(0, len(dataset.samples), _CHUNK):
            chunk = dataset.samples[start : start + _CHUNK]
            for outcome in pool.map(_look_at, chunk):
                if isinstance(outcome, Problem):
                    problems.append(outcome)
                else:
                    seen.append(outcome)
            advance(len(chunk))
    samples = [each.sample for each in seen]
    texts = [plate.text for sample in samples for plate in sample.plates if plate.text]
    clips = dataset.clip_texts
    texts += _clip_texts(samples, clips)
    by_split = {split: [s for s in samples if s.split == split] for split in get_args(Split)}
    return Inspection(
        name=dataset.name,
        layout=dataset.layout,
        images=len(samples),
        plates=_counts(samples, clips).plates,
        alphabet="".join(sorted(set("".join(texts)))),
        splits={split: _counts(members, clips) for split, members in by_split.items() if members},
        sizes=_sizes(seen, texts),
        notes=dataset.notes,
        problems=[
            *problems,
            *_odd_texts(samples),
            *_misplaced(seen),
            # A camera that sees nothing move gives equal frames.
            *_duplicates(each for each in seen if each.sample.track not in clips),
            *_shared(by_split, clips),
        ],
    )


def _look_at(sample: Sample) -> _Seen | Problem:
    try:
        image = read_image(sample)
    except UnreadableImage as error:
        return Problem("unreadable", sample.name, error.reason)
    digest = hashlib.sha256(np.ascontiguousarray(image).data).digest()
    return _Seen(sample, image.shape[1], image.shape[0], digest)


def _clip_texts(samples: list[Sample], clips: _Clips) -> list[str]:
    tracks = dict.fromkeys(sample.track for sample in samples if sample.track)
    return [text for track in tracks for text in clips.get(track, ())]


def _counts(samples: list[Sample], clips: _Clips) -> Counts:
    plates = [plate for sample in samples for plate in sample.plates]
    plates += map(Plate, _clip_texts(samples, clips))
    return Counts(
        images=len(samples),
        plates=len(plates),
        texts=sum(plate.text is not None for plate in plates),
        boxes=sum(plate.box is not None for plate in plates),
        tracks=len({sample.track for sample in samples if sample.track}),
    )


def _sizes(seen: list[_Seen], texts: list[str]) -> dict[str, Spread]:
    boxes = [
        plate.box or (0, 0, each.width, each.height)
        for each in seen
        for plate in each.sample.plates
    ]
    measures: dict[str, list[float]] = {
        "image_width_px": [each.width for each in seen],
        "image_height_px": [each.height for each in seen],
        "plate_width_px": [x2 - x1 for x1, _, x2, _ in boxes],
        "plate_height_px": [y2 - y1 for _, y1, _, y2 in boxes],
        "text_length": [len(text) for text in texts],
    }
    return {
        name: Spread(*map(round, np.percentile(values, (0, 50, 100)).tolist()))
        for name, values in measures.items()
        if values
    }


def _odd_texts(samples: Iterable[Sample]) -> Iterator[Problem]:
    for sample in samples:
        for plate in sample.plates:
            if plate.text and not plate.text.isalnum():
                detail = f"the text '{plate.text}' holds more than letters and digits"
                yield Problem("odd-text", sample.name, detail)


def _misplaced(seen: Iterable[_Seen]) -> Iterator[Problem]:
    for sample, width, height, _ in seen:
        for plate in sample.plates:
            if plate.box is None:
                if min(width, height) >= _SCENE_SIDE_PX:
                    detail = f"the {width}x{height} image has no box, so it is read as one crop"
                    yield Problem("scene-without-box", sample.name, detail)
                continue
            x1, y1, x2, y2 = plate.box
            if max(-x1, -y1, x2 - width, y2 - height) > _EDGE_SLACK_PX:
                detail = f"the box {x1:g}, {y1:g}, {x2:g}, {y2:g} leaves the {width}x{height} image"
                yield Problem("box-outside", sample.name, detail)


def _duplicates(seen: Iterable[_Seen]) -> Iterator[Problem]:
    originals: dict[tuple[int, bytes], Sample] = {}
    for sample, width, _, digest in seen:
        original = originals.setdefault((width, digest), sample)
        if original is not sample:
            detail = f"the image has the same pixels as {original.name}"
            if original.split != sample.split:
                detail += f", which is in {original.split}"
            if [p.text for p in original.plates] != [p.text for p in sample.plates]:
                detail += ", but other labels"
            yield Problem("duplicate", sample.name, detail)


def _shared(by_split: dict[Split, list[Sample]], clips: _Clips) -> Iterator[Problem]:
    """Plates and tracks on both sides of a split flatter whatever was chosen on the first."""
    examples: dict[Split, dict[str, str]] = defaultdict(dict)
    for split, samples in by_split.items():
        for sample in samples:
            texts = [*(plate.text for plate in sample.plates), *clips.get(sample.track or "", ())]
            identities = [f"the plate {text}" for text in texts if text]
            for identity in identities + ([f"the track {sample.track}"] if sample.track else []):
                examples[split].setdefault(identity, sample.name)
    for earlier, later in itertools.combinations(by_split, 2):
        for identity, image in examples[later].items():
            if other := examples[earlier].get(identity):
                detail = f"{identity} is in {later} and in {earlier} ({other})"
                yield Problem("shared-plate", image, detail)

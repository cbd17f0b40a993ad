"""A smaller run: a seeded sample of whole tracks."""

import random
from dataclasses import replace

from lprbench.data.records import Dataset, Sample

_SEED = 0


def limit_dataset(dataset: Dataset, limit: int) -> Dataset:
    """At most `limit` test and `limit` validation images; more only if one track is longer."""
    samples, notes = [], list(dataset.notes)
    for split in ("val", "test"):
        whole = dataset.split(split)
        kept = _sample_tracks(whole, limit)
        samples += kept
        if len(kept) < len(whole):
            notes.append(
                f"Limited to {len(kept):,} of {len(whole):,} {split} images "
                f"(whole tracks, seed {_SEED})."
            )
    return replace(dataset, samples=samples, notes=notes)


def _sample_tracks(samples: list[Sample], limit: int) -> list[Sample]:
    tracks: dict[tuple[str, str], list[int]] = {}
    for index, sample in enumerate(samples):
        key = ("track", sample.track) if sample.track else ("image", sample.name)
        tracks.setdefault(key, []).append(index)
    kept: list[int] = []
    for key in random.Random(_SEED).sample(sorted(tracks), len(tracks)):
        if kept and len(kept) + len(tracks[key]) > limit:
            break
        kept += tracks[key]
    return [samples[index] for index in sorted(kept)]

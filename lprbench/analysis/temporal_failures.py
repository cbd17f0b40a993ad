"""Paper K's Table 10 in numbers: frozen regions, and one wrong reading given again and again."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from lprbench.analysis.error_schema import TemporalFailures
from lprbench.results.pipeline import Box, FrameLabels, Sightings

MIN_RUN = 3
STILL_PX = 0.5
# Labels wobble too, so a plate has moved only from the distance at which jitter stops being stable.
MOVED_PX = 2.0


class _Seen(NamedTuple):
    sighting: int
    truths: Collection[str]
    """The texts that would be right."""
    label: Box | None


def temporal_failures(
    labels: FrameLabels,
    sightings: Sightings,
    matches: Sequence[int | None],
    form: Callable[[str], str],
) -> TemporalFailures:
    if labels.clips:
        tracks = _clip_tracks(labels, sightings)
    else:
        tracks = _labelled_tracks(labels, sightings, matches)
    frozen = [run for track in tracks for run in _still_runs(track, sightings) if _is_frozen(run)]
    by_detector = [r for r in frozen if sum(sightings.detected[s.sighting] for s in r) >= MIN_RUN]
    repeats = [length for track in tracks for length in _wrong_runs(track, sightings, form)]
    return TemporalFailures(
        frames=sum(map(len, tracks)),
        motion_known=not labels.clips,
        frozen_by_detector=sum(map(len, by_detector)),
        frozen_by_tracker=sum(map(len, frozen)) - sum(map(len, by_detector)),
        readings=sum(sightings.read[seen.sighting] for track in tracks for seen in track),
        repeated_wrong=sum(repeats),
        longest_repeat=max(repeats, default=None),
    )


def _clip_tracks(labels: FrameLabels, sightings: Sightings) -> list[list[_Seen]]:
    """Every box that reports a plate: one stuck on a sign is the very failure that is sought."""
    truths, tracks = labels.truths_by_sequence(), defaultdict(list)
    for at, (frame, track) in enumerate(zip(sightings.frames, sightings.tracks, strict=True)):
        sequence = labels.sequences[frame]
        if sightings.texts[at] and sequence in truths:
            tracks[sequence, track].append(_Seen(at, truths[sequence], None))
    return list(tracks.values())


def _labelled_tracks(
    labels: FrameLabels, sightings: Sightings, matches: Sequence[int | None]
) -> list[list[_Seen]]:
    """A track belongs to the plate that it last lay on, since a frozen box is left behind."""
    boxes = dict(zip(zip(labels.frames, labels.truths, strict=True), labels.boxes, strict=True))
    lies_on = dict(zip(matches, labels.truths, strict=True))
    owners: dict[tuple[int, int], str | None] = {}
    tracks = defaultdict(list)
    for at, (frame, track) in enumerate(zip(sightings.frames, sightings.tracks, strict=True)):
        key = labels.sequences[frame], track
        truth = owners[key] = lies_on.get(at, owners.get(key))
        if truth and (frame, truth) in boxes:
            tracks[key, truth].append(_Seen(at, [truth], boxes[frame, truth]))
    return list(tracks.values())


def _still_runs(track: list[_Seen], sightings: Sightings) -> Iterator[list[_Seen]]:
    """Frames in a row in which every edge of the box stays where it was in the first."""
    run = track[:1]
    for seen in track[1:]:
        first, at = run[0].sighting, seen.sighting
        edges = zip(sightings.boxes[first], sightings.boxes[at], strict=True)
        follows = sightings.frames[at] == sightings.frames[first] + len(run)
        if not follows or any(abs(before - now) > STILL_PX for before, now in edges):
            yield run
            run = []
        run.append(seen)
    yield run


def _is_frozen(run: list[_Seen]) -> bool:
    boxes = [seen.label for seen in run if seen.label]
    centres = [((x1 + x2) / 2, (y1 + y2) / 2) for x1, y1, x2, y2 in boxes]
    may_have_moved = not centres or any(math.dist(centres[0], c) >= MOVED_PX for c in centres)
    return len(run) >= MIN_RUN and may_have_moved


def _wrong_runs(
    track: list[_Seen], sightings: Sightings, form: Callable[[str], str]
) -> Iterator[int]:
    """Only fresh readings count: a text that the tracker kept is not the reader's repeating it."""
    right = set(map(form, track[0].truths))
    fresh = (form(sightings.raw_texts[s.sighting]) for s in track if sightings.read[s.sighting])
    for text, run in groupby(fresh):
        if text and text not in right and (length := len(list(run))) >= MIN_RUN:
            yield length

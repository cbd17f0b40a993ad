"""What each labelled plate of each frame read as: with no vote, the window's and its track's."""

from collections import defaultdict
from typing import NamedTuple

from lprbench.device.pipeline.sequences import Reading
from lprbench.device.pipeline.temporal_vote import TrackVote, likeness
from lprbench.results.matching import match_sightings
from lprbench.results.pipeline import FrameLabels, Sightings, Vote


class VotedTexts(NamedTuple):
    truths: list[str]
    texts: dict[Vote, list[str]]
    """Empty where the plate was missed."""
    frames_to_end: list[int]
    """For each plate that was not missed, the frames until its track ended."""


def voted_texts(labels: FrameLabels, sightings: Sightings) -> VotedTexts:
    """In a clip without boxes, a track's sightings belong to the plate that its text is like."""
    tracks = [
        (labels.sequences[frame], track)
        for frame, track in zip(sightings.frames, sightings.tracks, strict=True)
    ]
    votes: dict[tuple[int, int], TrackVote] = defaultdict(TrackVote)
    for at, track in enumerate(tracks):
        votes[track].add(Reading(sightings.raw_texts[at], sightings.raw_confidences[at]))
    track_texts = {track: vote.result().text for track, vote in votes.items()}
    ends = dict(zip(tracks, sightings.frames, strict=True))

    truths, matches = labels.truths, match_sightings(labels, sightings)
    if labels.clips:
        candidates = labels.truths_by_sequence()
        likest = {t: _likest(text, candidates.get(t[0], [])) for t, text in track_texts.items()}
        truths, matches = [likest[track] for track in tracks], list(range(len(tracks)))
    found = [match for match, truth in zip(matches, truths, strict=True) if truth]
    columns: dict[Vote, list[str]] = {
        "none": sightings.raw_texts,
        "window": sightings.texts,
        "track": [track_texts[track] for track in tracks],
    }
    return VotedTexts(
        [truth for truth in truths if truth],
        {
            vote: ["" if at is None else texts[at] for at in found]
            for vote, texts in columns.items()
        },
        [ends[tracks[at]] - sightings.frames[at] for at in found if at is not None],
    )


def _likest(text: str, truths: list[str]) -> str | None:
    fit, truth = max(((likeness(text, truth), truth) for truth in truths), default=(0, None))
    return truth if fit else None

"""The figures for a whole pipeline, from its sightings. Every text here is already normalised."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean
from typing import Any

import numpy as np

from lprbench.device.pipeline.boxes import pair_up
from lprbench.device.pipeline.passages import Passage, PassageLog
from lprbench.device.pipeline.temporal_vote import likeness
from lprbench.results.matching import indices_by_value, match_sightings
from lprbench.results.pipeline import (
    FrameLabels,
    PipelineAccuracy,
    PlateRates,
    Sightings,
    Vote,
    VoteAccuracy,
)
from lprbench.results.scoring import score_texts
from lprbench.results.voted_texts import VotedTexts, voted_texts


def score_pipeline(
    labels: FrameLabels, sightings: Sightings, tracking: Mapping[str, Any]
) -> PipelineAccuracy:
    """`tracking` is that part of the recipe. The labels must hold at least one text."""
    matches = match_sightings(labels, sightings)
    sequences = len(set(labels.sequences))
    moves = bool(labels.clips) or sequences < len(labels.sequences)
    by_track = _by_track(labels, sightings, matches, tracking) if moves else None
    rates = by_track if by_track and labels.clips else _by_frame(labels, sightings, matches)
    return PipelineAccuracy(
        **rates.model_dump(),
        counted_by="track" if labels.clips else "frame",
        frames=len(labels.images),
        sequences=sequences,
        one_label_a_frame=0 < len(labels.frames) == len(set(labels.frames)),
        by_track=by_track,
        voting=_voting(voted_texts(labels, sightings), tracking["window"]) if moves else {},
        tracking=dict(tracking),
    )


def _by_frame(
    labels: FrameLabels, sightings: Sightings, matches: Sequence[int | None]
) -> PlateRates:
    texts = ["" if match is None else sightings.texts[match] for match in matches]
    scored = [
        (truth, text, labels.group_of(labels.sequences[frame]))
        for truth, text, frame in zip(labels.truths, texts, labels.frames, strict=True)
        if truth
    ]
    # A plate with a box but no text is neither right, wrong nor false.
    return _rates(scored, sum(map(bool, sightings.texts)) - sum(map(bool, texts)))


def _by_track(
    labels: FrameLabels,
    sightings: Sightings,
    matches: Sequence[int | None],
    tracking: Mapping[str, Any],
) -> PlateRates:
    textless = {
        (sightings.frames[match], sightings.boxes[match])
        for match, truth in zip(matches, labels.truths, strict=True)
        if match is not None and not truth
    }
    truths_in = labels.truths_by_sequence()
    scored, false_plates = [], 0
    for sequence, start, passages in _passages(labels, sightings, tracking):
        truths = truths_in.get(sequence, [])
        fits = [[likeness(t, p.text) + (t == p.text) for p in passages] for t in truths]
        pairs = dict(pair_up(np.reshape(fits, (len(truths), len(passages))), least=0.01))
        scored += [
            (truth, passages[pairs[at]].text if at in pairs else "", labels.group_of(sequence))
            for at, truth in enumerate(truths)
        ]
        unpaired = (passages[at] for at in set(range(len(passages))) - set(pairs.values()))
        false_plates += sum((start + each.frame, each.box) not in textless for each in unpaired)
    return _rates(scored, false_plates)


def _passages(
    labels: FrameLabels, sightings: Sightings, tracking: Mapping[str, Any]
) -> Iterator[tuple[int, int, list[Passage]]]:
    """Each sequence, with its first frame and the plates that `lprbench read` would give."""
    seen_in = indices_by_value(sightings.frames)
    for sequence, frames in indices_by_value(labels.sequences).items():
        log = PassageLog(dict(tracking))
        over = [each for at in frames for each in log.add(map(sightings.row, seen_in[at]))]
        yield sequence, frames[0], over + log.finish()


def _rates(scored: Sequence[tuple[str, str, int]], false_plates: int) -> PlateRates:
    truths, texts, groups = zip(*scored, strict=True)
    scores = score_texts(truths, texts, groups).model_dump(include=set(PlateRates.model_fields))
    return PlateRates(**scores, missed=texts.count(""), false_plates=false_plates)


def _voting(voted: VotedTexts, window: int | None) -> dict[Vote, VoteAccuracy]:
    if not voted.truths:
        return {}
    delays: dict[Vote, float | None] = {"none": 0.0}
    if window:
        delays["window"] = (window - 1) / 2
    delays["track"] = fmean(voted.frames_to_end) if voted.frames_to_end else None
    wanted = set(VoteAccuracy.model_fields)
    return {
        vote: VoteAccuracy(
            **score_texts(voted.truths, voted.texts[vote]).model_dump(include=wanted),
            delay_frames=delay,
        )
        for vote, delay in delays.items()
    }

"""Which of a pipeline's sightings belongs to which labelled plate."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from lprbench.device.pipeline.boxes import iou_matrix, pair_up
from lprbench.results.pipeline import FrameLabels, Sightings

# The text is what is scored, and datasets box their plates tightly or loosely.
MIN_IOU = 0.2


def match_sightings(labels: FrameLabels, sightings: Sightings) -> list[int | None]:
    """For each labelled plate, the index of its sighting; None where no box lies on it."""
    matches: list[int | None] = [None] * len(labels.frames)
    seen_in = indices_by_value(sightings.frames)
    for frame, plates in indices_by_value(labels.frames).items():
        seen = seen_in[frame]
        overlap = iou_matrix(
            np.array([labels.boxes[index] for index in plates]),
            np.array([sightings.boxes[index] for index in seen]),
        )
        # A box that reports a plate comes before one that reports none.
        overlap += (overlap >= MIN_IOU) * [bool(sightings.texts[index]) for index in seen]
        for plate, sighting in pair_up(overlap, MIN_IOU):
            matches[plates[plate]] = seen[sighting]
    return matches


def indices_by_value(values: Iterable[int]) -> defaultdict[int, list[int]]:
    indices = defaultdict(list)
    for index, value in enumerate(values):
        indices[value].append(index)
    return indices

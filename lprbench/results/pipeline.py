"""What a whole pipeline found, and its figures."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple, Self

from pydantic import NonNegativeInt, model_validator

from lprbench.results.record import Record, Role

Box = tuple[float, float, float, float]
Vote = Literal["none", "window", "track"]


class LabelledFrame(NamedTuple):
    image: str
    plates: Sequence[tuple[Box, str | None]] = ()
    """Each plate's box, and its text if it has one."""


class LabelledSequence(NamedTuple):
    """Frames in order. A still image is a sequence of one."""

    frames: Sequence[LabelledFrame]
    clip_truths: Sequence[str] = ()
    """The plates of a clip that has no boxes."""
    group: int | None = None
    """Equal for sequences that show one vehicle. Give it for all or for none."""


def _require_equal_lengths(*columns: Sequence[object]) -> None:
    if len(set(map(len, columns))) > 1:
        raise ValueError("its columns differ in length")


class FrameLabels(Record):
    """The labels of the frames that pipelines ran on, as columns. Redacting drops it."""

    images: list[str]
    """One a frame, in running order. Other columns name a frame by its index here."""
    sequences: list[int]
    """One a frame: its sequence, counted from 0."""
    frames: list[NonNegativeInt]
    """This and the next two have one item a labelled plate."""
    boxes: list[Box]
    truths: list[str | None]
    clips: list[int] = []
    """This and the next have one item a plate of a clip without boxes: its sequence and text."""
    clip_truths: list[str] = []
    groups: list[int] = []
    """One a sequence, equal for those that are not independent. Empty if all are."""

    @classmethod
    def of(cls, sequences: Sequence[LabelledSequence]) -> Self:
        frames = [(at, frame) for at, each in enumerate(sequences) for frame in each.frames]
        plates = [(at, *plate) for at, (_, frame) in enumerate(frames) for plate in frame.plates]
        unboxed = [(at, text) for at, each in enumerate(sequences) for text in each.clip_truths]
        return cls(
            images=[frame.image for _, frame in frames],
            sequences=[sequence for sequence, _ in frames],
            frames=[frame for frame, _, _ in plates],
            boxes=[box for _, box, _ in plates],
            truths=[text for _, _, text in plates],
            clips=[sequence for sequence, _ in unboxed],
            clip_truths=[text for _, text in unboxed],
            groups=[each.group for each in sequences if each.group is not None],
        )

    def group_of(self, sequence: int) -> int:
        return self.groups[sequence] if self.groups else sequence

    def truths_by_sequence(self) -> dict[int, list[str]]:
        """Each text once, for the sequences that have any."""
        sequences = [*(self.sequences[frame] for frame in self.frames), *self.clips]
        pairs = zip(sequences, [*self.truths, *self.clip_truths], strict=True)
        truths: dict[int, list[str]] = {}
        for sequence, truth in dict.fromkeys(pairs):
            if truth:
                truths.setdefault(sequence, []).append(truth)
        return truths

    @model_validator(mode="after")
    def _columns_fit(self) -> Self:
        _require_equal_lengths(self.images, self.sequences)
        _require_equal_lengths(self.frames, self.boxes, self.truths)
        _require_equal_lengths(self.clips, self.clip_truths)
        if max(self.frames, default=-1) >= len(self.images):
            raise ValueError("a plate lies in a frame that is not listed")
        return self


# Each column of `Sightings`, with its key in a row of `device.pipeline.plates.Pipeline`.
_ROW_KEYS = {
    "tracks": "track",
    "boxes": "box",
    "detected": "detected",
    "read": "read",
    "raw_texts": "raw_text",
    "raw_confidences": "raw_confidence",
    "texts": "text",
    "confidences": "confidence",
}


class Sightings(Record):
    """Every box in every frame, as columns in running order. Redacting drops it."""

    frames: list[NonNegativeInt]
    """Indices into `FrameLabels.images`."""
    tracks: list[int]
    """Counted from 0 in each sequence."""
    boxes: list[Box]
    detected: list[bool]
    """False where the box was carried over from the frame before."""
    read: list[bool]
    """False where the box was not read, and the raw text is that of an earlier frame."""
    raw_texts: list[str]
    raw_confidences: list[float]
    texts: list[str]
    """After the vote over the window. An empty one reports no plate."""
    confidences: list[float]

    @classmethod
    def of(cls, frames: Iterable[Iterable[Mapping[str, Any]]]) -> Self:
        """From what the pipeline gave for each frame, in the order of `FrameLabels.images`."""
        columns: dict[str, list[Any]] = {name: [] for name in ("frames", *_ROW_KEYS)}
        for frame, rows in enumerate(frames):
            for row in rows:
                columns["frames"].append(frame)
                for name, key in _ROW_KEYS.items():
                    columns[name].append(row[key])
        return cls(**columns)

    def row(self, index: int) -> dict[str, Any]:
        """One sighting as the pipeline gave it."""
        return {key: getattr(self, name)[index] for name, key in _ROW_KEYS.items()}

    @model_validator(mode="after")
    def _columns_fit(self) -> Self:
        _require_equal_lengths(self.frames, *(getattr(self, name) for name in _ROW_KEYS))
        return self


class PlateRates(Record):
    n: int
    recognition_rate: float
    """Over all labelled plates, so a missed one counts as wrong."""
    recognition_rate_folded: float
    recognition_rate_interval: tuple[float, float] | None = None
    """95%, from resampling whole sequences and plate texts."""
    missed: int
    """Labelled plates for which nothing was reported."""
    false_plates: int
    """Reported plates that match no label."""


class VoteAccuracy(Record):
    n: int
    recognition_rate: float
    recognition_rate_folded: float
    character_accuracy: float
    cer: float
    delay_frames: float | None
    """(N - 1) / 2 for a window of N. For the whole track, the mean wait until it ends."""


class PipelineAccuracy(PlateRates):
    """Its rates are by frame where the labels have boxes, and else those of `by_track`."""

    counted_by: Literal["frame", "track"]
    frames: int
    sequences: int
    one_label_a_frame: bool = False
    """No frame has a second label, so some false plates may be real ones without a label."""
    by_track: PlateRates | None = None
    """Each plate once a sequence, as `lprbench read` reports it. None for still images."""
    voting: dict[Vote, VoteAccuracy] = {}
    """By frame. For clips without boxes, over the frames in which a labelled plate was tracked."""
    tracking: dict[str, Any] = {}
    """The recipe's settings."""
    role: Role | None = None

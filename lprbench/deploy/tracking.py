"""How a recipe follows plates through a video. `device.pipeline` carries it out."""

from typing import Annotated

from pydantic import Field, NonNegativeInt, PositiveInt

from lprbench.config import Config
from lprbench.models.contract import Fraction


class Tracking(Config):
    """The defaults were chosen on validation scenes, and suit 25 to 30 frames a second."""

    max_plate_px: PositiveInt | None = 180
    """A wider box in the detector's input leads to a second look from afar. None never does."""
    detect_every: PositiveInt = 8
    """Frames from one detection to the next. In between, boxes follow their plates' looks."""
    redetect_below: Fraction = 0.75
    """Detect at once if a reading's confidence falls below this share of that at detection."""
    sure_confidence: Fraction = 0.9
    """A reading this sure is kept until the next detection, in place of reading every frame."""
    min_confidence: Fraction = 0.2
    """A reading below this is dropped, since its box is most likely not a plate."""
    keep_frames: NonNegativeInt = 24
    """How long a track outlives its last detection."""
    window: Annotated[int, Field(ge=1, le=100)] | None = 5
    """The frames that vote on each frame's text. None for the whole track so far."""
    min_readings: PositiveInt = 3
    """A video reports only tracks that were read this often..."""
    min_track_confidence: Fraction = 0.25
    """...and whose vote is this sure."""
    join_frames: NonNegativeInt = 75
    """Tracks with like texts and at most this many frames between them are one plate."""

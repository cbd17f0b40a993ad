"""How a recipe follows plates through a video. `device.pipeline` carries it out."""

from pydantic import PositiveInt

from lprbench.config import Config


class Tracking(Config):
    detect_every: PositiveInt = 1
    window: PositiveInt | None = 5

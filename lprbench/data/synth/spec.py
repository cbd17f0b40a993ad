"""What to draw. This module is light, so that suites and recipes can hold a spec."""

from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from lprbench.config import Config

Kind = Literal["crops", "scenes", "sequences"]
Region = Literal["eu", "us", "br", "mercosur", "kr", "cn", "tw"]
Framing = Literal["tight", "loose", "tilted"]


class SynthSpec(Config):
    kind: Kind = "crops"
    regions: tuple[Region, ...] = Field(("eu", "us"), min_length=1)
    """Drawn equally often. Repeat one to draw it more."""
    seed: int = 0
    fonts: tuple[Path, ...] = ()
    """Folders of more typefaces. Together they set half of the plates, in equal shares."""
    framings: dict[Framing, float] = Field({"tight": 0.55, "loose": 0.25, "tilted": 0.2})
    """Relative weights. Scenes have no crop, so there only the share of `tilted` counts."""
    two_rows: float = Field(0.1, ge=0, le=1)
    """The share of two-row plates, in the regions that have them."""
    scene_width: int = Field(640, ge=256, le=4096)
    scene_height: int = Field(480, ge=256, le=4096)
    frames: int = Field(30, ge=2, le=10_000)
    """The length of one sequence."""

    @model_validator(mode="after")
    def _check_framings(self) -> Self:
        if min(self.framings.values(), default=0) < 0 or not any(self.framings.values()):
            raise ValueError("framings needs weights of 0 or more, and one above 0")
        return self

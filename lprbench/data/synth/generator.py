"""An endless, seeded supply of labelled images."""

from random import Random

import numpy as np

from lprbench.data.records import Plate, Split
from lprbench.data.synth.crops import draw_crop
from lprbench.data.synth.lettering import FlatPlate, letter
from lprbench.data.synth.regions import DESIGNS
from lprbench.data.synth.spec import Framing, SynthSpec
from lprbench.data.synth.typefaces import typefaces_for


class Generator:
    def __init__(self, spec: SynthSpec, split: Split) -> None:
        self.spec, self.split = spec, split
        characters = {c for region in spec.regions for c in DESIGNS[region].alphabet}
        self.alphabet = "".join(sorted(characters))
        self._typefaces = typefaces_for(self.alphabet, spec.fonts)

    def render(self, index: int) -> tuple[np.ndarray, tuple[Plate, ...]]:
        """RGB pixels and their plates, which depend only on the spec, the split and `index`."""
        rng = self._stream(index)
        image, plate = draw_crop(rng, self._plate(rng), self._framing(rng))
        return image, (plate,)

    def track(self, index: int) -> str | None:
        if self.spec.kind != "sequences":
            return None
        return f"{self.split}-{index // self.spec.frames:05}"

    def _stream(self, key: object) -> Random:
        return Random(f"{self.spec.seed}/{self.spec.kind}/{self.split}/{key}")

    def _plate(self, rng: Random) -> FlatPlate:
        design = DESIGNS[rng.choice(self.spec.regions)]
        blank = design.blank(rng, rng.random() < self.spec.two_rows)
        return letter(rng, blank, self._typefaces, self.split)

    def _framing(self, rng: Random) -> Framing:
        # Sorted, so that equal specs draw alike in whatever order their keys were written.
        names = sorted(self.spec.framings)
        return rng.choices(names, [self.spec.framings[name] for name in names])[0]

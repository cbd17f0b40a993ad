"""An endless, seeded supply of labelled images."""

from random import Random

import numpy as np

from lprbench.data.records import Plate, Split
from lprbench.data.synth.crops import draw_crop
from lprbench.data.synth.lettering import FlatPlate, letter
from lprbench.data.synth.regions import DESIGNS
from lprbench.data.synth.scenes import Pose, Subject, choose_pose, compose
from lprbench.data.synth.spec import Framing, SynthSpec
from lprbench.data.synth.street import draw_street
from lprbench.data.synth.typefaces import typefaces_for

Rendered = tuple[np.ndarray, tuple[Plate, ...]]
_Drive = tuple[np.ndarray, Subject, Pose, Pose]


class Generator:
    def __init__(self, spec: SynthSpec, split: Split) -> None:
        self.spec, self.split = spec, split
        characters = {c for region in spec.regions for c in DESIGNS[region].alphabet}
        self.alphabet = "".join(sorted(characters))
        self._typefaces = typefaces_for(self.alphabet, spec.fonts)
        self._latest_drive: dict[int, _Drive] = {}

    def render(self, index: int) -> Rendered:
        """RGB pixels and their plates, which depend only on the spec, the split and `index`."""
        rng = self._stream(index)
        if self.spec.kind == "sequences":
            return self._frame(rng, *divmod(index, self.spec.frames))
        if self.spec.kind == "scenes":
            return self._scene(rng)
        image, plate = draw_crop(rng, self._plate(rng), self._framing(rng))
        return image, (plate,)

    def track(self, index: int) -> str | None:
        if self.spec.kind != "sequences":
            return None
        return f"{self.split}-{index // self.spec.frames:05}"

    def _scene(self, rng: Random) -> Rendered:
        street = draw_street(rng, self.spec.scene_width, self.spec.scene_height)
        subjects = [self._subject(rng) for _ in range(rng.choice((1, 1, 2, 3)))]
        # Several vehicles fit only if they are further away.
        poses = [choose_pose(rng, each, street, rng.random() / len(subjects)) for each in subjects]
        return compose(rng, rng, street, list(zip(subjects, poses, strict=True)))

    def _frame(self, rng: Random, sequence: int, frame: int) -> Rendered:
        drive = self._latest_drive.get(sequence) or self._drive(sequence)
        self._latest_drive = {sequence: drive}
        street, subject, start, end = drive
        progress = frame / (self.spec.frames - 1)
        scale, x, y = (a + (b - a) * progress for a, b in zip(start, end, strict=True))
        light = self._stream(f"light/{sequence}")
        return compose(rng, light, street, [(subject, (scale, x, y))])

    def _drive(self, sequence: int) -> _Drive:
        """What a sequence's frames share: a street, a vehicle, and its first and last pose."""
        rng = self._stream(f"drive/{sequence}")
        street = draw_street(rng, self.spec.scene_width, self.spec.scene_height)
        subject = self._subject(rng)
        far, near = (choose_pose(rng, subject, street, rng.uniform(n, n + 0.3)) for n in (0, 0.5))
        return (street, subject, far, near) if rng.random() < 0.5 else (street, subject, near, far)

    def _stream(self, key: object) -> Random:
        return Random(f"{self.spec.seed}/{self.spec.kind}/{self.split}/{key}")

    def _subject(self, rng: Random) -> Subject:
        return Subject.around(rng, self._plate(rng), self._framing(rng) == "tilted")

    def _plate(self, rng: Random) -> FlatPlate:
        design = DESIGNS[rng.choice(self.spec.regions)]
        blank = design.blank(rng, rng.random() < self.spec.two_rows)
        return letter(rng, blank, self._typefaces, self.split)

    def _framing(self, rng: Random) -> Framing:
        # Sorted, so that equal specs draw alike in whatever order their keys were written.
        names = sorted(self.spec.framings)
        return rng.choices(names, [self.spec.framings[name] for name in names])[0]

"""Choosing, for each plate, typefaces that have all of its characters."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from random import Random

from lprbench.data.synth import fonts
from lprbench.data.synth.glyphs import LATIN, Glyphs, glyphs_of, with_crossed_q
from lprbench.errors import InputError

_USER_SHARE = 0.5


class Typefaces:
    def __init__(self, alphabet: str, folders: tuple[Path, ...]) -> None:
        beyond_latin = "".join(character for character in alphabet if character not in LATIN)
        latin = _faces(fonts.latin_fonts(), LATIN)
        self._standard = latin + [with_crossed_q(face) for face in latin]
        if beyond_latin:
            self._standard += _faces(fonts.cjk_fonts(), beyond_latin)
        self._folders = [_faces(fonts.fonts_in(folder), alphabet) for folder in folders]
        for folder, faces in zip(folders, self._folders, strict=True):
            if not faces:
                raise InputError(
                    f"No font in {folder} draws the characters of these plates. "
                    "Name another folder, or leave it out."
                )
        self._all = self._standard + [face for faces in self._folders for face in faces]
        missing = [c for c in beyond_latin if not any(c in face for face in self._all)]
        if missing:
            raise InputError(
                f"No typeface on this machine has '{missing[0]}'. {fonts.CJK_HINT}, "
                "or name a folder of fonts that have it with --fonts."
            )

    def pick(self, rng: Random, text: str) -> Glyphs:
        """A mask for each character: one typeface for the Latin ones, one for each other."""
        from_user = self._folders and rng.random() < _USER_SHARE
        preferred = rng.choice(self._folders) if from_user else self._standard
        latin = {character for character in text if character in LATIN}
        picked = {}
        for group in [latin, *({character} for character in text if character not in latin)]:
            face = rng.choice(_having(preferred, group) or _having(self._all, group))
            picked.update({character: face[character] for character in group})
        return picked


@cache
def typefaces_for(alphabet: str, folders: tuple[Path, ...]) -> Typefaces:
    return Typefaces(alphabet, folders)


def _faces(paths: Iterable[Path], alphabet: str) -> list[Glyphs]:
    return [face for path in paths if (face := glyphs_of(path, alphabet))]


def _having(faces: list[Glyphs], characters: set[str]) -> list[Glyphs]:
    return [face for face in faces if face.keys() >= characters]

"""What a page is made of, as plain data."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from matplotlib.figure import Figure

from lprbench.analysis.error_schema import GalleryPlate
from lprbench.report.table import Table


@dataclass(frozen=True)
class Chart:
    title: str
    draw: Callable[[], Figure]


class Card(NamedTuple):
    aim: str
    sentences: str
    figures: Sequence[tuple[str, str]] = ()
    """Each with what it is."""
    grounds: Sequence[str] = ()


@dataclass(frozen=True)
class Advice:
    device: str
    cards: Sequence[Card]
    caveats: Sequence[str]


class Tile(NamedTuple):
    plate: GalleryPlate
    picture: bytes | str
    """A PNG, or why there is none. Empty where none was asked for."""


@dataclass(frozen=True)
class Gallery:
    title: str
    tiles: Sequence[Tile]


@dataclass(frozen=True)
class Group:
    """Blocks under a heading that folds them away."""

    title: str
    blocks: Sequence["Block"]
    unfolded: bool = False


Block = str | Table | Chart | Advice | Gallery | Group
"""A `str` is a paragraph."""


@dataclass(frozen=True)
class Section:
    key: str
    title: str
    blocks: Sequence[Block]
    hint: str
    """How to get it, which is all that the page says of a section without blocks."""


@dataclass(frozen=True)
class Page:
    title: str
    preface: Sequence[str]
    privacy: str
    personal: bool
    sections: Sequence[Section]
    characters: str
    """Those of users' names, for which charts need typefaces."""

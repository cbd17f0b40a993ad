"""The keys of a suite that trains its own models: the datasets it knows, and what it trains."""

from typing import Annotated, Any

from pydantic import Field

from lprbench.config import Config
from lprbench.results.record import Role
from lprbench.training.recipe import TestShare

_Word = Annotated[str, Field(pattern=r"^\w[\w-]*$")]


class ExpectedDataset(Config):
    name: _Word
    role: Role = "intra"
    """A `cross` set is never trained on."""
    folders: tuple[_Word, ...] = ()
    """A folder is this set if its name holds one of these, or `name`."""
    layout: str | None = None
    """A layout that only this set has."""
    test_share: TestShare = 0.4
    """Held out of an `intra` set that has no test split."""


class TrainingGroup(Config):
    models: Annotated[tuple[str, ...], Field(min_length=1)]
    recipe: str
    """A preset or a YAML file."""
    variant: _Word
    settings: dict[str, Any] = Field(default_factory=dict)
    """Laid over the recipe."""
    each_dataset: bool = False
    """A model for each intra set, in place of one for all of them."""
    only: tuple[str, ...] = ()
    """The intra sets to use. Left empty, all."""
    vary: tuple[Annotated[dict[str, int], Field(min_length=1)], ...] = ()
    """A model for each of these changes to the architecture's options."""

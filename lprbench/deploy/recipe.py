"""A recipe folder: `recipe.json` and the exported files that it names."""

import json
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from lprbench.config import validate
from lprbench.deploy.fusion_rule import FusionRule
from lprbench.deploy.tracking import Tracking
from lprbench.device.runtimes import ADAPTERS
from lprbench.errors import InputError
from lprbench.files import file_sha256
from lprbench.models.contract import Contract
from lprbench.models.model import Provenance
from lprbench.results.record import Record
from lprbench.results.schema import Prediction

DEFAULT_RECIPE = Path(__file__).parent / "default"
RECIPE_FILE = "recipe.json"
_MAX_RECIPE_BYTES = 16 << 20

_FileName = Annotated[str, Field(pattern=r"^[^/\\.][^/\\]*$")]


class Part(Record):
    """One exported model."""

    label: str
    model: str
    runtime: str
    precision: str
    device: Literal["cpu", "cuda"] = "cpu"
    file: _FileName
    """The one that the runtime opens."""
    files: dict[_FileName, str]
    """That and its companions, each with its SHA-256."""
    contract: Contract
    weights_sha256: str
    provenance: Provenance | None
    params: int | None = None
    flops: int | None = None


class Recipe(Record):
    format_version: Literal[1] = 1
    name: str
    members: Annotated[list[Part], Field(min_length=1)]
    """The readers, best first."""
    fusion: FusionRule = FusionRule()
    detectors: list[Part] = []
    """One detector at one or more input shapes. An image takes the shape that fits it best."""
    tracking: Tracking = Tracking()
    predicted: Prediction | None = None

    @property
    def parts(self) -> list[Part]:
        return [*self.members, *self.detectors]

    @property
    def files(self) -> dict[str, str]:
        """Each once, with its SHA-256. Members that were joined into one graph share a file."""
        return {name: sha256 for part in self.parts for name, sha256 in part.files.items()}

    @model_validator(mode="after")
    def _parts_fit_together(self) -> Self:
        self.fusion.check_members(len(self.members))
        for task, parts in (("ocr", self.members), ("detection", self.detectors)):
            for part in parts:
                if part.contract.task != task:
                    raise ValueError(f"{part.label} is listed for {task}, which it cannot do")
                if part.file not in part.files:
                    raise ValueError(f"the files of {part.label} lack {part.file}")
                if (part.runtime, part.device) not in ADAPTERS:
                    raise ValueError(f"no runtime '{part.runtime}' runs on {part.device}")
        return self


def recipe_folder(name_or_path: str | Path | None) -> Path:
    """None and `default` are the shipped recipe."""
    if name_or_path in (None, "default"):
        return DEFAULT_RECIPE
    path = Path(str(name_or_path)).expanduser()
    return path.parent if path.name == RECIPE_FILE else path


def load_recipe(folder: Path) -> Recipe:
    recipe = read_recipe(folder)
    for name, sha256 in recipe.files.items():
        if not is_intact(folder / name, sha256):
            raise InputError(f"{folder / name} is missing or damaged. Copy the recipe again.")
    return recipe


def is_intact(path: Path, sha256: str) -> bool:
    return path.is_file() and file_sha256(path) == sha256


def read_recipe(folder: Path) -> Recipe:
    """Without checking the files that it names."""
    path = folder / RECIPE_FILE
    if not path.is_file() or path.stat().st_size > _MAX_RECIPE_BYTES:
        raise InputError(f"{folder} is not a recipe. Give a folder from 'lprbench fuse --save'.")
    try:
        content = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON ({error}). Correct or copy it again.") from None
    if isinstance(content, dict) and content.get("format_version", 1) != 1:
        raise InputError(
            f"{path} has format version {content['format_version']}, and this release reads "
            "version 1. Upgrade lprbench."
        )
    return validate(content, Recipe, str(path))

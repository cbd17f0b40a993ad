"""An artefact is a model's file in one format and precision, with a manifest beside it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from lprbench.files import file_sha256
from lprbench.models.contract import Contract
from lprbench.results.schema import Parity


class Manifest(BaseModel, frozen=True):
    """All that is needed to run the file and to say what it is."""

    format_version: Literal[1] = 1
    model: str
    trained: bool
    variant: str | None
    weights_sha256: str
    format: str
    precision: str
    file: str
    sha256: str
    size_bytes: int
    contract: Contract
    params: int | None
    flops: int | None
    uncounted_operators: tuple[str, ...]
    parity: Parity | None
    """None for a user's own file that was copied and not converted."""
    checked_on_real_plates: bool
    toolchain_sha256: str


@dataclass(frozen=True)
class Artefact:
    path: Path
    manifest: Manifest
    cached: bool


def manifest_path(artefact_path: Path) -> Path:
    return artefact_path.with_name(artefact_path.name + ".json")


def read_intact(path: Path) -> Artefact | None:
    """The artefact at `path`, unless it or its manifest is missing, changed or damaged."""
    try:
        manifest = Manifest.model_validate_json(manifest_path(path).read_bytes())
        intact = manifest.sha256 == file_sha256(path)
    except (FileNotFoundError, ValidationError):
        return None
    return Artefact(path, manifest, cached=True) if intact else None

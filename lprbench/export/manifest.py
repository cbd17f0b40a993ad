"""An artefact is a model's file in one format and precision, with a manifest beside it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from lprbench.files import file_sha256
from lprbench.models.contract import Contract
from lprbench.results.schema import Parity, Quantisation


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
    companions: dict[str, str] = {}
    """Further files that it needs, with their hashes."""
    size_bytes: int
    """Of all its files."""
    stamps: dict[str, tuple[int, int]] = {}
    """Each file's size and time of change. While those stand, it is not hashed again."""
    contract: Contract
    params: int | None
    flops: int | None
    uncounted_operators: tuple[str, ...]
    parity: Parity | None
    """None for a user's own file that was copied and not converted."""
    checked_on_real_plates: bool
    quantisation: Quantisation | None = None
    toolchain_sha256: str


@dataclass(frozen=True)
class Artefact:
    path: Path
    manifest: Manifest
    cached: bool


def manifest_path(artefact_path: Path) -> Path:
    return artefact_path.with_name(artefact_path.name + ".json")


def stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns


def read_intact(path: Path) -> Artefact | None:
    """The artefact at `path`, unless it or its manifest is missing, changed or damaged."""
    try:
        manifest = Manifest.model_validate_json(manifest_path(path).read_bytes())
        intact = all(
            stamp(file := path.with_name(name)) == manifest.stamps.get(name)
            or file_sha256(file) == sha256
            for name, sha256 in ({path.name: manifest.sha256} | manifest.companions).items()
        )
    except (FileNotFoundError, ValidationError):
        return None
    return Artefact(path, manifest, cached=True) if intact else None

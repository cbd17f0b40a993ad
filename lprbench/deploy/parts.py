"""From exported files to a recipe's parts."""

from typing import Literal

from lprbench.deploy.recipe import Part
from lprbench.export.formats import FORMATS
from lprbench.export.manifest import Manifest
from lprbench.models.model import Provenance


def part_of(
    manifest: Manifest,
    label: str,
    provenance: Provenance | None,
    device: Literal["cpu", "cuda"] = "cpu",
) -> Part:
    return Part(
        label=label,
        model=manifest.model,
        runtime=FORMATS[manifest.format].runtime,
        precision=manifest.precision,
        device=device,
        file=manifest.file,
        files={manifest.file: manifest.sha256} | manifest.companions,
        contract=manifest.contract,
        weights_sha256=manifest.weights_sha256,
        provenance=provenance,
        params=manifest.params,
        flops=manifest.flops,
    )

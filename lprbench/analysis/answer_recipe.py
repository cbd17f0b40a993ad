"""From a search's answer to a recipe of the very files that were measured."""

from collections.abc import Sequence
from pathlib import Path

from lprbench.analysis.pool import Member
from lprbench.analysis.search_schema import Answer
from lprbench.deploy.parts import part_of
from lprbench.deploy.recipe import Part, Recipe
from lprbench.errors import InputError
from lprbench.export.formats import FORMAT_OF_RUNTIME
from lprbench.export.manifest import Artefact, read_intact
from lprbench.models.model import Provenance
from lprbench.results.schema import Entry, Prediction, Result


def recipe_of(
    answer: Answer, result: Result, artefacts: Path, name: str
) -> tuple[Recipe, dict[str, Path]]:
    """The recipe, and where each of its files now lies."""
    parts, sources = parts_of(
        [*answer.members, *filter(None, [answer.detector])], result, artefacts
    )
    members, detectors = parts[: len(answer.members)], parts[len(answer.members) :]
    predicted = Prediction(
        platform=result.platform.title,
        latency_ms=answer.plan.predicted_ms,
        memory_bytes=answer.readers.memory_bytes,
        joules=answer.readers.joules,
        recognition_rate=answer.evidence.recognition_rate,
        folded=answer.rule.folded,
        chosen_on=answer.chosen_on_tests_of,
    )
    recipe = Recipe(
        name=name, members=members, fusion=answer.rule, detectors=detectors, predicted=predicted
    )
    return recipe, sources


def parts_of(
    members: Sequence[Member], result: Result, artefacts: Path
) -> tuple[list[Part], dict[str, Path]]:
    sources: dict[str, Path] = {}
    entries = (member.entry_among(result.entries) for member in members)
    return [_part(entry, artefacts, sources) for entry in entries], sources


def _part(entry: Entry, artefacts: Path, sources: dict[str, Path]) -> Part:
    artefact = _find(entry, artefacts)
    provenance = Provenance(
        variant=entry.variant or entry.label,
        trained_on=tuple(entry.trained_on),
        seed=entry.seed,
        seen=tuple(entry.seen),
    )
    on_gpu = entry.gpu or entry.runtime == "tensorrt" or "CUDA" in (entry.provider or "")
    part = part_of(artefact.manifest, entry.label, provenance, "cuda" if on_gpu else "cpu")
    # Checkpoints of one model have files of one name. OpenVINO's two must keep a common stem.
    prefix = f"{len(sources)}-" if part.files.keys() & sources.keys() else ""
    sources |= {prefix + name: artefact.path.with_name(name) for name in part.files}
    files = {prefix + name: sha256 for name, sha256 in part.files.items()}
    return part.model_copy(update={"file": prefix + part.file, "files": files})


def _find(entry: Entry, folder: Path) -> Artefact:
    for manifest in sorted(folder.glob("*/*.json")):
        # Reading a manifest is cheap, but checking a copied file means hashing it.
        if f'"{entry.artefact_sha256}"'.encode() in manifest.read_bytes():
            artefact = read_intact(manifest.with_suffix(""))
            if artefact and _is_that_of(entry, artefact):
                return artefact
    raise InputError(
        f"{folder} lacks the file that was measured for {entry.label} on {entry.runtime} in "
        f"{entry.precision}. Give the run's export folder as --artefacts, or run again."
    )


def _is_that_of(entry: Entry, artefact: Artefact) -> bool:
    """Files can be equal where contracts, precisions or OpenVINO's weights are not."""
    manifest = artefact.manifest
    found = (manifest.sha256, manifest.weights_sha256, manifest.precision, manifest.format)
    wanted = (entry.weights_sha256, entry.precision, FORMAT_OF_RUNTIME[entry.runtime])
    return found == (entry.artefact_sha256, *wanted)

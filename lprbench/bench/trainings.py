"""A suite's `train` section as recipes, each with the folder that only its weights go to."""

import hashlib
import io
import json
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import yaml

from lprbench.bench.expected_datasets import FoundDataset
from lprbench.bench.study_settings import TrainingGroup
from lprbench.errors import InputError, require_extra
from lprbench.files import write_atomically
from lprbench.models.architectures import find_architecture, resolve_options
from lprbench.models.catalogue import resolve_model
from lprbench.models.model import Model, Provenance
from lprbench.processes import describe_death
from lprbench.results.variants import Variant
from lprbench.training.outputs import Outputs
from lprbench.training.recipe import Recipe, load_recipe

_SET_BY_THE_SUITE = ("model", "variant", "datasets", "validate_on")


@dataclass(frozen=True)
class Training:
    model: str
    recipe: Recipe
    folder: Path
    """Named by a hash of the recipe and the data, so that other weights are never mistaken."""

    @property
    def label(self) -> str:
        return f"{self.model}@{self.recipe.variant}"

    def outputs(self, seed: int) -> Outputs:
        return Outputs.of_seed(self.folder, self.model, self.recipe.variant, seed)

    @property
    def missing_seeds(self) -> list[int]:
        runs = {seed: self.outputs(seed) for seed in self.recipe.seeds}
        return [
            seed for seed, run in runs.items() if run.state.exists() or not run.weights.exists()
        ]

    @property
    def checkpoints(self) -> list[Path]:
        """The finished ones."""
        missing = self.missing_seeds
        return [self.outputs(seed).weights for seed in self.recipe.seeds if seed not in missing]

    def stand_ins(self) -> Iterator[Model]:
        """For the missing seeds: enough to plan with, and never to be measured."""
        names = tuple(use.name or "" for use in self.recipe.datasets)
        for seed in self.missing_seeds:
            provenance = Provenance(variant=self.recipe.variant, trained_on=names, seed=seed)
            yield replace(resolve_model(self.model), provenance=provenance)

    def carry_out(self) -> str | None:
        """Why it failed, if it did. Its own process leaves nothing behind to disturb a timing."""
        file = self.folder / "recipe.yaml"
        content = self.recipe.model_dump(mode="json", exclude_defaults=True)
        write_atomically(file, yaml.safe_dump(content, allow_unicode=True, sort_keys=False))
        command = [sys.executable, "-Pm", "lprbench", "train", f"--recipe={file}"]
        process = subprocess.run(
            [*command, f"--out={self.folder}"],
            stdout=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        )
        # Its last words have gone to the terminal.
        death = describe_death(f"the training of {self.label}", process.returncode, io.BytesIO())
        return death if self.missing_seeds else None


def plan_training(
    group: TrainingGroup,
    model: str,
    options: dict[str, int],
    sets: Sequence[FoundDataset],
    folder: Path,
    source: str,
) -> Training:
    if taken := [key for key in _SET_BY_THE_SUITE if key in group.settings]:
        raise InputError(f"{source}: the suite itself sets '{taken[0]}'. Remove that key.")
    variant = Variant(group.variant, options, sets[0].expected.name if group.each_dataset else None)
    uses = [_use(each) for each in sets]
    own = {"model": model, "variant": str(variant), "datasets": uses, "validate_on": []}
    recipe = load_recipe(group.recipe, group.settings | own, source)
    recipe = recipe.model_copy(update={"options": recipe.options | options})
    resolve_options(model, recipe.options)
    if extra := find_architecture(model).extra:
        require_extra(*extra, purpose=model)
    # Without defaults, a key that a later release adds does not cost users their weights.
    identity = recipe.model_dump(mode="json", exclude={"datasets", "seeds"}, exclude_defaults=True)
    identity["datasets"] = {each.expected.name: each.learnt_sha256 for each in sets}
    identity["init"] = recipe.init and resolve_model(recipe.init).sha256
    digest = hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()
    return Training(model, recipe, folder / f"{model}-{variant}-{digest[:12]}")


def _use(found: FoundDataset) -> dict[str, Any]:
    assert found.source.path
    keys = found.source.model_dump(include={"name", "layout", "encoding", "test_share"})
    return keys | {"path": found.source.path.absolute()}

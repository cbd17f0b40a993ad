"""A suite with its models and data loaded. All bad input shows up here, before any work."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from lprbench import __version__
from lprbench.bench.planned_datasets import PlannedDataset, datasets_for, plan_datasets
from lprbench.bench.suite import Suite
from lprbench.data.records import Dataset
from lprbench.deploy.recipe import Recipe, load_recipe, recipe_folder
from lprbench.errors import InputError
from lprbench.export.calibration import load_calibration, without_test_plates
from lprbench.export.probe import ExportPlates
from lprbench.files import seal
from lprbench.models.catalogue import resolve_model
from lprbench.models.model import REFERENCE_VARIANT, Model


@dataclass(frozen=True)
class Plan:
    suite: Suite
    export_folder: Path
    models: dict[str, Model]
    """By label. The suite's `detector` is among them."""
    detector: str | None
    """Its label."""
    recipes: dict[Path, Recipe]
    datasets: list[PlannedDataset]
    calibration: Dataset | None

    @property
    def readers(self) -> dict[str, Model]:
        return {label: each for label, each in self.models.items() if each.contract.task == "ocr"}

    def plates_for(self, model: Model) -> ExportPlates:
        datasets = [planned.whole for planned in datasets_for(self.datasets, model.provenance)]
        if self.calibration:
            return ExportPlates(model, datasets, [self.calibration])
        # As in every choice, cross sets stay out while there are intra sets.
        roles = [planned.role_for(model.provenance) for planned in self.datasets]
        barred = "cross" if "intra" in roles else ""
        pairs = zip(self._untested, roles, strict=True)
        return ExportPlates(model, datasets, [each for each, role in pairs if role != barred])

    def sha256(self, *more: object) -> str:
        """Of all that was asked for. Pixels are compared later, once they have been read."""
        weights = [model.sha256 for model in self.models.values()]
        labels = [sorted(planned.fingerprints.items()) for planned in self.datasets]
        facts = (__version__, self.suite, weights, list(self.recipes.values()), labels, more)
        return seal(facts)

    @cached_property
    def _untested(self) -> list[Dataset]:
        datasets = [planned.whole for planned in self.datasets]
        return without_test_plates(datasets, datasets)


def make_plan(suite: Suite, export_folder: Path, stand_ins: Sequence[Model] = ()) -> Plan:
    """`stand_ins` are for weights that are yet to be trained. Such a plan is only to look at."""
    if suite.expects:
        raise InputError(
            f"The suite '{suite.name}' finds its datasets and trains its models first. "
            "Give it to the command 'lprbench run'."
        )
    models = resolve_models([*filter(None, [suite.detector]), *suite.models], stand_ins)
    detector = next(iter(models)) if suite.detector else None
    recipes = {folder: load_recipe(folder) for folder in map(recipe_folder, suite.recipes)}
    datasets = plan_datasets(suite)
    scored = [planned.whole for planned in datasets]
    tasks = {model.contract.task for model in models.values()}
    calibration = load_calibration(suite.calibrate, scored, tasks) if suite.calibrate else None
    plan = Plan(suite, export_folder, models, detector, recipes, datasets, calibration)
    _check(plan)
    return plan


def _check(plan: Plan) -> None:
    if plan.detector:
        detector = plan.models[plan.detector]
        if detector.contract.task != "detection" or not detector.trained:
            raise InputError(
                f"--detector {plan.detector} is not a trained plate detector. "
                "Give yolov12-n, or a detector's checkpoint."
            )
    if plan.suite.pipeline and not (plan.readers and all(r.trained for r in plan.readers.values())):
        raise InputError("A pipeline needs trained readers, and no others. Name them with --model.")
    names = Counter(recipe.name for recipe in plan.recipes.values())
    if repeated := [name for name, count in names.items() if count > 1]:
        raise InputError(
            f"Two recipes are named '{repeated[0]}'. Change the name in one's recipe.json."
        )


def resolve_models(references: Sequence[str], stand_ins: Sequence[Model] = ()) -> dict[str, Model]:
    """Each distinct model, under a label that tells it from the others."""
    distinct = {(model.name, model.sha256): model for model in map(resolve_model, references)}
    models = [*distinct.values(), *stand_ins]
    uses = Counter(label for model in models for label in _labels(model))
    return {min(_labels(model), key=lambda label: uses[label] > 1): model for model in models}


def _labels(model: Model) -> list[str]:
    """From the plainest to the one that no other weights have."""
    plain, seed = _plain_label(model), model.provenance.seed if model.provenance else None
    by_seed = [] if seed is None else [f"{plain}#seed{seed}"]
    return [plain, *by_seed, f"{plain}#{model.sha256[:6]}"]


def _plain_label(model: Model) -> str:
    variant = model.provenance.variant if model.provenance else REFERENCE_VARIANT
    name = model.name if variant in (REFERENCE_VARIANT, model.name) else f"{model.name}@{variant}"
    return name + model.size_suffix

"""What a suite has found, and what it is about to train."""

from typing import get_args

from lprbench.bench.expected_datasets import names_of
from lprbench.bench.study import Study
from lprbench.bench.trainings import Training
from lprbench.data.records import Split
from lprbench.report.table import Cell, Table, number

_COUNT = "{:,}".format


def study_tables(study: Study) -> list[Table]:
    trainings = Table(
        "Models",
        ["Model", "Length", "Seeds", "Status"],
        [_training_row(each) for each in study.trainings],
        study.notes,
    )
    return [_datasets(study), *([trainings] if study.trainings else [])]


def _datasets(study: Study) -> Table:
    rows: list[list[Cell]] = [
        [
            each.expected.name,
            "train and test" if each.trains else "test only",
            *(number(len(each.dataset.split(split)), _COUNT) for split in get_args(Split)),
            str(each.source.path),
        ]
        for each in study.found
    ]
    notes = [f"{each.expected.name}: {note}" for each in study.found for note in each.dataset.notes]
    if study.absent:
        notes.append(f"Absent: {names_of(study.absent)}.")
    columns = ["Dataset", "Use", "Train", "Val", "Test", "Folder"]
    return Table(f"Datasets of {study.suite.name}, in images", columns, rows, notes)


def _training_row(training: Training) -> list[Cell]:
    recipe, missing = training.recipe, training.missing_seeds
    length = f"{recipe.steps:,} steps" if recipe.steps else f"{recipe.epochs:,} epochs"
    begun = any(training.outputs(seed).state.exists() for seed in missing)
    status = "to resume" if begun else "to train"
    if 0 < len(missing) < len(recipe.seeds):
        status += f": seed {', '.join(map(str, missing))}"
    return [
        training.label,
        f"up to {length}" if recipe.patience else length,
        number(len(recipe.seeds)),
        status if missing else "trained",
    ]

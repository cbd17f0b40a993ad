"""A suite that trains its own models, fitted to the datasets that are present."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from lprbench.bench.expected_datasets import FoundDataset, find_datasets, names_of
from lprbench.bench.plan import Plan, make_plan
from lprbench.bench.study_settings import ExpectedDataset, TrainingGroup
from lprbench.bench.suite import Suite
from lprbench.bench.trainings import Training, plan_training
from lprbench.errors import InputError
from lprbench.models.architectures import find_architecture

# By decoder: the part of a `Plate` that it learns from, and what people call that.
_LEARNS_FROM = {
    "plate-boxes": ("box", "plate boxes"),
    "character-boxes": ("character_boxes", "character boxes"),
}
_TEXTS = ("text", "plate texts")


@dataclass(frozen=True)
class Study:
    suite: Suite
    found: list[FoundDataset]
    trainings: list[Training]
    notes: list[str]

    @property
    def absent(self) -> list[ExpectedDataset]:
        present = [each.expected for each in self.found]
        return [each for each in self.suite.expects if each not in present]

    @property
    def unfinished(self) -> list[Training]:
        return [training for training in self.trainings if training.missing_seeds]

    def plan(self, export_folder: Path) -> Plan:
        """To be run only once nothing is `unfinished`."""
        checkpoints = [str(path) for each in self.trainings for path in each.checkpoints]
        settled = {
            "models": (*checkpoints, *self.suite.models),
            "datasets": tuple(each.source for each in self.found),
            "expects": (),
            "train": (),
        }
        stand_ins = [model for each in self.trainings for model in each.stand_ins()]
        return make_plan(self.suite.model_copy(update=settled), export_folder, stand_ins)


def plan_study(suite: Suite, trained_folder: Path) -> Study:
    found = find_datasets(suite)
    if not found or (suite.train and not any(each.trains for each in found)):
        intra = [each for each in suite.expects if each.role == "intra"]
        raise InputError(
            f"The suite '{suite.name}' needs a dataset to train on. "
            f"Add --dataset PATH for one or more of: {names_of(intra)}."
        )
    trainings: dict[str, Training] = {}
    notes: list[str] = []
    for group in suite.train:
        source = f"The suite '{suite.name}', in the settings for {group.models[0]}"
        sets = [f for f in found if f.trains and (not group.only or f.expected.name in group.only)]
        for model in group.models:
            unions = list(_unions(group, model, sets, notes))
            for union, options in product(unions, group.vary or [{}]):
                new = plan_training(group, model, options, union, trained_folder, source)
                if trainings.setdefault(new.label, new) is not new:
                    raise InputError(
                        f"The suite '{suite.name}' trains {new.label} twice. "
                        "Give one of them another 'variant'."
                    )
    if suite.train and not trainings:
        raise InputError(f"Nothing can be trained. {' '.join(notes)} Add another --dataset.")
    notes += _overlaps(found)
    return Study(suite, found, list(trainings.values()), notes)


def _unions(
    group: TrainingGroup, model: str, sets: list[FoundDataset], notes: list[str]
) -> Iterator[list[FoundDataset]]:
    """The sets of each model to train. What cannot be trained gets a note."""
    label, called = _LEARNS_FROM.get(find_architecture(model).contract.decoder.kind, _TEXTS)
    usable = []
    for each in sets:
        if any(getattr(plate, label) for plate in each.training_plates):
            usable.append(each)
        else:
            notes.append(f"{model} is not trained on {each.expected.name}, which has no {called}.")
    if not sets:
        what = f"The sweep of {model}" if group.vary else model
        notes.append(f"{what} is left out: it needs {' or '.join(group.only)}.")
    if group.each_dataset:
        yield from ([each] for each in usable)
    elif usable:
        # A set that cannot teach the model still validates it.
        yield sets


def _overlaps(found: Sequence[FoundDataset]) -> Iterator[str]:
    """Training warns of the same among the sets that it is given."""
    learnt = {plate.text for each in found if each.trains for plate in each.training_plates}
    for each in (each for each in found if not each.trains):
        texts = [p.text for sample in each.dataset.split("test") for p in sample.plates if p.text]
        if count := sum(text in learnt for text in texts):
            yield (
                f"{count:,} of the {len(texts):,} test plates of {each.expected.name} have the "
                "text of a training plate, so it is not wholly unseen."
            )

"""The images that an entry's accuracy is taken on."""

from collections.abc import Iterator

from lprbench.bench.lineup import PlannedEntry
from lprbench.bench.order import ScoredSet
from lprbench.bench.planned_datasets import datasets_for
from lprbench.bench.staging import SCORED_SPLITS, StagedDataset
from lprbench.bench.stock import Stock, count_images, files_of
from lprbench.results.record import Role, ScoredSplit
from lprbench.results.schema import Entry

Scored = tuple[ScoredSet, list[str]]
"""With its files."""


def scored_sets(stock: Stock, planned: PlannedEntry, entry: Entry) -> Iterator[Scored]:
    """None for untrained weights. The entry gets a note for each dataset that would flatter it."""
    provenance = planned.provenance
    if provenance is None:
        return
    staged_as = {each.dataset.name: staged for each, staged in stock.datasets}
    for dataset in datasets_for([each for each, _ in stock.datasets], provenance):
        name = dataset.dataset.name
        staged = staged_as[name]
        if dataset.was_seen_by(provenance):
            entry.notes.append(
                f"Not scored on {name}: these weights were trained or chosen on those plates. "
                "Give it a dataset with a separate test split."
            )
            continue
        if staged.record.test_fingerprint in planned.chosen_on:
            entry.notes.append(f"It was chosen on the test plates of {name}, which flatters it.")
        yield from _of_dataset(staged, entry.task, dataset.role_for(provenance))


def _of_dataset(staged: StagedDataset, task: str, role: Role | None) -> Iterator[Scored]:
    def scored(split: ScoredSplit, files: list[str], **more: object) -> Scored:
        about = {"dataset": staged.record.name, "split": split, "role": role}
        return ScoredSet.model_validate(about | more | {"images": count_images(files)}), files

    for split in SCORED_SPLITS:
        files = files_of(staged, split, task)
        labelled = {"detection": any(staged.splits[split].boxes), "pipeline": bool(files)}
        if labelled.get(task, split in staged.record.plates):
            yield scored(split, files)
    for level, sweep in enumerate(staged.sweeps if task in ("ocr", "ensemble") else ()):
        yield scored("test", sweep.files, displaced=(level, sweep.kind, sweep.pixels))

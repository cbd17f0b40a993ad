"""A suite's datasets, and what each is to a given set of weights."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from lprbench.bench.sampling import limit_dataset
from lprbench.bench.suite import Suite
from lprbench.data.records import Dataset, Split, fingerprint
from lprbench.errors import InputError
from lprbench.models.model import Provenance
from lprbench.results.record import Role


@dataclass(frozen=True)
class PlannedDataset:
    dataset: Dataset
    whole: Dataset
    """Before any limit, which must not change how a model is exported."""
    role: Role | None
    fingerprints: dict[Split, str]
    """Taken before any limit, so that they match what a checkpoint says it has seen."""
    own_name: str
    """The name that training would have recorded, whatever the suite calls it."""
    uncut_fingerprint: str | None
    """Of all its images, where the suite may have cut the test split out of them."""
    scores_cross: bool

    def was_seen_by(self, provenance: Provenance) -> bool:
        """Whether the plates to be scored trained or chose these weights."""
        # A set without splits trained whole, and one corrected label changes its fingerprint.
        same_set = not self.dataset.has_splits and self.own_name in provenance.trained_on
        seen = provenance.seen
        other_cut = self.uncut_fingerprint in seen and self.fingerprints.get("train") not in seen
        return self.fingerprints["test"] in seen or other_cut or (same_set and not self.role)

    def role_for(self, provenance: Provenance | None) -> Role | None:
        if self.role or not (provenance and provenance.trained_on):
            return self.role
        seen = {split for split, each in self.fingerprints.items() if each in provenance.seen}
        # `us-crops/test` and `us-crops/train` are splits of one dataset.
        names = {name.partition("/")[0] for name in (self.own_name, self.dataset.name)}
        if "train" in seen or any(n.partition("/")[0] in names for n in provenance.trained_on):
            return "intra"
        # A set that chose the weights was not trained on, but neither is it unseen.
        return None if seen else "cross"


def datasets_for(
    datasets: Sequence[PlannedDataset], provenance: Provenance | None
) -> list[PlannedDataset]:
    """Those that the suite wants these weights to meet."""
    wanted = [
        each for each in datasets if each.scores_cross or each.role_for(provenance) == "intra"
    ]
    return wanted or list(datasets)


def plan_datasets(suite: Suite) -> list[PlannedDataset]:
    planned: dict[str, PlannedDataset] = {}
    for source in suite.datasets:
        dataset = source.load()
        own_name, dataset.name = dataset.name, source.name or dataset.name
        if dataset.name in planned:
            raise InputError(
                f"Two datasets are named '{dataset.name}'. Rename a folder, or list them in a "
                "suite with a 'name' each."
            )
        if not dataset.split("test"):
            dataset = _as_test_split(dataset)
        splits = {sample.split for sample in dataset.samples}
        prints = {split: fingerprint(dataset.split(split)) for split in splits}
        limited = limit_dataset(dataset, suite.limit) if suite.limit else dataset
        uncut = fingerprint(dataset.samples) if source.test_share else None
        planned[dataset.name] = PlannedDataset(
            limited, dataset, source.role, prints, own_name, uncut, suite.score_cross
        )
    return list(planned.values())


def _as_test_split(dataset: Dataset) -> Dataset:
    """Someone who names a lone training or validation folder wants those plates scored."""
    splits = " and ".join(sorted({sample.split for sample in dataset.samples}))
    note = f"There is no test split, so its {splits} plates were scored. Models may have seen them."
    samples = [replace(sample, split="test") for sample in dataset.samples]
    return replace(dataset, samples=samples, notes=[*dataset.notes, note])

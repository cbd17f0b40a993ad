"""All that a result offers to deploy, each kind as a list to choose from."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import product
from statistics import fmean

from lprbench.analysis.pool import Pool
from lprbench.analysis.rating import Rater
from lprbench.analysis.result_pool import pool_of_entries
from lprbench.analysis.search_schema import Plan, Search
from lprbench.report.page.pick import Basis, Pick
from lprbench.report.page.runs import Run
from lprbench.results.schema import Entry


def planned(run: Run, search: Search, plan: Plan) -> Pick:
    voters = {member.name: member for member in search.members}
    readers = [voters[name].entry_among(run.measured) for name in plan.run_shares]
    rates = plan.selection_rate, plan.recognition_rate
    basis, datasets = _basis(search.chosen_on.split), list(plan.recognition_rate_by_dataset)
    return Pick(readers, None, *rates, plan.predicted_ms, basis, datasets, plan)


def single_readers(run: Run) -> list[Pick]:
    return _alone(run.pool, [member.entry_among(run.measured) for member in run.pool.members])


def behind_detectors(run: Run, picks: list[Pick]) -> list[Pick]:
    """For frames of one plate. A detector that cut the crops has its misses in their rates."""
    detectors = run.pool.detectors
    flattered = len(detectors) > 1 and detectors[0].chosen_on == "test"
    entries = [(each, each.entry_among(run.measured)) for each in detectors]
    return [
        replace(
            pick,
            detector=entry,
            selection_rate=pick.selection_rate * _share(found.selection_recall),
            rate=pick.rate * _share(found.recall),
            latency_ms=pick.latency_ms + _ms(entry),
            basis="test" if flattered else pick.basis,
            estimated=found.recall is not None,
        )
        for pick, (found, entry) in product(picks, entries)
    ] or picks


def single_detectors(run: Run) -> list[Pick]:
    scored = [(each.entry_among(run.measured), each) for each in run.pool.detectors]
    datasets = _shared([entry.detection or {} for entry, _ in scored])
    return [
        Pick([], entry, d.selection_recall, d.recall, _ms(entry), _basis(d.chosen_on), datasets)
        for entry, d in scored
        if d.recall is not None and d.selection_recall is not None
    ]


def measured_ensembles(run: Run) -> list[Pick]:
    entries = [entry for entry in _timed(run) if entry.task == "ensemble" and entry.readings]
    return _alone(pool_of_entries(run.result, entries, {}), entries)


def measured_pipelines(run: Run) -> list[Pick]:
    """They are scored on test plates only."""
    entries = [entry for entry in _timed(run) if entry.pipeline]
    scores = [entry.pipeline or {} for entry in entries]
    if not (shared := _shared(scores)):
        return []
    rates = (fmean(each[name].recognition_rate for name in shared) for each in scores)
    return [
        Pick([entry], None, rate, rate, _ms(entry), "test", shared)
        for entry, rate in zip(entries, rates, strict=True)
    ]


def _alone(pool: Pool, entries: Sequence[Entry]) -> list[Pick]:
    if not entries or not any(plates.split == "test" for plates in pool.plate_sets):
        return []
    rater = Rater(pool.plate_sets, folded=False)
    basis, datasets = _basis(rater.chosen_on.split), [each.name for each in rater.datasets]
    rated = rater.rate([(row,) for row in range(len(entries))], ["hc"]).values()
    return [
        Pick([entry], None, each.selection_rate, each.recognition_rate, _ms(entry), basis, datasets)
        for entry, each in zip(entries, rated, strict=True)
    ]


def _timed(run: Run) -> list[Entry]:
    return [entry for entry in run.measured if entry.trained and entry.latency_ms]


def _basis(split: str | None) -> Basis:
    return "validation" if split == "val" else "test"


def _shared(scores: Sequence[Collection[str]]) -> list[str]:
    return [name for name in next(iter(scores), ()) if all(name in each for each in scores)]


def _share(recall: float | None) -> float:
    return 1 if recall is None else recall


def _ms(entry: Entry) -> float:
    assert entry.latency_ms, "only timed entries are picked"
    return entry.latency_ms.mean

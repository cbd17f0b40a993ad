"""What to deploy on one device: the most accurate, and the fastest that loses little to it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from lprbench.analysis.comparison_figures import scores_of
from lprbench.analysis.lineup import MAX_ENTRY_LOSS, RATE_DIGITS
from lprbench.analysis.search_schema import Search
from lprbench.report.page import pick_options as options_of
from lprbench.report.page.pick import Pick
from lprbench.report.page.runs import Run

LITTLE_LOSS = 0.02
"""How far below the best rate, on the plates that choices are made on, the fast pick may be."""

_MS_DIGITS = 6


class Picks(NamedTuple):
    best: Pick
    fast: Pick | None
    """None where nothing faster loses little."""
    search: Search | None = None
    own_datasets: bool = False
    """Whether these are of the models for some datasets, while other datasets have others."""


def picks_of(run: Run) -> Iterator[Picks]:
    """Among its models, then among its measured ensembles, and then among its pipelines."""
    if run.pool.members or not (parts := _by_datasets(run)):
        yield from _among_models(run)
    else:
        yield from (p._replace(own_datasets=True) for each in parts for p in _among_models(each))
    yield from _chosen(run, options_of.measured_ensembles(run))
    yield from _chosen(run, options_of.measured_pipelines(run))


def _by_datasets(run: Run) -> list[Run]:
    """Where each dataset has models of its own, as in Paper K. Otherwise none."""
    groups = defaultdict(list)
    for entry in run.measured:
        if not entry.composition and (scores := scores_of(entry)):
            groups[frozenset(scores)].append(entry)
    results = [run.result.model_copy(update={"entries": each}) for each in groups.values()]
    return [replace(run, result=each) for each in results] if len(results) > 1 else []


def _among_models(run: Run) -> Iterator[Picks]:
    if isinstance(run.search, Search):
        yield _searched(run, run.search)
    elif readers := options_of.single_readers(run):
        yield from _chosen(run, options_of.behind_detectors(run, readers))
    else:
        yield from _chosen(run, options_of.single_detectors(run))


def _searched(run: Run, search: Search) -> Picks:
    answer = search.answer
    checked = replace(
        options_of.planned(run, search, answer.plan),
        rate=answer.evidence.recognition_rate,
        basis=answer.evidence.method or "test",
    )
    detector = answer.detector and answer.detector.entry_among(run.measured)
    [best] = (p for p in options_of.behind_detectors(run, [checked]) if p.detector is detector)
    frontier = [options_of.planned(run, search, plan) for plan in search.plans]
    return Picks(best, _fast(best, options_of.behind_detectors(run, frontier)), search)


def _chosen(run: Run, options: list[Pick]) -> Iterator[Picks]:
    if len(options) == 1:
        options = [replace(options[0], basis="no choice")]
    options = [replace(p, basis="test") if _was_chosen_on_tests(p, run) else p for p in options]
    if options:
        # As in a search, a slower entry is not worth the odd plate.
        best = _fastest(options, max(each.selection_rate for each in options) - MAX_ENTRY_LOSS)
        yield Picks(best, _fast(best, options))


def _was_chosen_on_tests(pick: Pick, run: Run) -> bool:
    """By the search that saved its recipe."""
    made_of = pick.parts[-1].composition
    chosen_on = made_of.predicted.chosen_on if made_of and made_of.predicted else []
    scored = (dataset for dataset in run.result.datasets if dataset.name in pick.datasets)
    return any(each.test_fingerprint in chosen_on or each.sha256 in chosen_on for each in scored)


def _fast(best: Pick, options: list[Pick]) -> Pick | None:
    faster = [each for each in options if round(each.latency_ms - best.latency_ms, _MS_DIGITS) < 0]
    fast = _fastest([best, *faster], best.selection_rate - LITTLE_LOSS)
    return None if fast is best else fast


def _fastest(options: list[Pick], floor: float) -> Pick:
    enough = (each for each in options if round(each.selection_rate - floor, RATE_DIGITS) >= 0)
    return min(enough, key=lambda each: (each.latency_ms, -each.selection_rate))

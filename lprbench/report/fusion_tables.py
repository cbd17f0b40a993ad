"""A fusion in the terminal: Paper F's Tables 3 to 6."""

from collections.abc import Iterator
from statistics import fmean
from textwrap import fill

from rich.table import Table

from lprbench.analysis.fusion_schema import Ensemble, Fusion, Ranking, Rates, TestedDataset, best_of
from lprbench.report.cells import make_table, milliseconds, percent, three_digits
from lprbench.report.fusion_wording import chosen_on, entries_used

_DATASETS_A_TABLE = 3
_BY_ROLE = {
    "intra": "sets that were trained on (Paper F, Table 3)",
    "cross": "sets never seen (Paper F, Table 5)",
    None: "sets that are neither intra nor cross",
}


def fusion_tables(fusion: Fusion) -> Iterator[tuple[str, Table]]:
    """Each table with its heading, which is kept apart so that it need not fit the table."""
    rate = "Folded recognition rate" if fusion.folded else "Recognition rate"
    first = fusion.rankings[0]
    yield (
        f"{rate} of the top models by {first} (laid out as Paper F's Table 4)",
        _strategies(fusion, first),
    )
    for ranking in fusion.rankings:
        if any(member.latency_ms for member in fusion.members):
            yield (
                f"Speed of the top models by {ranking} (laid out as Paper F's Table 6)",
                _speed(fusion, ranking),
            )
    roles = {dataset.role for dataset in fusion.datasets}
    for role, sets in _BY_ROLE.items():
        datasets = [dataset for dataset in fusion.datasets if dataset.role == role]
        heading = f"{rate} on {'the test plates' if roles == {None} else sets}"
        # More columns than this would not fit a terminal.
        for start in range(0, len(datasets), _DATASETS_A_TABLE):
            yield heading, _datasets(fusion, datasets, start)


def verdict(fusion: Fusion) -> list[str]:
    best, single = fusion.best, fusion.members[0]
    rates = "folded rates" if fusion.folded else "rates"
    return [
        *entries_used(fusion),
        f"Chosen on {chosen_on(fusion)}; {rates} are of test plates:",
        f"  Best model: {single.name}, {_score(single.recognition_rate, single.fps)}",
        f"  Best ensemble: top {len(best.models)} by {best.ranking} with {best.strategy}, "
        f"{_score(best.recognition_rate, best.fps)}",
    ]


def _score(rate: float, fps: float | None) -> str:
    return percent(rate) if fps is None else f"{percent(rate)} at {three_digits(fps)} FPS"


def _strategies(fusion: Fusion, ranking: Ranking) -> Table:
    columns = [fusion.prefixes(ranking, strategy) for strategy in fusion.strategies]
    rows = [
        [_newcomer(prefix[0]), *(percent(ensemble.recognition_rate) for ensemble in prefix)]
        for prefix in zip(*columns, strict=True)
    ]
    return make_table(["Models"], fusion.strategies, rows)


def _speed(fusion: Fusion, ranking: Ranking) -> Table:
    members = {member.name: member for member in fusion.members}
    rows = []
    for ensemble in fusion.prefixes(ranking, fusion.featured_strategy):
        member = members[ensemble.models[-1]]
        rows.append(
            [
                _newcomer(ensemble),
                percent(ensemble.recognition_rate),
                milliseconds(member.latency_ms),
                three_digits(member.fps),
                milliseconds(ensemble.latency_ms),
                three_digits(ensemble.fps),
            ]
        )
    figures = [fusion.featured_strategy, "Alone\nms", "Alone\nFPS", "Fused\nms", "Fused\nFPS"]
    return make_table(["Models"], figures, rows)


def _datasets(fusion: Fusion, datasets: list[TestedDataset], start: int) -> Table:
    """Each model, then each strategy's best ensemble. The last table of a role has its mean."""
    readers: list[tuple[str, Rates]] = [(member.name, member) for member in fusion.members]
    for strategy in fusion.strategies:
        best = best_of(each for each in fusion.ensembles if each.strategy == strategy)
        readers.append((f"{strategy}, top {len(best.models)} by {best.ranking}", best))
    shown = datasets[start : start + _DATASETS_A_TABLE]
    columns = {f"{fill(each.name, 14)}\nn={each.n:,}": [each] for each in shown}
    if len(datasets) > 1 and shown[-1] is datasets[-1]:
        columns[f"Mean of {len(datasets)}"] = datasets
    rows = (
        [name, *(percent(_mean_rate(rates, column)) for column in columns.values())]
        for name, rates in readers
    )
    return make_table(["Model or ensemble"], list(columns), rows)


def _mean_rate(rates: Rates, datasets: list[TestedDataset]) -> float:
    return fmean(rates.recognition_rate_by_dataset[each.name] for each in datasets)


def _newcomer(ensemble: Ensemble) -> str:
    size = len(ensemble.models)
    return f"Top {size} ({'+ ' if size > 1 else ''}{ensemble.models[-1]})"

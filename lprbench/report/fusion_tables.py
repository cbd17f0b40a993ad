"""A fusion in the terminal: Paper F's Tables 4 and 6, and the best ensemble by dataset."""

from collections.abc import Iterator

from rich.table import Table

from lprbench.analysis.fusion_schema import Ensemble, Fusion, Ranking
from lprbench.report.cells import make_table, milliseconds, percent, three_digits
from lprbench.report.fusion_wording import chosen_on, entries_used


def fusion_tables(fusion: Fusion) -> Iterator[tuple[str, Table]]:
    """Each table with its heading, which is kept apart so that it need not fit the table."""
    rate = "Folded recognition rate" if fusion.folded else "Recognition rate"
    first = fusion.rankings[0]
    yield f"{rate} of the top models by {first} (Paper F, Table 4)", _strategies(fusion, first)
    for ranking in fusion.rankings:
        if any(member.latency_ms for member in fusion.members):
            yield (
                f"Speed of the top models by {ranking} (Paper F, Table 6)",
                _speed(fusion, ranking),
            )
    yield f"{rate} on the test plates", _datasets(fusion)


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


def _datasets(fusion: Fusion) -> Table:
    pair = (fusion.members[0], fusion.best)
    rows = [
        [
            f"{dataset.name} ({dataset.role})" if dataset.role else dataset.name,
            f"{dataset.n:,}",
            *(percent(each.recognition_rate_by_dataset[dataset.name]) for each in pair),
        ]
        for dataset in fusion.datasets
    ]
    roles = {dataset.role for dataset in fusion.datasets}
    means = {
        "Mean of intra sets": [each.recognition_rate_intra for each in pair],
        "Mean of cross sets": [each.recognition_rate_cross for each in pair],
    }
    if len(roles) > 1:
        rows += [
            [name, "", *map(percent, rates)] for name, rates in means.items() if None not in rates
        ]
    if len(fusion.datasets) > 1:
        rows.append(["Mean", "", *(percent(each.recognition_rate) for each in pair)])
    return make_table(["Dataset"], ["Plates", "Best model", "Best ensemble"], rows)


def _newcomer(ensemble: Ensemble) -> str:
    size = len(ensemble.models)
    return f"Top {size} ({'+ ' if size > 1 else ''}{ensemble.models[-1]})"

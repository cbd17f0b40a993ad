"""A fusion in the terminal: Paper F's Tables 4 and 6, and the best ensemble by dataset."""

from collections.abc import Iterator, Sequence

from rich import box
from rich.table import Table
from rich.text import Text

from lprbench.analysis.fusion_schema import Ensemble, Fusion, Ranking
from lprbench.report.fusion_wording import MISSING, chosen_on, entries_used, percent, printable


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
    return [
        *entries_used(fusion),
        f"Chosen on {chosen_on(fusion)}:",
        f"  Best model: {single.name}, {_score(single.recognition_rate, single.fps)}",
        f"  Best ensemble: top {len(best.models)} by {best.ranking} with {best.strategy}, "
        f"{_score(best.recognition_rate, best.fps)}",
    ]


def _score(rate: float, fps: float | None) -> str:
    return percent(rate) if fps is None else f"{percent(rate)} at {_per_second(fps)} FPS"


def _strategies(fusion: Fusion, ranking: Ranking) -> Table:
    columns = [fusion.prefixes(ranking, strategy) for strategy in fusion.strategies]
    rows = [
        [_newcomer(prefix[0]), *(percent(ensemble.recognition_rate) for ensemble in prefix)]
        for prefix in zip(*columns, strict=True)
    ]
    return _table("Models", fusion.strategies, rows)


def _speed(fusion: Fusion, ranking: Ranking) -> Table:
    members = {member.name: member for member in fusion.members}
    rows = []
    for ensemble in fusion.prefixes(ranking, fusion.featured_strategy):
        member = members[ensemble.models[-1]]
        rows.append(
            [
                _newcomer(ensemble),
                percent(ensemble.recognition_rate),
                _milliseconds(member.latency_ms),
                _per_second(member.fps),
                _milliseconds(ensemble.latency_ms),
                _per_second(ensemble.fps),
            ]
        )
    figures = [fusion.featured_strategy, "Alone\nms", "Alone\nFPS", "Fused\nms", "Fused\nFPS"]
    return _table("Models", figures, rows)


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
    return _table("Dataset", ["Plates", "Best model", "Best ensemble"], rows)


def _newcomer(ensemble: Ensemble) -> str:
    size = len(ensemble.models)
    return f"Top {size} ({'+ ' if size > 1 else ''}{ensemble.models[-1]})"


def _milliseconds(value: float | None) -> str:
    return MISSING if value is None else f"{value:.{3 if value < 1 else 2}f}"


def _per_second(value: float | None) -> str:
    if value is None:
        return MISSING
    return f"{value:.0f}" if value >= 100 else f"{value:#.3g}"


def _table(subject: str, figures: Sequence[str], rows: Sequence[Sequence[str]]) -> Table:
    """Names wrap when the terminal is narrow, so that figures keep their width."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    table.add_column(subject, overflow="fold")
    for header in figures:
        table.add_column(header, justify="right", no_wrap=True, overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    return table

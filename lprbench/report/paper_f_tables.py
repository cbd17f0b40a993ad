"""Paper F's Tables 3 to 6: each measured row, and under it the published one."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from lprbench.analysis.fusion import check_pool, fuse_pool
from lprbench.analysis.fusion_schema import Ensemble, Fusion, Ranking, Rates, best_of
from lprbench.analysis.published import PublishedRow, published_tables
from lprbench.analysis.result_pool import pool_from_result
from lprbench.errors import InputError
from lprbench.report.cells import milliseconds, percent, three_digits
from lprbench.report.fusion_wording import chosen_on, entries_used
from lprbench.report.table import Cell, Table, number
from lprbench.results.record import Role
from lprbench.results.schema import Result

_TEST_PLATES: dict[Role, dict[str, int]] = {
    "intra": {
        "Caltech-Cars": 46,
        "EnglishLP": 102,
        "UCSD-Stills": 60,
        "ChineseLP": 161,
        "AOLP": 687,
        "SSIG-SegPlate": 804,
        "UFPR-ALPR": 1800,
        "RodoSol-ALPR": 8000,
    },
    "cross": {"OpenALPR-EU": 108, "PKU": 2253, "CD-HARD": 104, "CLPD": 1200},
}
_MEASURED, _PUBLISHED = "measured", "published"


def paper_f_tables(result: Result) -> Iterator[Table]:
    pool = pool_from_result(result)
    try:
        check_pool(pool)
    except InputError as error:
        yield Table("Paper F's tables cannot be made", notes=[str(error)])
        return
    fusion = fuse_pool(pool)
    yield _by_dataset(fusion, "intra", 3, "sets that were trained on")
    yield _by_strategy(fusion)
    yield _by_dataset(fusion, "cross", 5, "sets never seen")
    yield from (_by_speed(fusion, ranking) for ranking in fusion.rankings)
    left_out = [f"{name} is left out: {why}." for name, why in fusion.left_out.items()]
    choice = (
        f"Rankings and ensembles were chosen on {chosen_on(fusion)}; the paper chose on its test "
        "plates. It was timed on a Quadro RTX 8000."
    )
    notes = [choice, *entries_used(fusion), *left_out, *fusion.notes]
    yield Table("How Paper F's tables were made", notes=notes)


def _by_dataset(fusion: Fusion, role: Role, table: int, what: str) -> Table:
    title, papers = f"Paper F, Table {table}: recognition rate on {what}", _TEST_PLATES[role]
    counts = {each.name: each.n for each in fusion.datasets if each.role == role}
    absent = [name for name in papers if name not in counts]
    notes = [f"Absent: {', '.join(absent)}."] if absent else []
    if not counts:
        return Table(title, notes=notes)
    # The published mean is of all the paper's sets, and says nothing of fewer.
    columns = [*counts, "Mean" if counts.keys() == papers.keys() else ""]
    published = _published(table)

    def pair(name: str, rates: Rates, theirs: Sequence[PublishedRow]) -> Iterator[list[Cell]]:
        own = [rates.recognition_rate_by_dataset[each] for each in counts]
        yield [name, _MEASURED, *(number(rate, percent) for rate in (*own, fmean(own)))]
        by_set = {(row.dataset or "").replace(" ", "-"): row for row in theirs}
        if theirs:
            yield [theirs[0].subject, _PUBLISHED, *(_rate(by_set.get(each)) for each in columns)]

    rows: list[list[Cell]] = [
        ["Test plates", source, *(number(sizes.get(each), "{:,}".format) for each in counts), ""]
        for source, sizes in ((_MEASURED, counts), (_PUBLISHED, papers))
    ]
    for member in sorted(fusion.members, key=lambda each: each.name):
        rows += pair(member.name, member, [row for row in published if row.model == member.model])
    for strategy in fusion.strategies:
        best = best_of(fusion.prefixes("accuracy", strategy))
        theirs = [row for row in published if row.strategy == strategy]
        rows += pair(f"{strategy} of the top {len(best.models)}", best, theirs)
    return Table(title, ["Model", "Source", *counts, "Mean"], rows, notes)


def _by_strategy(fusion: Fusion) -> Table:
    rows: list[list[Cell]] = []
    published = _published(4)
    for prefix in zip(*(fusion.prefixes("accuracy", s) for s in fusion.strategies), strict=True):
        rows.append([_top(prefix[0]), _MEASURED, *map(_intra_rate, prefix)])
        if theirs := {r.strategy: r for r in published if r.members == len(prefix[0].models)}:
            rates = [_rate(theirs[strategy]) for strategy in fusion.strategies]
            rows.append([theirs["hc"].subject, _PUBLISHED, *rates])
    title = "Paper F, Table 4: the top models by accuracy, under each strategy"
    return Table(title, ["Models", "Source", *fusion.strategies], rows, [_means(fusion)])


def _by_speed(fusion: Fusion, ranking: Ranking) -> Table:
    alone = {member.name: member.latency_ms for member in fusion.members}
    published = _published(6)
    theirs = {row.members: row for row in published if row.ranking == ranking}
    rows: list[list[Cell]] = []
    for ensemble in fusion.prefixes(ranking, "mv-hc"):
        times = [
            number(ms, milliseconds) for ms in (alone[ensemble.models[-1]], ensemble.latency_ms)
        ]
        fps = number(ensemble.fps, three_digits)
        rows.append([_top(ensemble), _MEASURED, _intra_rate(ensemble), *times, fps])
        if row := theirs.get(len(ensemble.models)):
            last = row.subject.partition("(")[2].strip("+ )")
            own = next(each for each in published if each.subject == last)
            times = [number(each.figures["latency_ms"], "{:.1f}".format) for each in (own, row)]
            fps = number(row.figures["fps"], "{:g}".format)
            rows.append([row.subject, _PUBLISHED, _rate(row), *times, fps])
    title = f"Paper F, Table 6: speed of the top models by {ranking}"
    columns = ["Models", "Source", "mv-hc", "Alone, ms", "Fused, ms", "Fused, FPS"]
    return Table(title, columns, rows, [_means(fusion)])


def _published(table: int) -> list[PublishedRow]:
    tables = [each for each in published_tables() if (each.paper, each.table) == ("Paper F", table)]
    return [row for each in tables for row in each.rows]


def _top(ensemble: Ensemble) -> str:
    return f"Top {len(ensemble.models)}, with {ensemble.models[-1]}"


def _means(fusion: Fusion) -> str:
    count = sum(each.role == "intra" for each in fusion.datasets)
    return f"Rates are means over the sets that were trained on: {count} here, 8 in the paper."


def _rate(row: PublishedRow | None) -> Cell:
    return number(row.figures["recognition_rate"] if row else None, percent)


def _intra_rate(ensemble: Ensemble) -> Cell:
    return number(ensemble.recognition_rate_intra, percent)

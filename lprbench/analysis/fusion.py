"""Paper F's experiment: rank the members, then fuse every prefix of each ranking."""

import math
from collections.abc import Sequence

from lprbench.analysis.fusion_schema import (
    Curve,
    Ensemble,
    Fusion,
    Ranking,
    RatedMember,
    Rates,
    best_of,
)
from lprbench.analysis.pool import Member, Pool
from lprbench.analysis.rating import Rater
from lprbench.device.pipeline.vote import STRATEGIES
from lprbench.errors import InputError

MIN_MEMBERS = 2
MAX_MEMBERS = 100


def fuse_pool(
    pool: Pool, ranking: Ranking | None = None, strategy: str | None = None, folded: bool = False
) -> Fusion:
    """Without a ranking or a strategy, all that the pool allows."""
    check_pool(pool, ranking)
    strategies = [strategy] if strategy else STRATEGIES
    rater = Rater(pool.plate_sets, folded)
    members = _rated_members(pool, rater)
    orders = _orders(members)
    standing = orders["accuracy"].index
    # Whatever the ranking, members vote best first: the best model is the most accurate one.
    prefixes = [
        (name, order[:size], tuple(sorted(order[:size], key=standing)))
        for name, order in orders.items()
        if ranking in (None, name)
        for size in range(1, len(order) + 1)
    ]
    rates = rater.rate(list({voters for _, _, voters in prefixes}), strategies)
    ensembles = [
        ensemble_of(name, rule, [members[row] for row in rows], rates[voters, rule])
        for name, rows, voters in prefixes
        for rule in strategies
    ]
    return Fusion(
        platform=pool.platform,
        folded=folded,
        datasets=rater.datasets,
        chosen_on=rater.chosen_on,
        members=[members[row] for row in orders["accuracy"]],
        left_out=pool.left_out,
        notes=[*pool.notes, *_caveats(pool, rater)],
        best=best_of(ensembles),
        ensembles=ensembles,
    )


def check_pool(pool: Pool, ranking: Ranking | None = None) -> None:
    count = len({member.name for member in pool.members})
    if count < MIN_MEMBERS:
        reasons = "".join(f" {name} cannot join: {why}." for name, why in pool.left_out.items())
        raise InputError(
            f"Fusion needs the readings of two trained OCR models, and found {count}.{reasons} "
            "Add another model."
        )
    if count > MAX_MEMBERS:
        raise InputError(f"Fusion takes up to {MAX_MEMBERS} models, not {count}. Leave some out.")
    if not any(plates.split == "test" for plates in pool.plate_sets):
        raise InputError("There are no test plates to report on. Add readings of a test split.")
    if ranking == "speed" and _untimed(pool):
        raise InputError(f"{_untimed(pool)} to rank by. Add latency_ms, or use --rank accuracy.")


def _untimed(pool: Pool) -> str | None:
    names = [member.name for member in pool.members if member.latency_ms is None]
    if len(names) == len(pool.members):
        return "No model has a latency"
    return f"There is no latency for {', '.join(names)}" if names else None


def _rated_members(pool: Pool, rater: Rater) -> list[RatedMember]:
    alone = rater.rate([(row,) for row in range(len(pool.members))], ["hc"])
    return [
        RatedMember(**dict(member), **dict(rates), fps=_fps(member.latency_ms))
        for member, rates in zip(pool.members, alone.values(), strict=True)
    ]


def _orders(members: Sequence[RatedMember]) -> dict[Ranking, list[int]]:
    latencies = [member.latency_ms or math.inf for member in members]
    by_accuracy = sorted(
        range(len(members)),
        key=lambda row: (-members[row].selection_rate, latencies[row], members[row].name),
    )
    if math.inf in latencies:
        return {"accuracy": by_accuracy}
    return {"accuracy": by_accuracy, "speed": sorted(by_accuracy, key=latencies.__getitem__)}


def ensemble_of(ranking: Curve, strategy: str, members: Sequence[Member], rates: Rates) -> Ensemble:
    known = [member.latency_ms for member in members if member.latency_ms is not None]
    latency = math.fsum(known) if len(known) == len(members) else None
    return Ensemble(
        ranking=ranking,
        strategy=strategy,
        models=[member.name for member in members],
        latency_ms=latency,
        fps=_fps(latency),
        **dict(rates),
    )


def _fps(latency_ms: float | None) -> float | None:
    return None if latency_ms is None else 1000 / latency_ms


def timing_doubts(members: Sequence[Member]) -> list[str]:
    doubts = []
    if slowed := [member.name for member in members if member.timed_on_a_busy_machine]:
        doubts.append(
            f"The machine was busy while it timed {', '.join(slowed)}, so throughputs are too "
            "low and the speed ranking may be wrong. Run again on an idle machine."
        )
    others = {member.name: [flag for flag in member.flags if flag != "busy"] for member in members}
    if flagged := [f"{name} ({', '.join(flags)})" for name, flags in others.items() if flags]:
        doubts.append(f"The run doubted the speed of {', '.join(flagged)}. Its flags say why.")
    return doubts


def _caveats(pool: Pool, rater: Rater) -> list[str]:
    caveats = timing_doubts(pool.members)
    if rater.chosen_on.split == "test":
        caveats.append(
            "There are only test plates to choose on, so the ranking and the best ensemble "
            "were chosen on plates they are scored on, which flatters them."
        )
    if _untimed(pool):
        caveats.append(
            f"{_untimed(pool)}, so there is no speed ranking, and no throughput for an "
            "ensemble with an untimed member."
        )
    return caveats

"""Which choices of entries a question makes worth searching."""

from collections.abc import Sequence

from lprbench.analysis.lineup import Cost, Leaning
from lprbench.analysis.pool import Detector, Pool
from lprbench.analysis.search_schema import Question

_ANY_LOSS = 1

Detectors = Sequence[Detector | None]
"""One for each device."""


def leanings_for(pools: Sequence[Pool], question: Question) -> list[Leaning]:
    """The usual one first. The others see to it that a limit which some entry keeps is kept."""
    leanings = [Leaning()]
    if question.min_accuracy:
        leanings.append(Leaning(max_loss=0))
    limits: dict[Cost, float | None] = {
        "latency_ms": question.min_fps or question.min_accuracy,
        "memory_bytes": question.max_memory_bytes,
        "joules": question.max_joules,
        "size_bytes": question.max_size_bytes,
    }
    for cost in filter(limits.get, limits):
        leanings += [Leaning(cost), Leaning(cost, _ANY_LOSS)]
    if question.max_memory_bytes:
        # Every further runtime takes memory.
        runtimes = {member.runtime for pool in pools for member in pool.members if member.runtime}
        leanings += [Leaning(runtime=runtime) for runtime in sorted(runtimes)]
    return leanings


def detector_options(pools: Sequence[Pool], leanings: Sequence[Leaning]) -> list[Detectors]:
    """Each detector through each entry that a leaning takes, or else only the lack of one."""
    options: list[Detectors] = []
    for leaning in leanings:
        picks = [
            leaning.pick(pool.detectors, [each.selection_recall or 0 for each in pool.detectors])
            for pool in pools
        ]
        for name in sorted(picks[0]):
            option = [pool.detectors[pick[name]] for pool, pick in zip(pools, picks, strict=True)]
            if option not in options:
                options.append(option)
    return options or [[None] * len(pools)]

"""Every prefix of both rankings under all five strategies, for twelve members."""

from collections import Counter

import pytest

from lprbench.analysis.fusion import fuse_pool
from tests.analysis.samples import simulated_pool

NAMES = [f"model-{number}" for number in range(12)]


def plain_vote(ballots, strategy):
    """What one would write first: a Counter for each plate, or for each position."""
    ballots = [ballot for ballot in ballots if ballot[0]]
    if strategy.endswith("hc"):
        ballots.sort(key=lambda ballot: -ballot[1])
    texts = [text for text, _ in ballots] or [""]
    if strategy == "hc":
        return texts[0]
    if strategy.startswith("mv-"):
        return Counter(texts).most_common(1)[0][0]
    fused = ""
    while winner := Counter(t[len(fused) : len(fused) + 1] for t in texts).most_common(1)[0][0]:
        fused += winner
    return fused


def rates_plate_by_plate(pool, fusion):
    [plates] = pool.plate_sets
    rates = []
    for ensemble in fusion.ensembles:
        rows = [NAMES.index(m.name) for m in fusion.members if m.name in ensemble.models]
        right = 0
        for plate, truth in enumerate(plates.truths):
            ballots = [(plates.texts[row][plate], plates.confidences[row][plate]) for row in rows]
            right += plain_vote(ballots, ensemble.strategy) == truth
        rates.append(right / len(plates.truths))
    return rates


@pytest.mark.benchmark(group="fusion")
@pytest.mark.parametrize("plates", [10_000, 100_000])
def test_fusion(benchmark, plates):
    fusion = benchmark.pedantic(fuse_pool, [simulated_pool(NAMES, plates)], rounds=3)
    assert len(fusion.ensembles) == 120


@pytest.mark.benchmark(group="fusion")
def test_plate_by_plate_baseline_on_10000(benchmark):
    pool = simulated_pool(NAMES, 10_000)
    fusion = fuse_pool(pool)
    rates = benchmark.pedantic(rates_plate_by_plate, [pool, fusion], rounds=1)
    assert rates == [ensemble.recognition_rate for ensemble in fusion.ensembles]

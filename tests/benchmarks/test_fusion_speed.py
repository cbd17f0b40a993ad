"""Every prefix of both rankings under all five strategies, and the search of every subset."""

import json
import os
import subprocess
import sys
import time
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


def search_from_a_table(folder, count):
    """Seconds and peak bytes. The plates are all test plates, so it also cross-validates."""
    pool = simulated_pool([f"model-{number}" for number in range(14)], count)
    [plates] = pool.plate_sets
    rows = ["dataset,image,truth,model,text,confidence,latency_ms"]
    for member, *readings in zip(pool.members, plates.texts, plates.confidences, strict=True):
        for image, (truth, text, chance) in enumerate(zip(plates.truths, *readings, strict=True)):
            rows.append(f"lot,{image},{truth},{member.name},{text},{chance},{member.latency_ms}")
    table = folder / f"{count}.csv"
    table.write_text("\n".join(rows))
    started = time.perf_counter()
    command = [sys.executable, "-m", "lprbench", "fuse", table, "--search"]
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    seconds = time.perf_counter() - started
    search = json.loads((folder / f"{count}-fusion.json").read_text())
    assert status == 0 and search["exhaustive"] and len(search["searched"]) == 14
    assert search["answer"]["evidence"]["method"] == "cross-validation"
    return seconds, usage.ru_maxrss * 1024


@pytest.mark.benchmark(group="search")
def test_the_search_takes_20_s_and_1_gb_and_is_linear_in_plates(benchmark, tmp_path):
    seconds, peak = benchmark.pedantic(search_from_a_table, [tmp_path, 10_000], rounds=1)
    tripled, _ = search_from_a_table(tmp_path, 30_000)
    benchmark.extra_info.update(seconds=seconds, peak_bytes=peak, seconds_for_30000=tripled)
    assert seconds <= 20 and peak <= 1e9
    assert tripled <= 3.3 * seconds


@pytest.mark.benchmark(group="fusion")
def test_plate_by_plate_baseline_on_10000(benchmark):
    pool = simulated_pool(NAMES, 10_000)
    fusion = fuse_pool(pool)
    rates = benchmark.pedantic(rates_plate_by_plate, [pool, fusion], rounds=1)
    assert rates == [ensemble.recognition_rate for ensemble in fusion.ensembles]

"""The error analysis of 16 models on 100,000 plates."""

import pytest

from tests.analysis.misreadings import errors_of, model, read_by
from tests.analysis.samples import simulated_pool

MODELS = [f"model-{number}" for number in range(16)]


@pytest.mark.benchmark(group="errors")
def test_a_hundred_thousand_plates_are_analysed_within_10_s(benchmark):
    [plates] = simulated_pool(MODELS, 100_000).plate_sets
    result = read_by(plates.truths, *map(model, MODELS, plates.texts))
    found = benchmark.pedantic(errors_of, (result,), rounds=1)
    assert [reader.n for reader in found.readers] == [100_000] * len(MODELS)
    assert benchmark.stats["median"] < 10

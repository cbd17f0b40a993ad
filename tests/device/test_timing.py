from types import SimpleNamespace

import pytest

from lprbench.device.measure.timing import time_stage


class Bench:
    """A stage whose parts cost fixed times on a fake clock."""

    def __init__(self, infer_ms):
        self.now = 0.0
        costs = iter(infer_ms)
        self.stage = SimpleNamespace(
            preprocess=lambda image: (self.spend(1), None),
            infer=lambda batch: self.spend(next(costs, 10)),
            decode=lambda output, placement: self.spend(2),
        )

    def spend(self, milliseconds):
        self.now += milliseconds / 1000

    def time(self, between=lambda: None, **method):
        return time_stage(self.stage, [None], method, between, clock=lambda: self.now)


def test_warm_up_and_work_between_calls_stay_outside_the_samples():
    bench = Bench(infer_ms=[900, 500, 100])
    shares = bench.time(lambda: bench.spend(50), warmup_s=0, measure_s=0, min_iterations=4)
    assert shares == {
        "pre": pytest.approx([1] * 4),
        "infer": pytest.approx([10] * 4),
        "post": pytest.approx([2] * 4),
    }


def test_it_measures_for_the_whole_time_asked():
    assert len(Bench([]).time(warmup_s=0.1, measure_s=1, min_iterations=4)["infer"]) == 77

import itertools

import pytest

from lprbench.device.measure.timing import MAX_ITERATIONS, SOAK_WINDOWS, Timer


class Bench:
    """Calls that cost fixed times on a fake clock, with a chore after each."""

    def __init__(self, costs_ms, chore_ms=0):
        self.now = 0.0
        self.timer = Timer(self.calls(costs_ms, chore_ms), lambda: self.now)

    def calls(self, costs_ms, chore_ms):
        for cost in costs_ms:
            self.now += (cost + chore_ms) / 1000
            yield (cost / 1000,)


def test_warm_up_lasts_until_the_speed_is_steady():
    timer = Bench(itertools.chain([900, 500, 200, 100, 50, 40, 20, 10], itertools.repeat(10))).timer
    assert timer.warm_up(0)
    assert timer.repeat(0, 4) == [(0.01,)] * 4


def test_a_model_that_never_settles_says_so():
    assert not Bench(0.9**step for step in itertools.count()).timer.warm_up(0)


def test_it_measures_for_the_time_asked_in_whole_passes_and_within_the_limit():
    assert len(Bench(itertools.repeat(13)).timer.repeat(1, 4)) == 77
    assert len(Bench(itertools.repeat(13)).timer.repeat(1, 4, multiple_of=50)) == 100
    assert len(Bench(itertools.repeat(0.001)).timer.repeat(1, 4)) == MAX_ITERATIONS


def test_a_soak_gives_the_speed_of_its_last_quarter_without_the_chores():
    slowing = itertools.chain(itertools.repeat(10, 2000), itertools.repeat(25))
    soak = Bench(slowing, chore_ms=5).timer.soak(100)
    assert soak["fps"] == pytest.approx(40) and soak["fps_by_window"][0] == pytest.approx(100)
    assert len(soak["fps_by_window"]) == SOAK_WINDOWS
    assert soak["seconds"] == pytest.approx(100, abs=0.1)

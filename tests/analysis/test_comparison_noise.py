import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from lprbench.analysis.comparison_noise import PairedChange, rate_margin, speed_margin
from lprbench.results.schema import Latency


def latency(means):
    mean = float(np.mean(means))
    return Latency(mean=mean, p50=mean, p90=mean, p99=mean, process_means=list(means))


def test_the_speed_margin_is_welch_s():
    first, other = np.array([10, 10.4, 9.7, 10.1]), np.array([21, 19, 20.5])
    welch = stats.ttest_ind(first / first.mean(), other / other.mean(), equal_var=False)
    margin = speed_margin(latency(first), latency(other))
    assert np.log(margin) == pytest.approx(welch.confidence_interval().high)


def test_processes_that_agree_exactly_leave_no_margin():
    assert speed_margin(latency([2, 2]), latency([3, 3])) == 1
    assert speed_margin(latency([2]), latency([3, 3])) == 1


@pytest.mark.parametrize("counts", [(5, 5), (3, 8), (1, 5)])
def test_equal_speeds_are_called_different_one_time_in_twenty(counts):
    rng, alarms, trials = np.random.default_rng(0), 0, 2000
    for _ in range(trials):
        first, other = (latency(rng.lognormal(0, 0.05, count)) for count in counts)
        alarms += abs(np.log(other.mean / first.mean)) > np.log(speed_margin(first, other))
    assert 0.03 < alarms / trials < 0.07


@given(st.integers(0, 60), st.integers(0, 60))
def test_on_single_plates_the_test_is_mcnemar_s(gained, lost):
    margin = rate_margin([PairedChange([0.001] * gained + [-0.001] * lost, 1000)])
    exact = stats.binomtest(gained, gained + lost).pvalue if gained + lost else 1
    assert exact < 0.05 if abs(gained - lost) / 1000 > margin else exact > 0.04


def test_whole_tracks_that_flip_by_chance_raise_few_alarms():
    rng, alarms, trials = np.random.default_rng(0), 0, 2000
    for _ in range(trials):
        steps = (rng.choice([-1, 1], 25) * rng.integers(1, 30, 25) / 3000).tolist()
        alarms += abs(sum(steps)) > rate_margin([PairedChange(steps, 200)])
    assert 0.01 < alarms / trials < 0.05

"""One entry set against the first result's."""

from collections.abc import Collection, Mapping
from typing import Any

from lprbench.analysis.comparison_entry import ComparedEntry, Interval, Value
from lprbench.analysis.comparison_figures import FIGURES, RATE
from lprbench.analysis.comparison_noise import rate_margin, speed_margin
from lprbench.analysis.comparison_plates import TESTED_BY_PLATE, PlatePairing, pair_plates
from lprbench.analysis.comparison_schema import Measure, Obstacle, Side, Verdict

_TESTED_BY_PROCESS = ("fps", "latency")
ROUNDING = 1e-9


def side_alone(own: ComparedEntry) -> Side:
    measures = [_measure(*key, value) for key, value in own.values.items()]
    return _side(own, compared=False, measures=measures)


class Pair:
    """Both entries ran. `datasets` gives the first result's name for each shared dataset."""

    def __init__(
        self,
        first: ComparedEntry,
        own: ComparedEntry,
        datasets: Mapping[str, str],
        obstacles: Collection[Obstacle],
    ) -> None:
        self._first, self._own, self._datasets = first, own, datasets
        self._obstacles = {
            name: tuple(each for each in figure.spoilt_by if each in obstacles)
            for name, figure in FIGURES.items()
        }
        then, now = first.entry.latency_ms, own.entry.latency_ms
        self._speed_margin = speed_margin(then, now) if then and now else None
        self._pairings: dict[str, PlatePairing] = {}
        for name, first_name in datasets.items():
            before, after = first.read_plates(first_name), own.read_plates(name)
            if before and after:
                self._pairings[name] = pair_plates(name, before, after)

    def side(self) -> Side:
        measures = []
        lacking = dict(self._first.values)
        for (figure, dataset), value in self._own.values.items():
            first_key = figure, dataset and self._datasets.get(dataset, dataset)
            lacking.pop(first_key, None)
            change = self._change(figure, value, self._first.values.get(first_key))
            measures.append(_measure(figure, dataset, value, **change))
        return _side(
            self._own,
            compared=True,
            measures=measures,
            unmeasured=[_measure(*key, value) for key, value in lacking.items()],
            changed_plates=[each.changed for each in self._pairings.values() if each.changed],
        )

    def _change(self, name: str, own: Value, first: Value | None) -> dict[str, Any]:
        figure = FIGURES[name]
        if first is None:
            return {}
        if {*map(self._datasets.get, own.datasets)} != {*first.datasets}:
            return {"verdict": "not comparable", "obstacles": ("data",)}
        obstacles = self._obstacles[name]
        if "sensor" in obstacles:
            return {"verdict": "not comparable", "obstacles": obstacles}
        change: dict[str, Any] = {"first": first.value, "obstacles": obstacles}
        step, interval = own.value - first.value, None
        if figure.unit == RATE:
            change["difference"] = step
            if name in TESTED_BY_PLATE:
                interval = self._rate_interval(name, own.datasets, step)
        elif first.value > 0:
            ratio = change["ratio"] = own.value / first.value
            if self._speed_margin and name in _TESTED_BY_PROCESS:
                interval = ratio / self._speed_margin, ratio * self._speed_margin
        verdict = "not comparable" if obstacles else _verdict(name, step, interval)
        return change | {"change_interval": interval, "verdict": verdict}

    def _rate_interval(self, name: str, datasets: tuple[str, ...], step: float) -> Interval | None:
        pairings = map(self._pairings.get, datasets)
        tests = [each.tests[name] for each in pairings if each]
        if len(tests) < len(datasets):
            return None
        # Readings that do not add up to the stored rates are no test of those rates.
        if abs(sum(sum(test.steps) for test in tests) / len(tests) - step) > ROUNDING:
            return None
        margin = rate_margin(tests)
        return None if margin is None else (max(step - margin, -1), min(step + margin, 1))


def _verdict(name: str, step: float, interval: Interval | None) -> Verdict:
    figure = FIGURES[name]
    no_change = 0 if figure.unit == RATE else 1
    if abs(step) < ROUNDING:
        return "same"
    if interval is None:
        return "untested"
    if interval[0] <= no_change <= interval[1]:
        return "within noise"
    return "better" if (step > 0) == figure.higher_is_better else "worse"


def _measure(figure: str, dataset: str | None, value: Value, **change: Any) -> Measure:
    return Measure(
        figure=figure,
        unit=FIGURES[figure].unit,
        dataset=dataset,
        mean_of=len(value.datasets) if len(value.datasets) > 1 else None,
        value=value.value,
        interval=value.interval,
        **change,
    )


def _side(own: ComparedEntry, **findings: Any) -> Side:
    entry = own.entry
    return Side(
        result=own.owner.name,
        runtime=entry.runtime,
        precision=entry.precision,
        status=entry.status,
        reason=entry.reason,
        trained=entry.trained,
        arithmetic=entry.arithmetic,
        threads=entry.threads,
        flags=own.flags,
        **findings,
    )

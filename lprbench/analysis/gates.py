"""Gates for CI: a figure may be only so much worse than in the first result."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from lprbench.analysis.comparison_figures import FIGURES, RATE
from lprbench.analysis.comparison_notes import listed
from lprbench.analysis.comparison_pair import ROUNDING
from lprbench.analysis.comparison_schema import Comparison, Finding, Gating, Measure, Row, Side
from lprbench.errors import InputError, choices_hint

_GATE = re.compile(r"\s*(\w+)\s*:\s*([0-9]{1,6}(?:\.[0-9]*)?|\.[0-9]+)\s*%\s*")


@dataclass(frozen=True)
class Gate:
    figure: str
    tolerance: float
    """A fraction: of the first result's value or, for a rate, of all plates."""

    @classmethod
    def parse(cls, text: str) -> "Gate":
        if not (match := _GATE.fullmatch(text)):
            raise InputError(f"'{text}' is not a gate. Write FIGURE:N%, such as fps:10%.")
        figure, percent = match[1].lower(), float(match[2])
        if figure not in FIGURES:
            raise InputError(f"The gate '{text}' names no figure. {choices_hint(figure, FIGURES)}")
        if percent >= 100 and FIGURES[figure].higher_is_better:
            raise InputError(f"The gate '{text}' could never fail. Give less than 100%.")
        return cls(figure, percent / 100)

    def __str__(self) -> str:
        return f"{self.figure}:{100 * self.tolerance:g}%"

    def loss(self, measure: Measure) -> float | None:
        """How much worse it is, in the tolerance's terms. None where that cannot be told."""
        change = measure.difference if measure.ratio is None else measure.ratio - 1
        if measure.verdict == "same":
            return 0
        if change is None or measure.obstacles:
            return None
        return -change if FIGURES[self.figure].higher_is_better else change


def judge(comparison: Comparison, gates: Sequence[Gate]) -> Gating:
    """Whatever cannot be judged is refused, so that a gate never passes for want of figures."""
    first, *others = (result.name for result in comparison.results)
    if not others:
        raise InputError(f"A gate needs a second result to hold against {first}. Give one.")
    # Only what worked in the first result can get worse.
    rows = [r for r in comparison.rows if (r.sides[0].result, r.sides[0].status) == (first, "ok")]
    judges = {name: _Judge(name, first, gates) for name in others}
    for row in rows:
        for side in row.sides[1:]:
            judges[side.result].hear(row, side)
        for name in row.absent_from:
            judges[name].absent.append(f"{row.label} on {row.sides[0].how}")
    findings = [finding for each in judges.values() for finding in each.findings()]
    outcomes = {finding.outcome for finding in findings}
    return Gating(
        gates=list(map(str, gates)),
        outcome=next((each for each in ("failed", "refused") if each in outcomes), "passed"),
        judged=sum(sum(each.judged.values()) for each in judges.values()),
        findings=findings,
    )


class _Judge:
    """Holds one result against the first."""

    def __init__(self, name: str, first: str, gates: Sequence[Gate]) -> None:
        self._name, self._first = name, first
        self.judged = dict.fromkeys(gates, 0)
        self.absent: list[str] = []
        self._matched = False
        self._doubted: list[str] = []
        self._heard: list[Finding] = []
        self._unjudged: dict[tuple[Gate, str], list[str]] = {}

    def hear(self, row: Row, side: Side) -> None:
        self._matched = True
        entry = f"{row.label} on {side.how}"
        if side.status != "ok":
            reason = f": {side.reason}" if side.reason else ""
            self._heard.append(self._finding("failed", f"{entry} stopped working{reason}"))
        for gate in self.judged:
            for measure in side.measures_of(gate.figure):
                if measure.verdict:
                    self._hold(gate, entry, measure, [*row.sides[0].flags, *side.flags])
            if any(measure.figure == gate.figure for measure in side.unmeasured):
                self._unjudged.setdefault((gate, "not all is measured again"), []).append(entry)

    def _hold(self, gate: Gate, entry: str, measure: Measure, flags: list[str]) -> None:
        loss = gate.loss(measure)
        if loss is None:
            self._unjudged.setdefault((gate, _why_unjudged(measure)), []).append(entry)
            return
        self.judged[gate] += 1
        flags = flags if "timing" in FIGURES[gate.figure].spoilt_by else []
        if loss <= gate.tolerance + ROUNDING:
            if flags:
                self._doubted.append(entry)
            return
        told = f"{entry}: {_describe(measure, loss)}, past {gate}"
        if flags:
            told += f" (flagged as {listed(flags)})"
        if measure.verdict == "within noise":
            more = "Test more plates" if measure.unit == RATE else "Time in more processes"
            self._heard.append(self._finding("warned", f"{told}, but within noise. {more}"))
        else:
            basis = "beyond noise" if measure.verdict == "worse" else "with no test of noise"
            self._heard.append(self._finding("failed", f"{told}, {basis}"))

    def findings(self) -> Iterator[Finding]:
        if not self._matched:
            yield self._finding(
                "refused",
                f"no entry has the label, task, runtime and precision of one that worked in "
                f"{self._first}. Run the same suite for both",
            )
            return
        yield from self._heard
        if self._doubted:
            yield self._finding(
                "warned",
                f"{listed(self._doubted)} passed on a flagged timing, here or in {self._first}. "
                "Run that again on a cool, idle machine",
            )
        for entry in self.absent:
            yield self._finding("failed", f"{entry} is missing, and worked in {self._first}")
        for (gate, why), entries in self._unjudged.items():
            yield self._finding("refused", f"{gate} cannot be judged for {listed(entries)}: {why}")
        explained = {gate for gate, _ in self._unjudged}
        for gate, count in self.judged.items():
            if not count and gate not in explained:
                yield self._finding(
                    "refused",
                    f"no entry has {gate.figure} both here and in {self._first}. "
                    f"Measure it in both, or leave out {gate}",
                )

    def _finding(self, outcome: str, message: str) -> Finding:
        return Finding(outcome=outcome, result=self._name, message=message.rstrip(".") + ".")


def _why_unjudged(measure: Measure) -> str:
    if not measure.obstacles:
        return "the first value is not above 0"
    meant = set(measure.obstacles) <= {"weights", "timing"}
    options = " ".join(f"--allow {each}" for each in measure.obstacles)
    fix = f"If that is meant, add {options}" if meant else "Measure both alike"
    return f"other {' and '.join(measure.obstacles)}. {fix}"


def _describe(measure: Measure, loss: float) -> str:
    assert measure.first is not None
    if measure.unit != RATE:
        then, now = (
            f"{v:,.0f}" if v >= 1000 else f"{v:.4g}" for v in (measure.first, measure.value)
        )
        return f"{measure.figure} went from {then} to {now}, {loss:.1%} worse"
    where = measure.dataset or f"the mean of {measure.mean_of} datasets"
    return (
        f"{measure.figure} on {where} went from {measure.first:.2%} to {measure.value:.2%}, "
        f"{100 * loss:.2f} points worse"
    )

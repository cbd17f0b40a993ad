"""The tables of a comparison that are about whole runs: their conditions, and the gates."""

from lprbench.analysis.comparison_schema import ComparedResult, Comparison, Gating
from lprbench.report.table import Table

_UNKNOWN = "unknown"


def results_table(comparison: Comparison) -> Table:
    rows = [
        [
            result.name,
            result.platform.title,
            _hardware(result),
            result.platform.power_mode or "",
            ", ".join(map(str, result.threads)),
            ", ".join(result.runtimes),
        ]
        for result in comparison.results
    ]
    columns = ["Result", "Platform", "Hardware", "Power mode", "Threads", "Runtimes"]
    return Table("Results", columns, rows)


def _hardware(result: ComparedResult) -> str:
    platform = result.platform
    return ", ".join(filter(None, [platform.board or platform.cpu, *result.gpus]))


def differences_table(comparison: Comparison) -> Table:
    rows = [
        [
            each.result,
            each.condition,
            each.first or _UNKNOWN,
            each.value or _UNKNOWN,
            each.entries[0] if len(each.entries) == 1 else str(len(each.entries) or "all"),
        ]
        for each in comparison.differences
    ]
    first = comparison.results[0].name
    columns = ["Result", "Condition", "First", "Here", "Entries"]
    return Table(f"Conditions that are not those of {first}", columns, rows, grouped_by=1)


def gates_table(gating: Gating, first: str) -> Table:
    return Table("Gates", notes=gate_lines(gating, first))


def gate_lines(gating: Gating, first: str) -> list[str]:
    """The outcome comes last, where a CI log ends."""
    kinds = {"failed": "FAILED", "refused": "REFUSED", "warned": "Warning"}
    return [
        *(f"{kinds[each.outcome]}: {each.result}: {each.message}" for each in gating.findings),
        f"{gating.outcome.capitalize()}: {', '.join(gating.gates)} against {first}. "
        f"Figures judged: {gating.judged:,}.",
    ]

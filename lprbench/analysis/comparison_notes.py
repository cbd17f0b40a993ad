"""What a reader of a comparison must know."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from lprbench.analysis.comparison_schema import Comparison

_NAMED = 5


def listed(names: Iterable[str]) -> str:
    unique = list(dict.fromkeys(names))
    rest = f" and {len(unique) - _NAMED} more" if len(unique) > _NAMED else ""
    return ", ".join(unique[:_NAMED]) + rest


def caveats(comparison: Comparison) -> Iterator[str]:
    results = comparison.results
    sides = [(row, side) for row in (*comparison.rows, *comparison.fastest) for side in row.sides]
    if cut_short := [each.name for each in results if not each.complete]:
        yield f"Cut short, so entries may be missing: {listed(cut_short)}."
    matched = {side.result for row in comparison.rows for side in row.sides if side.compared}
    if unmatched := [each.name for each in results[1:] if each.name not in matched]:
        yield (
            f"No entry of {listed(unmatched)} ran with a label, runtime and precision that also "
            f"ran in {results[0].name}."
        )
    flagged = defaultdict(list)
    for row, side in sides:
        for flag in side.flags:
            flagged[side.result, flag].append(row.label)
    for (result, flag), labels in flagged.items():
        yield f"In {result}, the speed of {listed(labels)} is in doubt: flagged as {flag}."
    untested = [
        side.result
        for _, side in sides
        if any(measure.verdict == "untested" for measure in side.measures_of("fps"))
    ]
    if untested:
        yield (
            f"Speed in {listed(untested)} has no test of noise: there and in {results[0].name}, an "
            "entry was timed in only one process. Run again with several."
        )
    if len(results) > 1 and (redacted := [each.name for each in results if each.redacted]):
        yield (
            f"Redacted: {listed(redacted)}. There a plate counts as changed only if it went "
            "from right to wrong, or from wrong to right."
        )

"""What an export made, in the terminal."""

from collections.abc import Sequence

from rich.table import Table

from lprbench.export.batch import Outcome
from lprbench.report.cells import MISSING, UNTRAINED_NOTE, make_table, three_digits


def artefact_table(outcomes: Sequence[Outcome]) -> Table:
    figures = ["Status", "Size\nMB", "Same\noutputs", "Largest\ndifference", "INT8\nlayers"]
    return make_table(["Model", "Format"], figures, map(_row, outcomes))


def artefact_remarks(outcomes: Sequence[Outcome]) -> list[str]:
    remarks = [
        f"{each.label} as {each.format} {each.precision}: {each.status}: {each.reason}"
        for each in outcomes
        if each.reason
    ]
    manifests = [each.artefact.manifest for each in outcomes if each.artefact]
    if sources := sorted({each.parity.source for each in manifests if each.parity}):
        remarks.append(f"Parity was checked on plates of: {', '.join(sources)}.")
    if sources := sorted({m.quantisation.calibrated_on for m in manifests if m.quantisation}):
        remarks.append(f"INT8 was calibrated on plates of: {'; '.join(sources)}.")
    remarks += dict.fromkeys(each.note for each in outcomes if each.note)
    if not all(each.trained for each in manifests):
        remarks.append(UNTRAINED_NOTE)
    return remarks


def _row(outcome: Outcome) -> list[str]:
    form = f"{outcome.format} {outcome.precision}"
    if outcome.artefact is None:
        return [outcome.label, form, outcome.status, *[MISSING] * 4]
    manifest = outcome.artefact.manifest
    parity, int8 = manifest.parity, manifest.quantisation
    return [
        outcome.label if manifest.trained else f"{outcome.label}*",
        form,
        "cached" if outcome.artefact.cached else "exported",
        three_digits(manifest.size_bytes, 1e6),
        f"{parity.same_outputs}/{parity.inputs}" if parity else MISSING,
        f"{parity.max_difference:.1e}" if parity else MISSING,
        f"{int8.int8_layers}/{int8.int8_layers + len(int8.float_layers)}" if int8 else MISSING,
    ]

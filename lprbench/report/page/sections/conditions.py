"""The conditions of each run: its hardware, method, data and sensors, and all its remarks."""

from collections.abc import Iterator

from lprbench.analysis.comparison_conditions import describe_result
from lprbench.analysis.comparison_figures import doubts_on
from lprbench.report.cells import entry_form, percent, three_digits
from lprbench.report.entries import entry_remarks
from lprbench.report.error_wording import count
from lprbench.report.page.blocks import Block, Section
from lprbench.report.page.entry_details import full_name
from lprbench.report.page.runs import Run, Runs
from lprbench.report.table import Cell, Table, number
from lprbench.results.conditions import Conditions
from lprbench.results.schema import DatasetRecord, Result

_HASH_DIGITS = 12


def conditions_section(runs: Runs) -> Section:
    blocks: list[Block] = []
    if runs.several:
        blocks += runs.compared.conditions
        if runs.comparison.notes:
            blocks.append(Table("Notes on the comparison", notes=runs.comparison.notes))
    blocks += runs.each(_of_run, every=True)
    return Section("conditions", "The conditions of each run", blocks, "")


def _of_run(run: Run) -> Iterator[Block]:
    result = run.result
    facts = [[name, str(value)] for name, value in _facts(run).items() if value]
    remarks = [f"{each.name}: {note}" for each in result.datasets for note in each.notes]
    tables = [
        Table("The run", ["Condition", "Value"], facts),
        _datasets(result, remarks),
        _sensors(run),
        Table("Remarks, and entries that did not run", notes=entry_remarks(result)),
    ]
    yield from (table.without_empty_columns() for table in tables if table.rows or table.notes)


def _facts(run: Run) -> dict[str, object]:
    result, described = run.result, describe_result(run.name, run.result)
    platform, timing = result.platform, result.timing
    states = ["cut short"] * (not result.complete) + ["redacted"] * result.redacted
    return {
        "Platform": ", ".join(filter(None, [platform.name, platform.label])),
        "Connection": platform.connection,
        "Board": platform.board,
        "CPU": ", ".join(filter(None, [platform.cpu, platform.machine])),
        "Cores": platform.cores,
        "GPU": ", ".join(described.gpus) or platform.gpu,
        "Memory": platform.memory_bytes and f"{three_digits(platform.memory_bytes, 1e9)} GB",
        "System": ", ".join(filter(None, [platform.system, platform.release])),
        "Power mode": platform.power_mode,
        "Governor": platform.governor,
        "Clocks": {True: "pinned", False: "not pinned", None: None}[platform.clocks_pinned],
        "Threads": ", ".join(map(str, described.threads)),
        "Runtimes": ", ".join(described.runtimes),
        "Timing": timing
        and f"warm-up {timing.warmup_s:g} s, then at least {timing.measure_s:g} s and "
        f"{timing.min_iterations:,} calls",
        "Processes an entry": timing and timing.processes,
        "Suite": result.suite,
        "Made": result.created,
        "By lprbench": result.lprbench_version,
        "State": ", ".join(states),
    }


def _datasets(result: Result, notes: list[str]) -> Table:
    def row(dataset: DatasetRecord) -> list[Cell]:
        plates = {split: len(columns.truths) for split, columns in dataset.plates.items()}
        counts = [plates.get("test"), plates.get("val"), dataset.scenes.get("test")]
        return [
            *(dataset.name, dataset.layout),
            *(count(each or None) for each in (*counts, len(dataset.skipped))),
            *(dataset.cropped_by or "", dataset.sha256[:_HASH_DIGITS]),
        ]

    columns = ["Dataset", "Layout", "Test plates", "Validation plates", "Test scenes", "Skipped"]
    rows = list(map(row, result.datasets))
    return Table("Data", [*columns, "Cropped by", "SHA-256 begins"], rows, notes)


def _sensors(run: Run) -> Table:
    def cells(seen: Conditions) -> list[Cell]:
        figures = (seen.temperature_c, seen.cpu_lowest_mhz, seen.gpu_lowest_mhz)
        shares = (seen.other_cpu_share, seen.steal_share)
        return [
            *(number(each, "{:.0f}".format) for each in figures),
            *(number(each, percent) for each in shares),
            ", ".join(seen.throttling or ()),
        ]

    rows = [
        [full_name(e), entry_form(e), *cells(e.conditions or Conditions()), ", ".join(doubts_on(e))]
        for e in run.measured
        if e.conditions or doubts_on(e)
    ]
    columns = ["Model", "Runtime", "Hottest, °C", "Lowest CPU MHz", "Lowest GPU MHz"]
    columns += ["Others' CPU", "Withheld CPU", "Throttled by", "Flags"]
    return Table("While each entry was timed", columns, rows)

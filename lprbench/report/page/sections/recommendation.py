"""What to deploy on each device, and what to bear in mind."""

from collections.abc import Sequence

from lprbench.analysis.comparison_figures import doubts_on
from lprbench.report.cells import percent, three_digits
from lprbench.report.page.blocks import Advice, Block, Card, Group, Section
from lprbench.report.page.caveats import caveats
from lprbench.report.page.pick_wording import aims, cards, named, rate_of, source_of, unit_of
from lprbench.report.page.picks import Picks, picks_of
from lprbench.report.page.runs import MAX_DETAILED, Run, Runs
from lprbench.report.table import Cell, Table, number

_TASKS = {
    "ocr": ("reader", "plates"),
    "detection": ("detector", "frames"),
    "ensemble": ("ensemble", "plates"),
    "pipeline": ("pipeline", "frames"),
}


def recommendation_section(runs: Runs) -> Section:
    chosen = [(run, list(picks_of(run))) for run in runs.all]
    blocks: list[Block] = [_advice(run, picks) for run, picks in chosen]
    if runs.several:
        unfolded = len(runs.all) <= MAX_DETAILED
        groups = [Group(r.name, [b], unfolded) for r, b in zip(runs.all, blocks, strict=True)]
        overview = _overview(chosen, runs)
        blocks = [overview, *groups] if overview.rows else [*overview.notes, *groups]
    return Section("recommendation", "What to deploy", blocks, "")


def _overview(chosen: Sequence[tuple[Run, list[Picks]]], runs: Runs) -> Table:
    rows: list[list[Cell]] = [
        [
            run.name,
            aim,
            " + ".join(entry.label for entry in pick.parts),
            number(pick.rate, percent),
            rate_of(pick),
            number(1000 / pick.latency_ms, three_digits),
            f"{unit_of(pick)}, {source_of(pick)}" + ", in doubt" * pick.speed_in_doubt,
            number(pick.memory_bytes and pick.memory_bytes / 1e6, three_digits),
        ]
        for run, all_picks in chosen
        for picks in all_picks
        for aim, pick in aims(picks)
    ]
    columns = ["Result", "Aim", "Models", "Rate", "Rate is", "FPS", "FPS is of", "Host MB"]
    return Table("All devices at a glance", columns, rows, runs.obstacles).without_empty_columns()


def _advice(run: Run, all_picks: list[Picks]) -> Advice:
    made = [card for picks in all_picks for card in cards(picks)]
    return Advice(_device(run), made or [_speed_only(run)], caveats(run, all_picks))


def _device(run: Run) -> str:
    platform = run.result.platform
    threads = sorted({entry.threads for entry in run.measured if entry.threads})
    gpus = sorted({entry.gpu for entry in run.measured if entry.gpu})
    on = f"{' or '.join(map(str, threads))} thread{'s' * (threads != [1])}" if threads else None
    facts = filter(None, [platform.board or platform.cpu, *gpus, platform.power_mode, on])
    return ": ".join(filter(None, [f"Measured on {platform.title}", ", ".join(facts)])) + "."


def _speed_only(run: Run) -> Card:
    fastest = []
    for task, (kind, unit) in _TASKS.items():
        if timed := [entry for entry in run.measured if entry.task == task and entry.fps]:
            entry = max(timed, key=lambda each: each.fps or 0)
            doubts = f" (in doubt: {', '.join(doubts_on(entry))})" if doubts_on(entry) else ""
            speed = f"{three_digits(entry.fps)} {unit} a second{doubts}"
            fastest.append(f"The fastest {kind} is {named(entry)}, at a measured {speed}.")
    if not fastest:
        return Card("No recommendation", "No entry was timed. The conditions below say why.")
    advice = (
        "For a recommendation, run trained models on the same labelled "
        "plates: lprbench run --dataset PATH."
    )
    return Card("Speed only, so no recommendation", " ".join(fastest), grounds=[advice])

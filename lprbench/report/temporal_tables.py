"""Paper K's Tables 9 and 10, and the sweep of jitter and drift."""

from collections.abc import Sequence

from lprbench.analysis.box_stability import LIMITS_PX
from lprbench.analysis.error_schema import LevelFigures, PipelineErrors, SweepCurve
from lprbench.report.error_wording import count, form_of, rate, share
from lprbench.report.table import Cell, Table, number

_PIXEL_COLUMNS = ("Jitter px", "Drift px", "Height px")


def stability_table(pipelines: Sequence[PipelineErrors]) -> Table:
    rows: list[list[Cell]] = []
    for pipeline in pipelines:
        if found := pipeline.stability:
            levels: list[tuple[str, LevelFigures]] = [*found.levels.items(), ("all three", found)]
            names = [pipeline.name, form_of(pipeline)]
            rows += [[*names, level, *_level_cells(figures)] for level, figures in levels]
            others = {"no box": found.missed, "lone box": found.unmeasured}
            rows += [[*names, why, count(n), *[rate(None)] * 6] for why, n in others.items() if n]
    (steady, wild), (near, far) = LIMITS_PX["jitter"], LIMITS_PX["drift"]
    return Table(
        "CER by the stability of the box (Paper K's Table 9)",
        ["Pipeline", "Runtime", "Level", "Frames", *_PIXEL_COLUMNS, "Read", "CER", "Voted"],
        rows,
        [
            f"Stable: jitter under {steady} px and drift under {near}. "
            f"Severe: jitter over {wild} or drift over {far}.",
            "Height is the labelled plate's. Levels differ in their plates too, not only in boxes.",
            "CER is of the boxes that were read afresh; Voted is the CER of all frames' reports.",
        ],
        grouped_by=2,
    )


def _level_cells(figures: LevelFigures) -> list[Cell]:
    lengths = (figures.jitter_px, figures.drift_px, figures.height_px)
    pixels = (number(length, "{:.1f}".format) for length in lengths)
    read = [count(figures.readings), rate(figures.cer), rate(figures.cer_voted)]
    return [count(figures.frames), *pixels, *read]


def failure_table(pipelines: Sequence[PipelineErrors]) -> Table:
    rows: list[list[Cell]] = []
    for pipeline in pipelines:
        if found := pipeline.failures:
            failures = [
                ("Frozen, as the detector gave it", found.frozen_by_detector, found.frames),
                ("Frozen, as the tracker carried it", found.frozen_by_tracker, found.frames),
                ("One wrong reading, repeated", found.repeated_wrong, found.readings),
            ]
            failures += [
                (f"Structural collapse, vote: {vote}", each.types["collapse"], each.n + each.missed)
                for vote, each in pipeline.by_vote.items()
            ]
            rows += [
                [pipeline.name, form_of(pipeline), name, count(n), count(of), share(n, of)]
                for name, n, of in failures
            ]
    notes = ["Frozen and repeated mean three or more in a row. Only fresh readings can repeat."]
    if any(each.failures and not each.failures.motion_known for each in pipelines):
        notes.append(
            "The clips have no boxes, so a plate at rest counts as frozen, and collapse leaves "
            "out tracks that resemble no label."
        )
    return Table(
        "Failures in sequences (Paper K's Table 10)",
        ["Pipeline", "Runtime", "Failure", "Frames", "Of", "Share"],
        rows,
        notes,
        grouped_by=2,
    )


def sweep_table(curves: Sequence[SweepCurve], folded: bool) -> Table:
    points = [point for curve in curves for point in curve.points]
    # Both kinds share their level 0.
    cers = [{(p.kind if p.pixels else "", p.pixels): p.cer for p in c.points} for c in curves]
    levels = list(dict.fromkeys(level for each in cers for level in each))
    rows: list[list[Cell]] = [
        [curve.name, form_of(curve), *(rate(each.get(level)) for level in levels)]
        for curve, each in zip(curves, cers, strict=True)
    ]
    columns = [f"{kind.capitalize()} {px:g}" if px else "Unmoved" for kind, px in levels]
    fewest, most = min(p.n for p in points), max(p.n for p in points)
    notes = ["These figures are not folded."] if folded else []
    if fewest < most:
        notes.append(f"Boxes that left their image were not scored: one level has {fewest:,}.")
    title = f"CER with {most:,} labelled boxes moved, by pixels"
    return Table(title, ["Model", "Runtime", *columns], rows, notes)

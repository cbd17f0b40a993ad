"""A result's pipelines in the terminal."""

from collections.abc import Iterator
from statistics import fmean

from rich.table import Table

from lprbench.analysis.error_types import error_type
from lprbench.report.cells import (
    MISSING,
    entry_form,
    entry_name,
    make_table,
    milliseconds,
    percent,
    rate_interval,
    three_digits,
)
from lprbench.results.pipeline import FrameLabels, PipelineAccuracy, PlateRates, Sightings, Vote
from lprbench.results.schema import Entry, Result
from lprbench.results.voted_texts import voted_texts

_Scored = list[tuple[Entry, PipelineAccuracy]]
_NAMES = ["Pipeline", "Runtime"]


def pipeline_tables(result: Result) -> Iterator[tuple[str, Table]]:
    """Each table with its heading."""
    entries = [each for each in result.entries if each.task == "pipeline" and each.status == "ok"]
    if timed := [entry for entry in entries if entry.latency_ms]:
        covered = " or ".join(dict.fromkeys(each.energy.covers for each in timed if each.energy))
        energy = f". Joules cover: {covered}" if covered else ""
        yield f"Pipelines on {result.platform.title}: ms a frame, by stage{energy}", _speed(timed)
    for name in dict.fromkeys(name for entry in entries for name in entry.pipeline or {}):
        yield from _rate_tables(name, _scored_on(name, entries))
        if voting := voting_table(result, name, entries):
            yield voting


def voting_table(result: Result, name: str, entries: list[Entry]) -> tuple[str, Table] | None:
    """Paper K's Table 12 for the dataset `name`, with its heading. None without sequences."""
    voted = [(entry, scores) for entry, scores in _scored_on(name, entries) if scores.voting]
    if not voted:
        return None
    labels = next((each.frames for each in result.datasets if each.name == name), None)
    basis = "is labelled" if voted[0][1].counted_by == "frame" else "was tracked"
    heading = f"Temporal voting on {name} (Paper K's Table 12): each frame in which a plate {basis}"
    collapses = [_collapses(labels, entry.sightings.get(name)) for entry, _ in voted]
    return heading, _voting(voted, collapses)


def _scored_on(name: str, entries: list[Entry]) -> _Scored:
    return [(e, e.pipeline[name]) for e in entries if e.pipeline and name in e.pipeline]


def _rate_tables(name: str, scored: _Scored) -> Iterator[tuple[str, Table]]:
    first = scored[0][1]
    caveat = ". No frame has two labels, so false plates may be unlabelled real ones"
    caveat = caveat if first.one_label_a_frame else ""
    if first.counted_by == "frame":
        counts = f"{_counted(first.n, 'plate')} in {_counted(first.frames, 'frame')}"
        yield f"End to end on {name}: {counts}{caveat}", _rates(list(scored))
    if tracked := [(entry, scores.by_track) for entry, scores in scored if scores.by_track]:
        counts = f"{_counted(tracked[0][1].n, 'plate')} in {_counted(first.sequences, 'sequence')}"
        yield f"End to end on {name}, each plate once: {counts}{caveat}", _rates(list(tracked))


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _collapses(labels: FrameLabels | None, sightings: Sightings | None) -> dict[Vote, float]:
    """The share of plates with a structural error. A redacted result has no texts to tell by."""
    if not labels or not sightings:
        return {}
    truths, columns, _ = voted_texts(labels, sightings)
    return {
        vote: fmean(
            truth != text and error_type(truth, text) == "collapse"
            for truth, text in zip(truths, texts, strict=True)
        )
        for vote, texts in columns.items()
    }


def _speed(entries: list[Entry]) -> Table:
    timed = [(entry, entry.latency_ms) for entry in entries if entry.latency_ms]
    stages = list(dict.fromkeys(stage for _, latency in timed for stage in latency.stages))
    rows = (
        [
            entry_name(entry),
            entry_form(entry),
            *(milliseconds(latency.stages.get(stage)) for stage in stages),
            milliseconds(latency.mean),
            milliseconds(latency.p99),
            three_digits(entry.fps),
            three_digits(entry.energy.joules if entry.energy else None),
        ]
        for entry, latency in timed
    )
    figures = [*map(str.capitalize, stages), "All", "p99", "FPS", "Joules\na frame"]
    return make_table(_NAMES, figures, rows)


def _rates(scored: list[tuple[Entry, PlateRates]]) -> Table:
    rows = (
        [
            entry_name(entry),
            entry_form(entry),
            percent(rates.recognition_rate),
            rate_interval(rates.recognition_rate_interval),
            percent(rates.recognition_rate_folded),
            f"{rates.missed:,}",
            f"{rates.false_plates:,}",
        ]
        for entry, rates in scored
    )
    figures = ["Plates\nright", "95%\ninterval", "Folded", "Missed", "False\nplates"]
    return make_table(_NAMES, figures, rows)


def _voting(scored: _Scored, collapses: list[dict[Vote, float]]) -> Table:
    rows = (
        [
            entry_name(entry),
            entry_form(entry),
            f"window of {scores.tracking.get('window')}" if vote == "window" else vote,
            f"{each.n:,}",
            percent(each.recognition_rate),
            percent(each.character_accuracy),
            percent(each.cer),
            percent(collapsed.get(vote)),
            MISSING if each.delay_frames is None else f"{each.delay_frames:.1f}",
        ]
        for (entry, scores), collapsed in zip(scored, collapses, strict=True)
        for vote, each in scores.voting.items()
    )
    figures = [
        "Plate\nframes",
        "Plates\nright",
        "Chars\nright",
        "CER",
        "Structural\nerrors",
        "Delay\nframes",
    ]
    return make_table([*_NAMES, "Vote"], figures, rows)

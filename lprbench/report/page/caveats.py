"""What the reader of a recommendation must bear in mind."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from lprbench.analysis.comparison_figures import doubts_on
from lprbench.analysis.comparison_notes import listed
from lprbench.report.page.pick import Pick
from lprbench.report.page.pick_wording import unit_of
from lprbench.report.page.picks import Picks
from lprbench.report.page.runs import Run

_BUSY = "Its threads waited for a free core, so its speed is too low. Run again on an idle machine."
_AS_RECIPE = "'lprbench fuse RESULT.json --save DIR', and then 'lprbench run --recipe DIR'"
_AS_PIPELINE = "'lprbench run --model READER --detector DETECTOR --pipeline'"


def caveats(run: Run, all_picks: Sequence[Picks]) -> list[str]:
    chosen = [pick for picks in all_picks for pick in (picks.best, picks.fast) if pick]
    lines = [
        *_on_timing(chosen),
        *_on_the_choice(run, all_picks),
        *_on_the_figures(run, chosen),
        *_on_the_run(run),
    ]
    return list(dict.fromkeys(lines))


def _on_timing(chosen: Sequence[Pick]) -> Iterator[str]:
    """One line a flag, with the advice of the first entry that has it."""
    flagged = defaultdict(list)
    for entry in (entry for pick in chosen for entry in pick.parts):
        for flag in doubts_on(entry):
            flagged[flag].append(entry)
    for flag, entries in flagged.items():
        first, names = entries[0], listed(entry.label for entry in entries)
        whose = "" if names == first.label else f"For {first.label}: "
        yield f"The speed of {names} is in doubt ({flag}). {whose}{first.flags.get(flag, _BUSY)}"


def _on_the_choice(run: Run, all_picks: Sequence[Picks]) -> Iterator[str]:
    for search in filter(None, (picks.search for picks in all_picks)):
        yield from search.notes
        if search.question.strategy:
            yield "To save time, only the vote mv-hc was tried. 'lprbench fuse --search' tries all."
    if isinstance(run.search, str) and len({member.name for member in run.pool.members}) > 1:
        yield f"No ensemble was tried. {run.search}"
    if any(picks.own_datasets for picks in all_picks):
        yield "No reader was scored on every dataset, so each set of datasets has its own choice."
        return
    left_out = [(label, why) for label, why in run.pool.left_out.items() if "untrained" not in why]
    for reason in dict.fromkeys(why for _, why in left_out):
        labels = listed(label for label, why in left_out if why == reason)
        yield f"Left out of the choice, each because {reason}: {labels}."
    if run.pool.members:
        yield from run.pool.notes


def _on_the_figures(run: Run, chosen: Sequence[Pick]) -> Iterator[str]:
    if predicted := [pick for pick in chosen if pick.predicted]:
        how = _AS_RECIPE if any(len(pick.readers) > 1 for pick in predicted) else _AS_PIPELINE
        yield (
            "Predicted figures are worked out from each model's own measurements. "
            f"Before you rely on them, measure the whole: {how}."
        )
    if any(pick.estimated for pick in chosen):
        yield "An estimated rate takes no account of how a detector's boxes differ from the labels."
    datasets = run.result.datasets
    if chosen and all(unit_of(pick) == "plates" for pick in chosen):
        cutters = listed(filter(None, (dataset.cropped_by for dataset in datasets)))
        crops = f"crops by {cutters}" if cutters else "labelled crops"
        yield f"These figures are for {crops}. Finding the plates in a frame takes more time."
    scored = {name for pick in chosen for name in pick.datasets}
    if made := listed(d.name for d in datasets if d.layout == "synthetic" and d.name in scored):
        yield f"Scored on synthetic plates ({made}). To choose on your own, run with --dataset."


def _on_the_run(run: Run) -> Iterator[str]:
    if untrained := listed(entry.label for entry in run.measured if not entry.trained):
        yield f"Untrained models give speed and size only, and are never chosen: {untrained}."
    if not run.result.complete:
        yield "The run was cut short, so models may be missing."
    if absent := Counter(entry.status for entry in run.result.entries if entry.status != "ok"):
        counts = " and ".join(f"{count:,} {status}" for status, count in absent.items())
        yield f"Entries that did not run: {counts}. They are listed with the conditions."

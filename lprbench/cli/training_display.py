"""What `lprbench train` shows: progress on standard error, and the outcome on standard output."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from statistics import fmean, stdev

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from lprbench.cli.terminal import console, say, warn
from lprbench.report.cells import percent, printable
from lprbench.training.history import Validation
from lprbench.training.job import Trained

_FIGURES = {
    "recognition_rate": "",
    "recognition_rate_folded": " folded",
    "character_accuracy": " of characters",
    "f1_iou_50": " F1 at IoU 0.5",
    "f1_iou_70": " at 0.7",
}


class TrainingDisplay:
    def __init__(self, progress: Progress, quiet: bool) -> None:
        self._progress, self._quiet = progress, quiet
        self._task = progress.add_task("", visible=False)
        self._last = ("", 0)

    def note(self, message: str) -> None:
        if not self._quiet:
            warn(message)

    def advance(self, activity: str, done: int, total: int) -> None:
        if self._last != (activity, done - 1):
            description = printable(activity)
            self._progress.reset(
                self._task, total=total, completed=done, description=description, visible=True
            )
        self._progress.update(self._task, completed=done)
        self._last = activity, done

    def validated(self, validation: Validation, steps: int) -> None:
        loss = f"loss {validation.loss:.4f}"
        self.note(f"Step {validation.step:,} of {steps:,}: {loss}; {_scores(validation)}")


@contextmanager
def show_training(quiet: bool) -> Iterator[TrainingDisplay]:
    terminal = console(stderr=True)
    with Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(),
        console=terminal,
        refresh_per_second=2,
        transient=True,
        disable=quiet or not terminal.is_terminal,
    ) as progress:
        yield TrainingDisplay(progress, quiet)


def show_trained(runs: list[Trained], score_name: str) -> None:
    for run in runs:
        say(f"Wrote {run.outputs.weights} and {run.outputs.plot.name}.")
        say(f"  Validation at step {run.validation.step:,}: {_scores(run.validation)}")
    if len(runs) > 1:
        scores = [run.validation.score for run in runs]
        say(
            f"Validation {score_name} over {len(runs)} seeds: mean {percent(fmean(scores))}, "
            f"standard deviation {100 * stdev(scores):.1f} points."
        )
    weights = shlex.quote(str(runs[0].outputs.weights))
    say(f"For test figures: lprbench run --model {weights} --dataset PATH")


def _scores(validation: Validation) -> str:
    def describe(figures: dict[str, float]) -> str:
        return ", ".join(percent(figures[k]) + name for k, name in _FIGURES.items() if k in figures)

    return "; ".join(f"{name} {describe(figures)}" for name, figures in validation.sets.items())

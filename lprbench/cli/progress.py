"""Progress on standard error. It redraws only when told to, so it never runs beside a timing."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

from lprbench.bench.observer import Observer
from lprbench.cli.terminal import console, warn
from lprbench.report.cells import printable
from lprbench.results.schema import DatasetRecord

_SKIPPED_SHOWN = 5
_REDRAW_S = 0.1


class ProgressDisplay(Observer):
    def __init__(self, progress: Progress, prefix: str = "") -> None:
        self._progress, self._prefix = progress, prefix
        self._task = progress.add_task("", visible=False)
        self._drawn = 0.0

    def beside(self, label: str) -> "ProgressDisplay":
        self._progress.update(self._task, visible=False)
        return ProgressDisplay(self._progress, f"{label}: ")

    def note(self, message: str) -> None:
        warn(self._prefix + message)

    def begin(self, description: str, total: int) -> None:
        description = printable(self._prefix + description)
        self._progress.reset(self._task, total=total, description=description, visible=True)

    def describe(self, description: str) -> None:
        description = printable(self._prefix + description)
        self._progress.update(self._task, description=description, refresh=True)
        if self._progress.disable:
            task = self._progress.tasks[self._task]
            warn(f"[{task.completed + 1:.0f}/{task.total:.0f}] {description}")

    def advance(self, steps: int) -> None:
        self._progress.update(self._task, advance=steps)
        if time.monotonic() - self._drawn > _REDRAW_S:
            self._progress.refresh()
            self._drawn = time.monotonic()

    def dataset_ready(self, dataset: DatasetRecord) -> None:
        for note in dataset.notes:
            warn(f"{dataset.name}: {note}")
        for skipped in dataset.skipped[:_SKIPPED_SHOWN]:
            warn(
                f"{dataset.name}: left out {skipped.name}: {skipped.reason}. "
                "Correct or replace it to have it scored."
            )
        if dataset.skipped:
            warn(f"{dataset.name}: {len(dataset.skipped):,} skipped in all; the result lists them.")


@contextmanager
def show_progress() -> Iterator[ProgressDisplay]:
    terminal = console(stderr=True)
    with Progress(
        BarColumn(),
        MofNCompleteColumn(),
        TextColumn("{task.description}", markup=False),
        console=terminal,
        auto_refresh=False,
        transient=True,
        disable=not terminal.is_terminal,
    ) as progress:
        yield ProgressDisplay(progress)

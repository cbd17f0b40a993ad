"""Progress on standard error. It redraws only when told to, so it never runs beside a timing."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

from lprbench.cli.terminal import console, warn
from lprbench.results.schema import DatasetRecord

_SKIPPED_SHOWN = 5


class ProgressDisplay:
    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._task = progress.add_task("", visible=False)

    def begin(self, description: str, total: int) -> None:
        self._progress.reset(self._task, total=total, description=description, visible=True)

    def describe(self, description: str) -> None:
        self._progress.update(self._task, description=description, refresh=True)
        if self._progress.disable:
            task = self._progress.tasks[0]
            warn(f"[{task.completed + 1:.0f}/{task.total:.0f}] {description}")

    def advance(self, steps: int) -> None:
        self._progress.update(self._task, advance=steps, refresh=True)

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

"""How `run` and `bundle` begin: a suite that trains its own models does so first."""

from collections.abc import Callable
from pathlib import Path

import typer

from lprbench.bench.plan import Plan, make_plan
from lprbench.bench.study import Study, plan_study
from lprbench.bench.suite import Suite
from lprbench.cli.terminal import say, warn
from lprbench.report.study_tables import study_tables
from lprbench.report.table_writers import to_terminal


def plan_suite(
    suite: Suite,
    artefacts: Path,
    trained: Path,
    dry_run: bool = False,
    before_training: Callable[[], None] = lambda: None,
) -> Plan:
    if not suite.expects:
        return make_plan(suite, artefacts)
    study = plan_study(suite, trained)
    for table in study_tables(study):
        typer.echo(to_terminal(table))
    # Also where weights are missing, so that bad input shows before the training.
    plan = study.plan(artefacts)
    if not study.unfinished:
        return plan
    count = sum(len(each.missing_seeds) for each in study.unfinished)
    say(
        f"Checkpoints to train into {trained}: {count}. At full size each needs a GPU, or days to "
        "weeks of a CPU. Stop at any time: the same command goes on from there."
    )
    if dry_run:
        return plan
    before_training()
    _train(study)
    return study.plan(artefacts)


def _train(study: Study) -> None:
    """One that fails does not waste the night of the others."""
    unfinished, failed = study.unfinished, []
    for number, training in enumerate(unfinished, start=1):
        warn(f"[{number}/{len(unfinished)}] {training.label}, in {training.folder}")
        if cause := training.carry_out():
            failed.append(cause)
    if failed:
        warn(
            f"Error: Nothing was measured, since {'; '.join(failed)}. Remove the cause and repeat "
            "the command, change the recipe under 'settings' in a copy of the suite, or name the "
            "other models with --model."
        )
        raise typer.Exit(1)

"""`lprbench models`: the catalogue, with each model's size and cost."""

import json
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

import typer

from lprbench.cli.terminal import console, say, warn
from lprbench.errors import InputError


def models(
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, not a table.")] = False,
) -> None:
    """List the models with their input size, parameters and FLOPs."""
    from lprbench.cli.progress import show_progress
    from lprbench.models.catalogue import catalogue_names

    names, rows = catalogue_names(), []
    with show_progress() as progress:
        progress.begin("", len(names))
        for name in names:
            rows.append(_row(name, partial(progress.describe, f"Counting {name}")))
            progress.advance(1)
    if as_json:
        typer.echo(json.dumps(rows, indent=2))
    else:
        _show_table(rows)
    for row in rows:
        if row["note"]:
            warn(row["note"])


def _row(name: str, announce: Callable[[], None]) -> dict[str, Any]:
    from lprbench.models.catalogue import resolve_model
    from lprbench.models.complexity import Complexity, count

    model = resolve_model(name)
    try:
        complexity = count(model, announce)
        uncounted = ", ".join(complexity.uncounted_operators)
        note = f"The FLOPs of {name} leave out: {uncounted}." if uncounted else None
    except InputError as error:
        complexity, note = Complexity(), f"Not counted: {error}"
    spec = model.contract.input
    return {
        "name": name,
        "task": model.contract.task,
        "input": {"channels": spec.channels, "height": spec.height, "width": spec.width},
        "trained": model.trained,
        **complexity.model_dump(),
        "note": note,
    }


def _show_table(rows: list[dict[str, Any]]) -> None:
    from lprbench.report.cells import MISSING, make_table, three_digits

    cells = (
        (
            row["name"],
            row["task"],
            "x".join(map(str, row["input"].values())),
            MISSING if row["params"] is None else f"{row['params']:,}",
            three_digits(row["flops"], 1e9),
            "yes" if row["trained"] else "no",
        )
        for row in rows
    )
    console().print(make_table(("Model", "Task"), ("Input", "Params", "GFLOPs", "Trained"), cells))
    say("Input is channels x height x width. FLOPs are 2 x multiply-accumulates at batch 1.")
    say("An untrained model has a speed and a size, but no accuracy until 'lprbench train'.")

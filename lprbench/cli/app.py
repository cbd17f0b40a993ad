"""The entry point. Command modules import their heavy parts inside the command."""

import sys
from typing import Annotated

import typer

from lprbench import __version__
from lprbench.cli import (
    bundle,
    collect,
    compare,
    data,
    doctor,
    errors,
    export,
    fuse,
    import_model,
    models,
    paper,
    read,
    redact,
    report,
    run,
    schema,
    train,
)
from lprbench.cli.terminal import warn
from lprbench.device.control.signals import leave_on_signals
from lprbench.errors import ConnectionLost, InputError

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False)
app.command("models")(models.models)
app.command("export")(export.export)
app.command("run")(run.run)
app.command("bundle")(bundle.bundle)
app.command("collect")(collect.collect)
app.command("doctor")(doctor.doctor)
app.command("fuse")(fuse.fuse)
app.command("compare")(compare.compare)
app.command("report")(report.report)
app.command("errors")(errors.errors)
app.command("paper")(paper.paper)
app.command("redact")(redact.redact)
app.command("read")(read.read)
app.command("schema")(schema.schema)
app.command("train")(train.train)
app.command("import")(import_model.import_model)
app.add_typer(data.app, name="data")


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"lprbench {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Export, measure and fuse licence-plate detectors and OCR models."""


def main() -> None:
    leave_on_signals()
    try:
        app(prog_name="lprbench")
    except InputError as error:
        warn(f"Error: {error}")
        sys.exit(2)
    except ConnectionLost as error:
        warn(f"Error: {error}")
        sys.exit(1)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        warn(f"Error: {place}{error.strerror or error}. Check the path, its rights and the disk.")
        sys.exit(2)

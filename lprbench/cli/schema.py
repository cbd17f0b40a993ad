"""`lprbench schema`: the JSON Schema of a file."""

import json
from typing import Annotated, Literal

import typer


def schema(
    kind: Annotated[
        Literal["result", "suite", "platform"], typer.Argument(help="The kind of file.")
    ],
) -> None:
    """Print the JSON Schema of a result, a suite or a platform."""
    from lprbench.report.json_schemas import json_schema

    typer.echo(json.dumps(json_schema(kind), indent=2))

from collections.abc import Iterator
from contextlib import contextmanager

from lprbench.errors import InputError

# Folding batch norm removes a few per cent of the parameters; anything more is a lost layer.
_MIN_SHARE_OF_WEIGHTS_KEPT = 0.9


class ExportError(Exception):
    """An artefact could not be made, or failed a check. Other artefacts are not affected."""


@contextmanager
def confined_to_one_model() -> Iterator[None]:
    """Networks and converters raise errors of every kind, and one model must not end the others."""
    try:
        yield
    except (ExportError, OSError):
        raise
    except InputError as error:
        raise ExportError(str(error)) from error
    except Exception as error:
        raise ExportError(f"{type(error).__name__}: {error}") from error


def require_weights_kept(kept: int, params: int) -> None:
    if kept < _MIN_SHARE_OF_WEIGHTS_KEPT * params:
        raise ExportError(
            f"the graph holds {kept:,} of the model's {params:,} parameters, so layers were "
            "optimised away and it would look faster than it is"
        )

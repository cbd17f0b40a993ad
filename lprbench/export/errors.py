from collections.abc import Iterator
from contextlib import contextmanager

from lprbench.errors import InputError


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

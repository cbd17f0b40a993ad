"""Errors that the command line shows as one line, without a traceback."""

import difflib
import importlib.util
from collections.abc import Iterable


class InputError(Exception):
    """Bad input. The message names the file or value, the cause and the fix."""


class ConnectionLost(ConnectionError):
    """A device stopped answering. No entry is to blame, so none is marked as failed."""


def choices_hint(given: str, known: Iterable[str]) -> str:
    """The fix for a mistyped name: the nearest known one, or else all of them."""
    names = list(known)
    nearest = difflib.get_close_matches(given.lower(), names, n=1)
    return f"Did you mean '{nearest[0]}'?" if nearest else f"Choose from: {', '.join(names)}."


def missing_extra(module: str, extra: str, purpose: str) -> str | None:
    """The fix, if the module is not installed."""
    if importlib.util.find_spec(module):
        return None
    return (
        f"{purpose} needs the '{extra}' extra. "
        f"In the lprbench checkout, run: pip install '.[{extra}]'"
    )


def require_extra(module: str, extra: str, purpose: str) -> None:
    if fix := missing_extra(module, extra, purpose):
        raise InputError(fix)

"""Errors that the command line shows as one line, without a traceback."""

import difflib
import importlib.util
from collections.abc import Iterable


class InputError(Exception):
    """Bad input. The message names the file or value, the cause and the fix."""


def choices_hint(given: str, known: Iterable[str]) -> str:
    """The fix for a mistyped name: the nearest known one, or else all of them."""
    names = list(known)
    nearest = difflib.get_close_matches(given.lower(), names, n=1)
    return f"Did you mean '{nearest[0]}'?" if nearest else f"Choose from: {', '.join(names)}."


def require_extra(module: str, extra: str, purpose: str) -> None:
    if importlib.util.find_spec(module) is None:
        raise InputError(
            f"{purpose} needs the '{extra}' extra. "
            f"In the lprbench checkout, run: pip install '.[{extra}]'"
        )

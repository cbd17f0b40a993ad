"""Saying why a child process ended."""

import os
import signal
from contextlib import suppress
from typing import IO

_LOG_TAIL_BYTES = 4096


def describe_death(who: str, status: int, log: IO[bytes]) -> str:
    cause = f"{who} exited with status {status}"
    with suppress(ValueError):
        name = signal.Signals(-status).name
        guess = ", probably for lack of memory" if name == "SIGKILL" else ""
        cause = f"{who} was killed by {name}{guess}"
    log.seek(max(0, log.seek(0, os.SEEK_END) - _LOG_TAIL_BYTES))
    last_words = log.read().decode(errors="replace").strip().splitlines()[-1:]
    return ": ".join([cause, *last_words])

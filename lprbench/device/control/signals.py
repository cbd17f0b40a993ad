"""Ending in good order."""

import signal
import sys


def leave_on_signals() -> None:
    """By an exception, so that workers are stopped and files removed."""
    for stop in signal.Signals:
        # Under nohup, SIGHUP is to stay ignored.
        if stop.name in ("SIGTERM", "SIGHUP") and signal.getsignal(stop) != signal.SIG_IGN:
            signal.signal(stop, lambda number, _: sys.exit(128 + number))

"""Calls functions in a child process, so that a converter that crashes costs one artefact.

The child is kept between calls, since its imports take many seconds. multiprocessing is not used
because it would run the user's own script again in the child.
"""

import atexit
import os
import pickle
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar

from lprbench.export.errors import ExportError, confined_to_one_model
from lprbench.processes import describe_death

Answer = TypeVar("Answer")


class _Child:
    def __init__(self) -> None:
        # Converters print a great deal, which matters only if they die.
        self.log = tempfile.TemporaryFile()  # noqa: SIM115
        # The child is ended by a kill, so it cannot clear up after itself.
        self.scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        # After that folder's own exit hook, so as to run before it.
        atexit.register(stop_child)
        imports = {"PYTHONPATH": os.pathsep.join(sys.path), "PYTHONSAFEPATH": "1"}
        self.process = subprocess.Popen(
            [sys.executable, "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.log,
            env=os.environ | imports | {"TMPDIR": self.scratch.name},
        )

    def ask(self, request: object) -> Any:
        assert self.process.stdin and self.process.stdout
        try:
            pickle.dump(request, self.process.stdin)
            self.process.stdin.flush()
            return pickle.load(self.process.stdout)
        except (BrokenPipeError, EOFError, pickle.UnpicklingError):
            death = describe_death("the converter", self.process.wait(), self.log)
            raise ExportError(death) from None


_child = cache(_Child)
_one_at_a_time = threading.Lock()


def stop_child() -> None:
    """Frees its memory. The next call starts another."""
    if _child.cache_info().currsize:
        child = _child()
        with suppress(BrokenPipeError), child.scratch, child.log, child.process as process:
            process.kill()
        _child.cache_clear()


def call_isolated(function: Callable[..., Answer], *arguments: object) -> Answer:
    with _one_at_a_time:
        try:
            answer = _child().ask((os.getcwd(), function, arguments))
        except BaseException:
            stop_child()
            raise
    if isinstance(answer, Exception):
        raise answer
    return answer


def _serve() -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    while True:
        folder, function, arguments = pickle.load(sys.stdin.buffer)
        try:
            os.chdir(folder)
            with confined_to_one_model():
                answer = function(*arguments)
        except (ExportError, OSError) as error:
            answer = error
        pickle.dump(answer, answers)
        answers.flush()


if __name__ == "__main__":
    with suppress(EOFError):
        _serve()

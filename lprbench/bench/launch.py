"""Starts a worker, and hears it out. A crash or a hang ends that worker and nothing else."""

import json
import os
import subprocess
import tempfile
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import IO, Any

from lprbench.processes import describe_death


class WorkerError(Exception):
    """The reason that an entry failed."""


class UnsupportedEntry(WorkerError):
    """The device cannot run the entry, which is no fault."""


def worker_messages(
    command: Sequence[str], folder: Path, threads: int, timeout_s: float
) -> Iterator[dict[str, Any]]:
    """The worker's messages up to `done`. Waiting blocks, so it takes no time from the worker."""
    pools = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS"), str(threads))
    # numpy's BLAS does nothing here, but would start a thread for each core.
    environment = os.environ | pools | {"OPENBLAS_NUM_THREADS": "1"}
    with tempfile.TemporaryFile() as log:
        try:
            process = subprocess.Popen(
                command,
                cwd=folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=log,
            )
        except OSError as error:
            raise WorkerError(f"the worker's Python did not start: {error.strerror}") from None
        try:
            yield from _listen(process, log, timeout_s)
        finally:
            process.kill()
            process.wait()


def _listen(
    process: "subprocess.Popen[bytes]", log: IO[bytes], timeout_s: float
) -> Iterator[dict[str, Any]]:
    lines: SimpleQueue[bytes | None] = SimpleQueue()
    threading.Thread(target=_forward, args=(process.stdout, lines), daemon=True).start()
    try:
        while (line := lines.get(timeout=timeout_s)) is not None:
            # An interpreter's start-up files may print before the worker takes the stream over.
            if not (line.startswith(b'{"') and line.endswith(b"}\n")):
                continue
            message = json.loads(line)
            if message["event"] == "done":
                return
            if message["event"] == "unsupported":
                raise UnsupportedEntry(message["reason"])
            if message["event"] == "error":
                raise WorkerError(message["reason"])
            yield message
        status = process.wait(timeout_s)
    except (Empty, subprocess.TimeoutExpired):
        raise WorkerError(
            f"the worker hung: it was silent for {timeout_s:g} s (the suite's timeout_s)"
        ) from None
    raise WorkerError(describe_death("the worker", status, log))


def _forward(stream: IO[bytes], lines: "SimpleQueue[bytes | None]") -> None:
    with stream:
        for line in stream:
            lines.put(line.replace(b"\r\n", b"\n"))
    lines.put(None)

"""Runs one job in a fresh worker. A crash or a hang ends that worker and nothing else."""

import json
import os
import platform
import queue
import subprocess
import sys
import tempfile
import threading
from typing import IO, Any, Callable, Dict, Optional

Job = Dict[str, Any]

ENDINGS = ("done", "unsupported", "error", "died", "hung")
# Where the manual has users put a board's virtual environment.
_BOARD_PYTHON = "~/lprbench-env/bin/python"
# A Jetson Nano is slow to build an engine, and says nothing meanwhile.
_ENGINE_BUILD_S = 2 * 3600
_LOG_TAIL_BYTES = 4096


class Supervisor:
    """`emit` gets each of the worker's lines, and last one whose event is among `ENDINGS`."""

    def __init__(self, code_folder: str, emit: Callable[[bytes], Any]) -> None:
        self._code_folder, self._emit = code_folder, emit
        self._process: Optional[subprocess.Popen] = None
        self._stopped = False
        self._starting = threading.Lock()

    def run(self, job: Job) -> str:
        """The ending's event."""
        ending: Dict[str, Any] = {"event": "done"}
        if job.get("builds_engines"):
            # In a worker of its own, so that the builder's memory is not taken for the model's.
            ending = self._run(dict(job, only_open=True), job["timeout_s"] + _ENGINE_BUILD_S)
        if ending["event"] == "done":
            ending = self._run(job, job["timeout_s"])
        self._emit(encode(ending))
        return ending["event"]

    def stop(self) -> None:
        with self._starting:
            self._stopped = True
            if self._process:
                self._process.kill()
                self._process.wait()

    def _run(self, job: Job, timeout_s: float) -> Dict[str, Any]:
        with tempfile.TemporaryFile() as log:
            try:
                process = self._start(job, log)
            except OSError as error:
                reason = "the worker's Python did not start: {}".format(error.strerror)
                return {"event": "error", "reason": reason}
            try:
                return self._listen(process, log, timeout_s)
            except (queue.Empty, subprocess.TimeoutExpired):
                return {"event": "hung", "seconds": timeout_s}
            finally:
                process.kill()
                process.wait()

    def _start(self, job: Job, log: IO[bytes]) -> subprocess.Popen:
        with self._starting, tempfile.TemporaryFile() as request:
            request.write(encode(job))
            request.seek(0)
            self._process = subprocess.Popen(
                [_python(job["python"]), "-m", job["module"]],
                env=self._environment(job),
                stdin=request,
                stdout=subprocess.PIPE,
                stderr=log,
                # Or Ctrl-C would reach the worker first, and pass for its failure.
                start_new_session=True,
            )
            if self._stopped:
                self._process.kill()
            return self._process

    def _environment(self, job: Job) -> Dict[str, str]:
        environment = dict(os.environ)
        paths = [self._code_folder, environment.get("PYTHONPATH", "")]
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
        environment["OMP_NUM_THREADS"] = environment["MKL_NUM_THREADS"] = str(job["threads"])
        # numpy's BLAS does nothing here, but would start a thread for each core.
        environment["OPENBLAS_NUM_THREADS"] = "1"
        # Over SSH there may be no locale, and then Python 3.6 opens only ASCII paths.
        environment["LC_ALL"] = "C.UTF-8"
        if platform.machine() == "aarch64":
            # Without it, numpy 1.19.5 dies on a Jetson.
            environment.setdefault("OPENBLAS_CORETYPE", "ARMV8")
        return environment

    def _listen(self, process: subprocess.Popen, log: IO[bytes], timeout_s: float) -> Job:
        """Waiting blocks, so it takes no time from the worker."""
        lines: "queue.Queue[Optional[bytes]]" = queue.Queue(64)
        threading.Thread(target=_forward, args=(process.stdout, lines), daemon=True).start()
        for line in iter(lambda: lines.get(timeout=timeout_s), None):
            # An interpreter's start-up files may print before the worker takes the stream over.
            if line and line.startswith(b'{"') and line.endswith(b"}\n"):
                message = json.loads(line.decode())
                if message["event"] in ENDINGS:
                    return message
                self._emit(line)
        status = process.wait(timeout_s)
        log.seek(max(0, log.seek(0, os.SEEK_END) - _LOG_TAIL_BYTES))
        return {"event": "died", "status": status, "log": log.read().decode(errors="replace")}


def encode(message: Dict[str, Any]) -> bytes:
    return (json.dumps(message, allow_nan=False) + "\n").encode()


def identify_job(python: Optional[str]) -> Job:
    return {"module": "device.identify", "python": python, "threads": 1, "timeout_s": 120}


def choose_threads(job: Job, machine: Dict[str, Any]) -> Job:
    """Unless the user chose, as many as the platform wants and the cores that are on allow."""
    wanted = job["platform_threads"] or min(machine["physical_cores"] or machine["cores"], 4)
    return dict(job, threads=job["threads"] or min(wanted, machine["cores"]))


def _python(given: Optional[str]) -> str:
    if given is None:
        prepared = os.path.expanduser(_BOARD_PYTHON)
        return prepared if os.path.exists(prepared) else sys.executable
    # Python 3.6 without a locale can open a path in Hangul only in this spelling.
    path = os.path.expanduser(os.fsdecode(given.encode("utf-8", "surrogateescape")))
    return os.path.join(os.path.expanduser("~"), path) if os.path.dirname(path) else path


def _forward(stream: IO[bytes], lines: "queue.Queue[Optional[bytes]]") -> None:
    with stream:
        for line in stream:
            lines.put(line.replace(b"\r\n", b"\n"))
    lines.put(None)

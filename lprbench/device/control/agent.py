"""Serves one run on a device, in JSON lines on standard input and output.

When the host leaves, or is silent for too long, the agent ends the worker and removes the images.
"""

import json
import os
import queue
import shutil
import signal
import sys
import threading
import traceback
from typing import Any, Dict, Optional

from .lock import try_lock
from .signals import leave_on_signals
from .supervise import Job, Supervisor, encode

IMAGES = "images"


class Agent:
    """Each public method is a request."""

    def __init__(self, code_folder: str) -> None:
        self._code_folder = code_folder
        self._supervisor: Optional[Supervisor] = None
        self._removes_images = self._leaving = False
        self._writing = threading.Lock()

    def ping(self) -> None:
        self._send(event="pong")

    def lock(self, keep_images: bool) -> None:
        held = try_lock()
        # Without the lock, the images are another run's.
        self._removes_images = held and not keep_images
        self._send(event="lock", held=held)

    def missing(self, sizes: Dict[str, int]) -> None:
        names = [n for n in sizes if not os.path.isfile(n) or os.path.getsize(n) != sizes[n]]
        self._send(event="missing", names=names, free_bytes=shutil.disk_usage(".").free)

    def put(self, name: str, offset: int, last: bool, content: bytes) -> None:
        os.makedirs(os.path.dirname(name), exist_ok=True)
        with open(name + ".part", "ab" if offset else "wb") as file:
            file.write(content)
        if last:
            os.replace(name + ".part", name)

    def run(self, job: Job) -> None:
        self._supervisor = Supervisor(self._code_folder, self._write)
        threading.Thread(target=self._supervise, args=(self._supervisor, job), daemon=True).start()

    def stop(self) -> None:
        if self._supervisor:
            self._supervisor.stop()

    def leave(self) -> None:
        # The worker's death is not to be reported as its own fault.
        self._leaving = True
        self.stop()
        if self._removes_images:
            shutil.rmtree(IMAGES, ignore_errors=True)

    def _supervise(self, supervisor: Supervisor, job: Job) -> None:
        try:
            supervisor.run(job)
        except Exception as error:
            self._send(event="error", reason="{}: {}".format(type(error).__name__, error))

    def _send(self, **message: Any) -> None:
        self._write(encode(message))

    def _write(self, line: bytes) -> None:
        with self._writing:
            if not self._leaving:
                sys.stdout.buffer.write(line)
                sys.stdout.buffer.flush()


def serve(code_folder: str, patience_s: Optional[float]) -> None:
    agent, status = Agent(code_folder), 0
    requests: "queue.Queue[Optional[Dict[str, Any]]]" = queue.Queue(8)
    threading.Thread(target=_read_requests, args=(requests,), daemon=True).start()
    leave_on_signals()
    try:
        for request in iter(lambda: requests.get(timeout=patience_s), None):
            getattr(agent, request.pop("do"))(**request)
    except Exception:
        status = 1
        traceback.print_exc()
    finally:
        for name in ("SIGINT", "SIGTERM", "SIGHUP"):
            if hasattr(signal, name):
                signal.signal(getattr(signal, name), signal.SIG_IGN)
        agent.leave()
        # Its threads may be stuck on a dead connection.
        os._exit(status)


def _read_requests(requests: "queue.Queue[Optional[Dict[str, Any]]]") -> None:
    try:
        for line in sys.stdin.buffer:
            request = json.loads(line.decode())
            if request["do"] == "put":
                size = request.pop("size")
                request["content"] = sys.stdin.buffer.read(size)
                if len(request["content"]) < size:
                    return
            requests.put(request)
    finally:
        requests.put(None)

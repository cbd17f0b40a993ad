"""The connection to a device's agent: a child process here, or the user's own ssh."""

import hashlib
import inspect
import io
import json
import shlex
import subprocess
import sys
import tempfile
import threading
import time
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from queue import SimpleQueue
from typing import Any, Self

from lprbench import device
from lprbench.bench.boards import Board
from lprbench.device.control import bootstrap
from lprbench.device.control.supervise import encode
from lprbench.errors import ConnectionLost, InputError
from lprbench.processes import describe_death

Message = dict[str, Any]

# A pulled cable closes nothing, so each side gives up on one that is silent for this long.
PATIENCE_S = 120.0
_PINGS_A_PATIENCE = 8
_FAREWELL_S = 30


class Link:
    def __init__(self, board: Board, local_folder: Path) -> None:
        self._name = board.host or "the agent"
        code, archive = device_code()
        arguments = (None, PATIENCE_S) if board.host else (str(local_folder), None)
        call = f"start({arguments[0]!a}, {code!a}, {len(archive)}, {arguments[1]})"
        script = f"{inspect.getsource(bootstrap)}\n{call}\n".encode()
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        try:
            self._process = subprocess.Popen(
                _command(board, len(script)),
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._log,
            )
        except FileNotFoundError:
            raise InputError("--host needs the ssh command. Install an OpenSSH client.") from None
        self._messages: SimpleQueue[bytes | None] = SimpleQueue()
        self._writing, self._closed = threading.Lock(), threading.Event()
        self._fell_silent = False
        try:
            self._greet(script, archive)
        except BaseException:
            self.close()
            raise
        if board.host:
            for duty in (self._ping, self._watch):
                threading.Thread(target=duty, daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def send(self, do: str, content: bytes = b"", **arguments: Any) -> None:
        self._write(encode({"do": do, **arguments}) + content)

    def receive(self) -> Message:
        line = self._messages.get()
        if line is None:
            self._messages.put(None)
            raise self._loss()
        return json.loads(line)

    def close(self) -> None:
        """At the end of its input, the agent stops the worker and removes the images."""
        self._closed.set()
        assert self._process.stdin
        self._process.stdin.close()
        try:
            self._process.wait(_FAREWELL_S)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()

    def _greet(self, script: bytes, archive: bytes) -> None:
        lines = io.BufferedReader(self._process.stdout)  # type: ignore[type-var]
        with suppress(ConnectionLost):
            self._write(script)
        mark = bootstrap.MARK.encode()
        # What comes before the mark is a login banner.
        greeting = next((line for line in lines if line.startswith(mark)), None)
        if greeting is None:
            raise InputError(
                f"Cannot start Python on {self._name} ({self._cause()}). Check that "
                f"'ssh {self._name} python3 --version' works, or name another with --python."
            )
        self._last_heard = time.monotonic()
        threading.Thread(target=self._listen, args=(lines,), daemon=True).start()
        if greeting.strip() == mark + b"send":
            self._write(archive)

    def _write(self, content: bytes) -> None:
        assert self._process.stdin
        rest = memoryview(content)
        try:
            with self._writing:
                while rest:
                    rest = rest[self._process.stdin.write(rest) :]
        except (OSError, ValueError):
            raise self._loss() from None

    def _listen(self, lines: Iterator[bytes]) -> None:
        for line in lines:
            self._last_heard = time.monotonic()
            if line.startswith(b'{"') and line.endswith(b"}\n") and b'"event": "pong"' not in line:
                self._messages.put(line)
        self._messages.put(None)

    def _ping(self) -> None:
        with suppress(ConnectionLost):
            while not self._closed.wait(PATIENCE_S / _PINGS_A_PATIENCE):
                self.send("ping")

    def _watch(self) -> None:
        while not self._closed.wait(PATIENCE_S / _PINGS_A_PATIENCE):
            if time.monotonic() - self._last_heard > PATIENCE_S:
                self._fell_silent = True
                self._process.kill()
                self._messages.put(None)
                return

    def _loss(self) -> ConnectionLost:
        return ConnectionLost(
            f"The connection to {self._name} was lost ({self._cause()}). Give the same command "
            "again; on a poor link, --keep-images saves sending them anew."
        )

    def _cause(self) -> str:
        if self._fell_silent:
            return f"it was silent for {PATIENCE_S:g} s"
        return describe_death("it", self._process.wait(), self._log)


def _command(board: Board, script_bytes: int) -> list[str]:
    loader = f"import sys; exec(sys.stdin.buffer.read({script_bytes}))"
    if not board.host:
        return [sys.executable, "-I", "-c", loader]
    # A remote command starts in the home folder, and quotes would keep a ~ from expanding.
    python = (board.python or "python3").removeprefix("~/")
    remote = shlex.join([python, "-c", loader])
    return ["ssh", "-T", "-o", "RemoteCommand=none", "--", board.host, remote]


@cache
def device_code() -> tuple[str, bytes]:
    """The `device` package as a zip archive, and a name that changes with it."""
    folder, buffer = Path(device.__file__).parent, io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path in sorted(folder.rglob("*.py")):
            member = zipfile.ZipInfo(path.relative_to(folder.parent).as_posix())
            archive.writestr(member, path.read_bytes(), zipfile.ZIP_DEFLATED)
    return f"code-{hashlib.sha256(buffer.getvalue()).hexdigest()[:16]}", buffer.getvalue()

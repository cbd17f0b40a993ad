"""What a run asks of a device: who it is, its lock, room for files, and jobs."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any

from lprbench.bench.boards import Board
from lprbench.bench.link import Link, Message
from lprbench.device.control.supervise import ENDINGS, Job, choose_threads, identify_job
from lprbench.errors import InputError
from lprbench.processes import describe_death

_PIECE_BYTES = 256 << 10
_NAMES_A_REQUEST = 2000
_SPARE_DISK_BYTES = 100_000_000
_LOCK_POLL_S = 1


class WorkerError(Exception):
    """The reason that an entry failed."""


class UnsupportedEntry(WorkerError):
    """The device cannot run the entry, which is no fault."""


@dataclass(frozen=True)
class Upload:
    sizes: dict[str, int]
    """Of the files that the device lacks."""
    free_bytes: int


class Session:
    def __init__(self, board: Board, link: Link) -> None:
        self.board, self.link = board, link
        self._job_is_open = False
        self.machine: dict[str, Any] = self.ask("device.identify")["machine"]

    def ask(self, module: str) -> Message:
        """The one message of a module that reports on the device."""
        try:
            (message,) = self._messages(identify_job(self.board.python) | {"module": module})
        except (WorkerError, ValueError) as error:
            raise InputError(
                f"{self.board.python or 'python3'} does not run on {self.board.label} ({error}). "
                "Name a Python 3.6 or newer with --python."
            ) from None
        return message

    def lock(self, keep_images: bool, waiting: Callable[[], None]) -> None:
        if not self._try_lock(keep_images):
            waiting()
            while not self._try_lock(keep_images):
                time.sleep(_LOCK_POLL_S)

    def lacking(self, files: Mapping[str, Path]) -> Upload:
        sizes = {name: path.stat().st_size for name, path in files.items()}
        pairs = list(sizes.items())
        lacking: dict[str, int] = {}
        # In batches, since one long line on a slow link would pass for silence.
        for start in range(0, len(pairs) or 1, _NAMES_A_REQUEST):
            self.link.send("missing", sizes=dict(pairs[start : start + _NAMES_A_REQUEST]))
            answer = self.link.receive()
            lacking |= {name: sizes[name] for name in answer["names"]}
        return Upload(lacking, answer["free_bytes"])

    def upload(
        self, files: Mapping[str, Path], upload: Upload, advance: Callable[[int], None]
    ) -> None:
        needed = sum(upload.sizes.values())
        if needed and needed + _SPARE_DISK_BYTES > upload.free_bytes:
            raise InputError(
                f"{self.board.label} has {upload.free_bytes / 1e6:,.0f} MB free, and the upload "
                f"needs {(needed + _SPARE_DISK_BYTES) / 1e6:,.0f}. Use --limit or fewer models, "
                "or clear ~/.cache/lprbench there."
            )
        for name, size in upload.sizes.items():
            with files[name].open("rb") as file:
                for offset in range(0, size or 1, _PIECE_BYTES):
                    piece, last = file.read(_PIECE_BYTES), offset + _PIECE_BYTES >= size
                    self.link.send(
                        "put", piece, name=name, offset=offset, last=last, size=len(piece)
                    )
            advance(1)

    def run(self, job: Job) -> Iterator[Message]:
        return self._messages(choose_threads({"python": self.board.python} | job, self.machine))

    def _try_lock(self, keep_images: bool) -> bool:
        self.link.send("lock", keep_images=keep_images)
        return self.link.receive()["held"]

    def _messages(self, job: Job) -> Iterator[Message]:
        self.abandon_job()
        self._job_is_open = True
        self.link.send("run", job=job)
        return until_the_end(iter(self._next_of_job, None))

    def _next_of_job(self) -> Message:
        message = self.link.receive()
        self._job_is_open = message["event"] not in ENDINGS
        return message

    def abandon_job(self) -> None:
        """A job that failed its parity check was not heard out."""
        if self._job_is_open:
            self.link.send("stop")
        while self._job_is_open:
            self._next_of_job()


def until_the_end(messages: Iterable[Message]) -> Iterator[Message]:
    """A worker's messages up to `done`. Any other ending raises its reason."""
    for message in messages:
        match message["event"]:
            case "done":
                return
            case "unsupported":
                raise UnsupportedEntry(message["reason"])
            case "error":
                raise WorkerError(message["reason"])
            case "died":
                log = BytesIO(message["log"].encode())
                raise WorkerError(describe_death("the worker", message["status"], log))
            case "hung":
                raise WorkerError(
                    f"the worker hung: it was silent for {message['seconds']:g} s "
                    "(the suite's timeout_s)"
                )
        yield message
    raise ValueError("its messages stop before their end")

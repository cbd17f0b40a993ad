"""The journal of a run in progress: its header, then an entry's figures after each process."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from lprbench.files import write_atomically
from lprbench.results.schema import Entry, Result
from lprbench.results.store import JOURNAL_SUFFIX, load_result


class Journal:
    def __init__(self, result_path: Path) -> None:
        self.result_path = result_path
        self.path = result_path.with_name(result_path.name + JOURNAL_SUFFIX)

    @contextmanager
    def claimed(self) -> Iterator[bool]:
        """False while another run has this name. A claim ends with the process that holds it."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.path.with_name(f".{self.path.name}.lock"))
        try:
            lock.acquire(timeout=0)
        except Timeout:
            yield False
            return
        try:
            yield True
        finally:
            if not self.has_entries():
                self.path.unlink(missing_ok=True)
            with suppress(OSError):
                Path(lock.lock_file).unlink()
            lock.release()

    def plan_sha256(self) -> str | None:
        with suppress(OSError, ValueError, AttributeError), self.path.open("rb") as file:
            return json.loads(file.readline()).get("plan_sha256")
        return None

    def has_entries(self) -> bool:
        with suppress(FileNotFoundError), self.path.open("rb") as file:
            return bool(file.readline() and file.read(1))
        return False

    def load(self) -> Result:
        return load_result(self.path)

    def start(self, header: Result, entries: list[Entry]) -> None:
        """Written anew, so that nothing follows a line that a kill cut short."""
        records = [header.model_copy(update={"complete": False}), *entries]
        write_atomically(self.path, "".join(f"{each.model_dump_json()}\n" for each in records))

    def add(self, entry: Entry, with_answers: bool = True) -> None:
        """Its keys replace those of the entry's earlier lines."""
        unchanged = set() if with_answers else {"readings", "sightings"}
        with self.path.open("a", encoding="utf-8") as file:
            file.write(entry.model_dump_json(exclude=unchanged) + "\n")

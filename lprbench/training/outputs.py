"""The files of one seed's run, and the checks that keep an earlier run's files safe."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from filelock import FileLock, Timeout

from lprbench.errors import InputError
from lprbench.files import refuse_overwrite
from lprbench.models.checkpoint import read_card


@dataclass(frozen=True)
class Outputs:
    folder: Path
    stem: str

    @classmethod
    def of_seed(cls, folder: Path, architecture: str, variant: str, seed: int) -> Self:
        return cls(folder, f"{architecture}-{variant}-seed{seed}")

    @property
    def weights(self) -> Path:
        return self.folder / f"{self.stem}.safetensors"

    @property
    def plot(self) -> Path:
        return self.folder / f"{self.stem}.png"

    @property
    def state(self) -> Path:
        return self.folder / f"{self.stem}.unfinished"

    def finished(self, identity: dict[str, Any]) -> bool:
        """Whether this very run has been completed. Another run's files are an error."""
        # It brings PyTorch, which a suite that only looks for the files can do without.
        from lprbench.training.state import differences, read_header

        if self.state.exists():
            read_header(self.state, identity)
            return False
        if not self.weights.exists():
            refuse_overwrite(self.plot)
            return False
        if changed := differences(read_card(self.weights).notes.get("run", {}), identity):
            raise InputError(
                f"{self.weights} already exists, from a run that differs in: "
                f"{', '.join(changed)}. Choose another --variant or --out, or add --force."
            )
        return True

    @contextmanager
    def locked(self) -> Iterator[None]:
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self.folder / f".{self.stem}.lock").acquire(blocking=False)
        except Timeout:
            raise InputError(
                f"Another process is training {self.weights}. Wait, or choose another --out."
            ) from None
        with lock:
            yield

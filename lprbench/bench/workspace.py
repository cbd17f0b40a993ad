"""The scratch folder of a run, which holds its images."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import platformdirs
from filelock import FileLock

from lprbench.bench.staging import ImageStore
from lprbench.device.control.agent import IMAGES

_IN_USE = "in-use.lock"


@contextmanager
def open_workspace() -> Iterator[ImageStore]:
    # The system's temporary folder is often held in memory, which the images could fill.
    runs = platformdirs.user_cache_path("lprbench") / "runs"
    runs.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        # No run may sweep between the making of another's folder and its locking.
        with FileLock(runs.with_suffix(".lock")):
            _sweep(runs)
            scratch = tempfile.TemporaryDirectory(dir=runs, ignore_cleanup_errors=True)
            folder = Path(stack.enter_context(scratch))
            stack.enter_context(FileLock(folder / _IN_USE))
        (folder / IMAGES).mkdir()
        yield ImageStore(folder / IMAGES)


def _sweep(runs: Path) -> None:
    """Remove the plate pictures that killed runs left. A lock ends with the process holding it."""
    for folder in runs.iterdir():
        with suppress(OSError):  # as filelock's Timeout is
            with FileLock(folder / _IN_USE, timeout=0):
                pass
            shutil.rmtree(folder)

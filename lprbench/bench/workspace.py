"""The scratch folder of a run: a copy of the worker, the images, and each entry's job."""

import json
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import platformdirs
from filelock import FileLock

from lprbench import device
from lprbench.bench.launch import worker_messages
from lprbench.bench.plan import Plan
from lprbench.bench.staging import ImageStore

_HEARTBEATS_A_TIMEOUT = 10
_IN_USE = "in-use.lock"


class Workspace:
    def __init__(self, folder: Path, plan: Plan) -> None:
        self._folder, self._plan = folder, plan
        # Exported models run from this copy, as on a board, where nothing else is installed.
        shutil.copytree(
            Path(device.__file__).parent, folder / "device", copy_function=shutil.copyfile
        )
        self.images = ImageStore(folder / "images")
        self.images.folder.mkdir()

    def run_job(self, job: dict[str, Any], extra_time_s: float = 0) -> Iterator[dict[str, Any]]:
        plan = self._plan
        settings = {
            "device": plan.platform.device_of(job["runtime"]),
            "images": self.images.folder.name,
            "threads": plan.threads,
            "timing": plan.suite.timing.model_dump(),
            "heartbeat_s": plan.suite.timeout_s / _HEARTBEATS_A_TIMEOUT,
        }
        (self._folder / "job.json").write_text(json.dumps(job | settings))
        if job["artefact"] is None:
            worker = [sys.executable, "-m", "lprbench.bench.torch_worker"]
        else:
            worker = [plan.platform.python or sys.executable, "-m", "device.worker"]
        return worker_messages(
            [*worker, "job.json"], self._folder, plan.threads, plan.suite.timeout_s + extra_time_s
        )


@contextmanager
def open_workspace(plan: Plan) -> Iterator[Workspace]:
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
        yield Workspace(folder, plan)


def _sweep(runs: Path) -> None:
    """Remove the plate pictures that killed runs left. A lock ends with the process holding it."""
    for folder in runs.iterdir():
        with suppress(OSError):  # as filelock's Timeout is
            with FileLock(folder / _IN_USE, timeout=0):
                pass
            shutil.rmtree(folder)

"""Is a device ready? Each runtime proves it by running a real model correctly."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from typing import Literal

import platformdirs
from pydantic import BaseModel

from lprbench.bench.boards import Board, describe_platform
from lprbench.bench.lineup import line_up
from lprbench.bench.link import Link
from lprbench.bench.observer import Observer
from lprbench.bench.plan import make_plan
from lprbench.bench.platform import recognise
from lprbench.bench.preparation import Preparation
from lprbench.bench.session import Session
from lprbench.bench.staging import ImageStore
from lprbench.bench.stock import stock_up
from lprbench.bench.suite import Suite, Timing
from lprbench.bench.tally import Tally
from lprbench.bench.workshop import Workshop
from lprbench.bench.workspace import open_workspace
from lprbench.export.formats import FORMAT_OF_RUNTIME
from lprbench.results.schema import Entry, PlatformRecord

_BRIEF = Timing(warmup_s=0, measure_s=0, min_iterations=1, processes=1, energy_s=0)
_LOW_DISK_BYTES = 2e9
_PACKAGES = {"numpy": "numpy", "cv2": "opencv-python-headless"}
_INSTALL = {
    "onnxruntime": "pip install onnxruntime (onnxruntime-gpu for CUDA)",
    "tflite": "pip install ai-edge-litert (PyPI has none for Python 3.6)",
    "openvino": "pip install openvino",
    "tensorrt": "pip install tensorrt (on a Jetson: sudo apt install python3-libnvinfer)",
}


class Check(BaseModel):
    name: str
    status: Literal["ok", "absent", "warning", "problem"]
    """Only a problem keeps a run from working."""
    detail: str | None = None
    fix: str | None = None


class Diagnosis(BaseModel):
    format_version: Literal[1] = 1
    platform: PlatformRecord
    checks: list[Check]


def diagnose(board: Board, recognise_platform: bool, observer: Observer) -> Diagnosis:
    with ExitStack() as stack:
        store = stack.enter_context(open_workspace())
        session = Session(board, stack.enter_context(Link(board, store.folder.parent)))
        machine, closest = session.machine, recognise(session.machine)
        found = ", ".join(filter(None, map(machine.get, ("board", "gpu", "cpu"))))
        hardware = Check(name="hardware", status="ok", detail=found)
        if fault := board.platform.hardware.fault(machine):
            hardware.status, hardware.detail = "problem", f"no {board.platform.name}: {fault}"
            hardware.fix = f"Choose --platform {closest.name}."
        if fault or recognise_platform:
            board = session.board = replace(board, platform=closest, label=closest.name)
        platform = describe_platform(board.platform.name, board.label, board.connection, machine)
        answer = session.ask("device.diagnose")
        packages = list(_packages(answer["versions"]))
        checks = [hardware, _disk(session), *packages]
        if all(check.status == "ok" for check in packages):
            checks += _runtimes(session, platform, store, observer)
        for sensor in answer["sensors"]:
            status = "warning" if sensor["status"] == "problem" else sensor["status"]
            checks.append(Check(**sensor | {"status": status}))
    return Diagnosis(platform=platform, checks=checks)


def _packages(versions: dict[str, str | None]) -> Iterator[Check]:
    yield Check(name="python", status="ok", detail=versions["python"])
    for module, package in _PACKAGES.items():
        if versions[module]:
            yield Check(name=module, status="ok", detail=versions[module])
        else:
            fix = f"With the worker's Python: pip install {package}"
            yield Check(name=module, status="problem", detail="it does not import", fix=fix)


def _disk(session: Session) -> Check:
    free = session.lacking({}).free_bytes
    check = Check(name="disk", status="ok", detail=f"{free / 1e9:.1f} GB free")
    if free < _LOW_DISK_BYTES:
        check.status, check.fix = "warning", "Make room, as by clearing ~/.cache/lprbench there."
    return check


def _runtimes(
    session: Session, platform: PlatformRecord, store: ImageStore, observer: Observer
) -> list[Check]:
    board = session.board
    runtimes = [r for r in board.platform.runtimes if board.is_local or r in FORMAT_OF_RUNTIME]
    suite = Suite(name="doctor", models=("crnn-mini",), runtimes=tuple(runtimes), timing=_BRIEF)
    suite = suite.model_copy(update={"leave_out": ("fp16", "bf16", "int8", "fp16+int8")})
    plan = make_plan(suite, platformdirs.user_cache_path("lprbench") / "doctor")
    session.lock(True, partial(observer.note, "Waiting for a run on this device to end."))
    preparation = Preparation(plan, stock_up(plan, (), store, observer), Workshop(plan), board)
    order = preparation.order(line_up(plan, board), platform, observer)
    session.upload(order.files, session.lacking(order.files), lambda _: None)
    tally = Tally(order)
    for turn in tally.remaining_turns():
        tally.add(*turn, partial(session.run, order.job(*turn)))
    checks = list(map(_verdict, tally.entries))
    if not any(check.status == "ok" for check in checks):
        checks.append(Check(name="runtimes", status="problem", detail="none runs", fix="Add one."))
    return checks


def _verdict(entry: Entry) -> Check:
    name = entry.runtime
    if entry.status == "ok":
        versions = {
            k: v for k, v in entry.versions.items() if k not in ("python", "numpy", "opencv")
        }
        ran = ", ".join([*(f"{k} {v}" for k, v in versions.items()), entry.provider or ""])
        return Check(name=name, status="ok", detail=f"ran a reader correctly: {ran}")
    if entry.status == "failed":
        fix = f"Install it again: {_INSTALL[name]}" if name in _INSTALL else None
        return Check(name=name, status="problem", detail=entry.reason, fix=fix)
    lacks_module = "this Python has no" in (entry.reason or "")
    fix = f"With the worker's Python: {_INSTALL[name]}" if lacks_module else None
    return Check(name=name, status="absent", detail=entry.reason, fix=fix)

"""A run by hand: a folder that a board's own Python carries out, and the result made from it."""

import io
import json
import shutil
import tempfile
import uuid
import zipfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from pydantic import BaseModel, ValidationError

from lprbench.bench.boards import Board, describe_platform
from lprbench.bench.lineup import line_up
from lprbench.bench.link import Message, device_code
from lprbench.bench.observer import Observer
from lprbench.bench.order import Order
from lprbench.bench.plan import Plan
from lprbench.bench.platform import Hardware
from lprbench.bench.preparation import Preparation
from lprbench.bench.session import until_the_end
from lprbench.bench.stock import stock_up
from lprbench.bench.tally import Tally
from lprbench.bench.workshop import Workshop
from lprbench.bench.workspace import open_workspace
from lprbench.device.control.bundled import JOBS, MACHINE, OUTPUT, output_name
from lprbench.errors import InputError
from lprbench.results.schema import PlatformRecord, Result

_ORDER = "order.json"
_MAIN = """import os

from device.control.bundled import main

main(os.path.dirname(os.path.abspath(__file__)))
"""


class _Kept(BaseModel):
    """What `collect` needs."""

    bundle: str
    hardware: Hardware
    order: Order


def write_bundle(plan: Plan, board: Board, folder: Path, observer: Observer) -> Order:
    if folder.exists():
        raise InputError(f"{folder} already exists. Choose another --out, or remove it.")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with (
        open_workspace() as store,
        tempfile.TemporaryDirectory(prefix=".unfinished-", dir=folder.parent) as scratch,
    ):
        lineup = line_up(plan, board)
        stock = stock_up(plan, {each.entry.task for each in lineup}, store, observer)
        platform = PlatformRecord(name=board.platform.name)
        order = Preparation(plan, stock, Workshop(plan), board).order(lineup, platform, observer)
        _fill(Path(scratch, "bundle"), board, order)
        Path(scratch, "bundle").rename(folder)
    return order


def _fill(folder: Path, board: Board, order: Order) -> None:
    zipfile.ZipFile(io.BytesIO(device_code()[1])).extractall(folder)
    for name, path in order.files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, folder / name)
    kept = _Kept(bundle=uuid.uuid4().hex, hardware=board.platform.hardware, order=order)
    jobs = {
        "bundle": kept.bundle,
        "platform": board.platform.name,
        "hardware": kept.hardware.rule,
        "python": board.python,
        "turns": [
            {
                "entry": turn[0],
                "round": turn[1],
                "title": order.title(*turn),
                "job": order.job(*turn),
            }
            for turn in order.turns()
        ],
    }
    (folder / JOBS).write_text(json.dumps(jobs))
    (folder / _ORDER).write_text(kept.model_dump_json(), encoding="utf-8")
    (folder / "__main__.py").write_text(_MAIN)


def collect_bundle(folder: Path) -> Result:
    """A bundle that the board did not finish gives a result that is not `complete`."""
    if not (folder / _ORDER).is_file():
        raise InputError(f"{folder} is not a bundle. Give a folder from 'lprbench bundle'.")
    if not (folder / MACHINE).is_file():
        raise InputError(
            f"{folder} has no output yet. Run 'python3 {folder.name}' on the board, and copy its "
            f"folder '{OUTPUT}' back into the bundle."
        )
    path = folder / _ORDER
    try:
        kept = _Kept.model_validate_json(path.read_bytes())
        stamp = json.loads((path := folder / MACHINE).read_bytes())
        platform = _platform(folder, kept, stamp)
        tally = Tally(kept.order)
        for turn in tally.remaining_turns():
            if (path := folder / output_name(*turn)).exists():
                tally.add(*turn, partial(_messages, path))
    except (ValueError, KeyError, TypeError, IndexError) as error:
        cause = (
            "it does not have the expected form" if isinstance(error, ValidationError) else error
        )
        raise InputError(
            f"{path} is damaged or from another release ({cause}). Copy it again, or collect it "
            "with the release that made the bundle."
        ) from None
    entries = tally.reportable_entries()
    complete = not tally.count_remaining()
    update = {"platform": platform, "entries": entries, "complete": complete}
    return kept.order.header.model_copy(update=update)


def _platform(folder: Path, kept: _Kept, stamp: Message) -> PlatformRecord:
    name = kept.order.header.platform.name
    if stamp["bundle"] != kept.bundle:
        raise InputError(f"{folder / OUTPUT} is another bundle's. Put it back into its own.")
    if fault := kept.hardware.fault(stamp["machine"]):
        raise InputError(f"{folder / OUTPUT} is from no {name}: {fault}. Run it on that board.")
    return describe_platform(name, name, "bundle", stamp["machine"])


def _messages(path: Path) -> Iterator[Message]:
    with path.open("rb") as lines:
        yield from until_the_end(map(json.loads, lines))

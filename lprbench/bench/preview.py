"""What a run would do, without exporting, sending or measuring."""

from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass

from lprbench.bench.boards import Board
from lprbench.bench.lineup import PlannedEntry, line_up
from lprbench.bench.observer import Observer
from lprbench.bench.plan import Plan
from lprbench.bench.runner import connect
from lprbench.bench.scored_sets import scored_sets
from lprbench.bench.shipment import Shipment
from lprbench.bench.stock import Stock, stock_up
from lprbench.bench.workshop import Workshop
from lprbench.bench.workspace import open_workspace
from lprbench.export.errors import ExportError
from lprbench.results.schema import Entry, PlatformRecord

# INT8 may keep any layer in floating point, so it is given no credit.
_BYTES_A_WEIGHT = {"fp16": 2}


@dataclass(frozen=True)
class Preview:
    platform: PlatformRecord
    entries: list[Entry]
    image_files: int
    image_bytes: int
    """Of the images that the board lacks."""
    model_bytes: int
    """Estimated from the parameters, as if the board had none of the models."""
    free_bytes: int


def preview_plan(plan: Plan, boards: Sequence[Board], observer: Observer) -> list[Preview]:
    with ExitStack() as stack:
        store = stack.enter_context(open_workspace())
        sessions = [connect(stack, board, store.folder.parent) for board in boards]
        lineups = [line_up(plan, board) for board in boards]
        tasks = {each.entry.task for lineup in lineups for each in lineup}
        stock, workshop = stock_up(plan, tasks, store, observer, detect=False), Workshop(plan)
        previews = []
        for session, lineup in zip(sessions, lineups, strict=True):
            board = session.board
            sent = [] if board.is_local else [e for e in lineup if e.entry.status == "ok"]
            upload = session.lacking(_images(stock, sent).files)
            previews.append(
                Preview(
                    board.record(session.machine),
                    [each.entry for each in lineup],
                    len(upload.sizes),
                    sum(upload.sizes.values()),
                    _model_bytes(plan, workshop, sent),
                    upload.free_bytes,
                )
            )
        return previews


def _images(stock: Stock, lineup: Sequence[PlannedEntry]) -> Shipment:
    shipment = Shipment(stock.store, in_place=False)
    for planned in {(each.entry.task, each.provenance): each for each in lineup}.values():
        entry = planned.entry.model_copy(deep=True)
        shipment.add_images(stock.timing_files(entry.task))
        for _, files in scored_sets(stock, planned, entry):
            shipment.add_images(files)
    return shipment


def _model_bytes(plan: Plan, workshop: Workshop, lineup: Sequence[PlannedEntry]) -> int:
    folders = {each.recipe_folder for each in lineup if each.recipe_folder}
    total = sum((f / name).stat().st_size for f in folders for name in plan.recipes[f].files)
    for each in lineup:
        if not each.entry.composition:
            (model,) = each.models.values()
            with suppress(ExportError):
                params = workshop.complexity(model).params or 0
                total += params * _BYTES_A_WEIGHT.get(each.entry.precision, 4)
    return total

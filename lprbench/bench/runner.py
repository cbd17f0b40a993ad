"""Carries out a plan on its boards: connect, stage, export, send, and measure."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from lprbench.bench.boards import Board
from lprbench.bench.destination import Destination
from lprbench.bench.lineup import line_up
from lprbench.bench.link import Link
from lprbench.bench.observer import Observer
from lprbench.bench.order import Order
from lprbench.bench.plan import Plan
from lprbench.bench.preparation import Preparation
from lprbench.bench.session import Session
from lprbench.bench.stock import stock_up
from lprbench.bench.tally import Tally, rounds_done
from lprbench.bench.workshop import Workshop
from lprbench.bench.workspace import open_workspace
from lprbench.errors import ConnectionLost, InputError
from lprbench.results.journal import Journal
from lprbench.results.schema import Entry, Result
from lprbench.results.store import write_result

_WAITING = "Waiting for another run on this device to end."


@dataclass
class BoardRun:
    session: Session
    journal: Journal
    plan_sha256: str
    resumes: bool
    result: Result | None = None
    error: ConnectionLost | InputError | None = None
    """What stopped this board. The others go on."""

    @property
    def path(self) -> Path:
        return self.journal.result_path


def run_plan(
    plan: Plan,
    boards: Sequence[Board],
    destination: Destination,
    observer: Observer,
    keep_images: bool = False,
) -> list[BoardRun]:
    with ExitStack() as stack:
        store = stack.enter_context(open_workspace())
        # Left after the connections, whose closing is what ends its threads.
        pool = stack.enter_context(ThreadPoolExecutor(len(boards)))
        connections = stack.enter_context(ExitStack())
        sessions = [connect(connections, board, store.folder.parent) for board in boards]
        runs = [_claim(connections, plan, each, destination, len(boards) > 1) for each in sessions]
        stack.callback(_mention_journals, runs, observer)
        local = [run for run in runs if run.session.board.is_local]
        # Staging and exporting would disturb another run's timing as much as measuring would.
        for run in local[:1]:
            run.session.lock(True, partial(observer.note, _WAITING))
        lineups = [line_up(plan, board) for board in boards]
        tasks = {each.entry.task for lineup in lineups for each in lineup}
        stock, workshop = stock_up(plan, tasks, store, observer), Workshop(plan)
        work: list[tuple[BoardRun, Callable[[], None]]] = []
        for run, lineup in zip(runs, lineups, strict=True):
            board = run.session.board
            shown = observer.beside(board.label) if len(boards) > 1 else observer
            platform = board.record(run.session.machine)
            order = Preparation(plan, stock, workshop, board).order(lineup, platform, shown)
            work.append((run, partial(_carry_out, run, order, shown, keep_images)))
        # This machine is timed first and alone, since serving the other boards is work for it.
        for run, carry_out in work:
            if run in local:
                carry_out()
        for run in local:
            run.session.link.close()
        for future in [pool.submit(carry_out) for run, carry_out in work if run not in local]:
            future.result()
        # Until all are done, a finished board's journal is what lets the same command pass it by.
        for run in runs if all(run.result for run in runs) else ():
            run.journal.path.unlink()
    return runs


def connect(stack: ExitStack, board: Board, local_folder: Path) -> Session:
    """A session with the board, if it is the hardware that its platform says."""
    session = Session(board, stack.enter_context(Link(board, local_folder)))
    board.record(session.machine)
    return session


def _claim(
    stack: ExitStack, plan: Plan, session: Session, destination: Destination, several: bool
) -> BoardRun:
    board = session.board
    sha256 = plan.sha256(board, sorted(session.machine.items()))
    journal = destination.claim(stack, plan.suite.name, board.label, several, sha256)
    return BoardRun(session, journal, sha256, journal.has_entries() and not destination.force)


def _carry_out(run: BoardRun, order: Order, observer: Observer, keep_images: bool) -> None:
    session = run.session
    try:
        tally = Tally(order, _earlier_entries(run, order, observer))
        header = order.header.model_copy(update={"plan_sha256": run.plan_sha256})
        run.journal.start(header, tally.reportable_entries())
        if tally.count_remaining() and not session.board.is_local:
            session.lock(keep_images, partial(observer.note, _WAITING))
            upload = session.lacking(order.files)
            megabytes = sum(upload.sizes.values()) / 1e6
            observer.note(f"Sending {len(upload.sizes):,} files, {megabytes:,.1f} MB.")
            observer.begin("Sending", len(upload.sizes))
            session.upload(order.files, upload, observer.advance)
        observer.begin("Measuring", tally.count_remaining())
        for turn in tally.remaining_turns():
            observer.describe(order.title(*turn))
            entry = tally.add(*turn, partial(session.run, order.job(*turn)))
            run.journal.add(entry, with_answers=rounds_done(entry) <= 1)
            observer.advance(1)
        session.abandon_job()
        run.result = order.header.model_copy(update={"entries": tally.entries})
        write_result(run.result, run.path)
    except (ConnectionLost, InputError) as error:
        run.error = error
    if not session.board.is_local:
        session.link.close()


def _earlier_entries(run: BoardRun, order: Order, observer: Observer) -> list[Entry]:
    if not run.resumes:
        return []
    earlier = run.journal.load()
    if earlier.datasets != order.header.datasets:
        raise InputError(
            f"The images have changed since {run.journal.path} was cut short. "
            "Add --force to start anew."
        )
    observer.note(f"Resuming {run.journal.path}.")
    return earlier.entries


def _mention_journals(runs: Sequence[BoardRun], observer: Observer) -> None:
    for run in runs:
        if not run.result and run.journal.has_entries():
            observer.note(
                f"The run stopped early. What it measured is in {run.journal.path}, "
                "and the same command goes on from there."
            )

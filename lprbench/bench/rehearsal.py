"""What would stop a run at its start, found before days of training and not after them."""

from collections.abc import Sequence
from contextlib import ExitStack

from lprbench.bench.boards import Board
from lprbench.bench.destination import Destination
from lprbench.bench.runner import connect
from lprbench.bench.workspace import open_workspace


def rehearse(suite: str, boards: Sequence[Board], destination: Destination) -> None:
    with ExitStack() as stack:
        store = stack.enter_context(open_workspace())
        for board in boards:
            connect(stack, board, store.folder.parent)
            # No journal can be of weights that do not exist yet.
            destination.claim(stack, suite, board.label, len(boards) > 1, plan_sha256="")

"""Where a board's result goes, and whether an interrupted run is there to resume."""

from contextlib import ExitStack
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from pathlib import Path

from lprbench.errors import InputError
from lprbench.files import file_name_part, refuse_overwrite
from lprbench.results.journal import Journal
from lprbench.results.store import JOURNAL_SUFFIX

RESULTS_FOLDER = Path("results")


@dataclass(frozen=True)
class Destination:
    out: Path | None = None
    force: bool = False
    """Replace what is there, and do not resume."""

    def claim(
        self, stack: ExitStack, suite: str, label: str, several: bool, plan_sha256: str
    ) -> Journal:
        """Claimed before any work, so that an unwritable place or a taken name shows at once."""
        if self.out is None:
            return self._claim_a_default(stack, suite, label, plan_sha256)
        path = (
            self.out.with_stem(f"{self.out.stem}-{file_name_part(label)}") if several else self.out
        )
        journal = Journal(path)
        # With its journal still there, the result is of a board that finished before the others.
        if not self.force and journal.plan_sha256() != plan_sha256:
            refuse_overwrite(path)
        if not stack.enter_context(journal.claimed()):
            raise InputError(f"A run that is going on writes {path}. Choose another --out.")
        if not self.force and journal.has_entries() and journal.plan_sha256() != plan_sha256:
            raise InputError(
                f"{journal.path} is the journal of a run that was cut short, with other settings, "
                "weights, labels or hardware. Choose another --out, or add --force to start anew."
            )
        return journal

    def _claim_a_default(
        self, stack: ExitStack, suite: str, label: str, plan_sha256: str
    ) -> Journal:
        unfinished = sorted(RESULTS_FOLDER.glob(f"*.json{JOURNAL_SUFFIX}"), reverse=True)
        for path in () if self.force else unfinished:
            journal = Journal(path.with_suffix(""))
            if journal.plan_sha256() == plan_sha256 and stack.enter_context(journal.claimed()):
                return journal
        stamped = stamped_name(suite, label)
        names = (f"{stamped}-{number}" if number > 1 else stamped for number in count(1))
        return next(
            journal
            for journal in (Journal(RESULTS_FOLDER / f"{name}.json") for name in names)
            if not (journal.result_path.exists() or journal.path.exists())
            and stack.enter_context(journal.claimed())
        )


def stamped_name(suite: str, label: str) -> str:
    return file_name_part(f"{suite}-{label}-{datetime.now():%Y%m%d-%H%M%S}")

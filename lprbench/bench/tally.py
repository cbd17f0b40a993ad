"""Works through an order, and adds each worker's messages to its entry."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from lprbench.bench.link import Message
from lprbench.bench.order import Assignment, Order, RawOutput, Reference
from lprbench.bench.scores import add_scores
from lprbench.bench.session import UnsupportedEntry, WorkerError
from lprbench.bench.speed import add_process, add_soak
from lprbench.export.parity import check_parity, describe_failure
from lprbench.export.probe import Probe
from lprbench.results.conditions import Energy
from lprbench.results.schema import Entry, Parity, Soak

_MAX_REASON_LENGTH = 400
_FOLDERS_OF_A_PATH = re.compile(r"(?<![\w/.])(?:/|[A-Za-z]:\\)(?:(?:[^/\\\n:'\"]|'\w)+[/\\])+")


class _OtherSoftware(WorkerError):
    """Figures from two installations must not be averaged."""


class Tally:
    def __init__(self, order: Order, earlier: Iterable[Entry] = ()) -> None:
        """`earlier` are an interrupted run's entries. Those measured on the same files are kept."""
        self._order = order
        kept = {
            (entry.key, entry.artefact_sha256): entry for entry in earlier if entry.status == "ok"
        }
        self.entries = [
            kept.get((each.entry.key, each.entry.artefact_sha256), each.entry)
            if each.job
            else each.entry
            for each in order.assignments
        ]
        self._resumed = {index for index, entry in enumerate(self.entries) if rounds_done(entry)}

    def reportable_entries(self) -> list[Entry]:
        """All but those that still wait for their first turn."""
        return [entry for entry in self.entries if entry.status != "ok" or entry.latency_ms]

    def remaining_turns(self) -> Iterator[tuple[int, int]]:
        # The second time is for entries that had to start again.
        for index, round_number in 2 * list(self._order.turns()):
            entry = self.entries[index]
            if entry.status == "ok" and rounds_done(entry) == round_number:
                yield index, round_number

    def count_remaining(self) -> int:
        measured = (entry for entry in self.entries if entry.status == "ok")
        return sum(self._order.rounds - rounds_done(entry) for entry in measured)

    def add(self, index: int, round_number: int, listen: Callable[[], Iterable[Message]]) -> Entry:
        """A worker that fails, in whichever round, leaves its entry without figures."""
        assignment = self._order.assignments[index]
        try:
            self._require_sound_parts(assignment.entry)
            entry = self._absorb(assignment, self.entries[index], listen(), round_number == 0)
        except _OtherSoftware as error:
            entry = assignment.entry if index in self._resumed else failed(assignment.entry, error)
            self._resumed.discard(index)
        except WorkerError as error:
            entry = failed(assignment.entry, error)
        self.entries[index] = entry
        return entry

    def _require_sound_parts(self, whole: Entry) -> None:
        if whole.composition:
            labels = {*whole.composition.members, whole.composition.detector}
            for part in self.entries:
                same = part.label in labels and part.key[2:] == whole.key[2:]
                if same and part.status == "failed" and not part.composition:
                    raise WorkerError(f"its part {part.label} failed: {part.reason}")

    def _absorb(
        self, assignment: Assignment, before: Entry, messages: Iterable[Message], first: bool
    ) -> Entry:
        entry = before.model_copy(update={"notes": list(before.notes)})
        checked = first and assignment.checked
        reference = self._order.references[entry.weights_sha256 or ""] if checked else None
        answers: list[list[Any]] = [[] for _ in assignment.scored]
        found: list[np.ndarray] = []
        for message in messages:
            if not first and not message.get("versions", {}).items() <= entry.versions.items():
                raise _OtherSoftware("the device's software changed between its processes")
            match message["event"]:
                case "measured":
                    add_process(entry, message)
                case "soaked":
                    add_soak(entry, Soak(**message["soak"]))
                case "described":
                    entry = Entry(**dict(entry) | message["facts"])
                case "energy":
                    entry.energy = message["energy"] and Energy(**message["energy"])
                case "raw" if reference:
                    found.append(RawOutput(**message).array)
                    if len(found) == len(reference.outputs):
                        entry.parity = _require_parity(reference, found, entry)
                case "outputs":
                    answers[message["list"]] += message["outputs"]
        if rounds_done(entry) != rounds_done(before) + 1:
            raise WorkerError("the worker sent no timing")
        if first:
            expected = [scored.images for scored in assignment.scored]
            if list(map(len, answers)) != expected or (checked and not entry.parity):
                raise WorkerError("the worker did not answer for every image")
            for scored, outputs in zip(assignment.scored, answers, strict=True):
                add_scores(entry, assignment, scored, outputs, self._order)
        return entry


def rounds_done(entry: Entry) -> int:
    return len(entry.latency_ms.process_means) + bool(entry.soak) if entry.latency_ms else 0


def failed(entry: Entry, error: Exception) -> Entry:
    """The reason has its paths cut to file names: results get shared, and paths name people."""
    reason = " ".join(_FOLDERS_OF_A_PATH.sub("", str(error)).split())[:_MAX_REASON_LENGTH]
    status = "unsupported" if isinstance(error, UnsupportedEntry) else "failed"
    return entry.model_copy(update={"status": status, "reason": reason})


def _require_parity(reference: Reference, found: list[np.ndarray], entry: Entry) -> Parity:
    # Only their sizes matter here, to place boxes.
    images = [np.zeros(shape, np.uint8) for shape in reference.image_shapes]
    expected = [output.array for output in reference.outputs]
    probe = Probe(reference.source, images, real=False)
    parity = check_parity(
        expected, found, reference.contract, probe, entry.precision, entry.trained
    )
    if not parity.passed:
        raise WorkerError(f"on the device, {describe_failure(parity)}")
    return parity

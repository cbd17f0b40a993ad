"""A pick in plain sentences, with each figure marked as measured, predicted or estimated."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from lprbench.analysis.comparison_notes import listed
from lprbench.analysis.search_schema import Plan
from lprbench.report.cells import entry_form, percent, three_digits
from lprbench.report.frontier_wording import grounds as grounds_of_answer
from lprbench.report.page.blocks import Card
from lprbench.report.page.entry_details import rates_of
from lprbench.report.page.pick import Basis, Pick
from lprbench.report.page.picks import LITTLE_LOSS, Picks
from lprbench.results.schema import Entry

_PLATES: dict[Basis, str] = {
    "validation": "test plates",
    "no choice": "test plates",
    "cross-validation": "held-out plates",
    "test": "the test plates it was chosen on",
}
_CHOICE: dict[Basis, str] = {
    "validation": "Chosen on validation plates.",
    "test": "Chosen on the test plates, which flatters its rate.",
    "no choice": "The result has no other of its kind to choose from.",
}
_VOTES = {
    "hc": "the surest reader's text wins",
    "mv-hc": "the commonest text wins, and ties go to the surest reader",
    "mv-bm": "the commonest text wins, and ties go to the best reader",
    "mvcp-hc": "the commonest character wins at each place, and ties go to the surest reader",
    "mvcp-bm": "the commonest character wins at each place, and ties go to the best reader",
    "calibrated": "the commonest text wins, and ties go to the highest calibrated confidence",
    "weighted": "the text whose readers' calibrated confidences add up to most wins",
    "aligned": "the commonest character wins at each place of the aligned texts",
}
_LOSS = f"{100 * LITTLE_LOSS:g} points"


def aims(picks: Picks) -> Iterator[tuple[str, Pick]]:
    best, task = picks.best, picks.best.parts[-1].task
    among = f"Measured {task}" if task in ("ensemble", "pipeline") else ""
    among = f"On {listed(best.datasets)}" if picks.own_datasets else among
    opening = f"{among}, for" if among else "For"
    if picks.fast:
        yield f"{opening} the best accuracy", best
        yield f"{opening} speed at little loss", picks.fast
    elif best.basis == "no choice":
        yield among or "The only choice", best
    else:
        yield f"{opening} both accuracy and speed", best


def cards(picks: Picks) -> Iterator[Card]:
    for aim, pick in aims(picks):
        sentences = f"{_instruction(pick)} {_outcome(pick)}"
        yield Card(aim, sentences, _figures(pick), [*_choice(pick, picks), *_terms(pick)])


def _choice(pick: Pick, picks: Picks) -> Iterator[str]:
    if picks.search and pick is picks.best:
        lines = grounds_of_answer(picks.search.answer, picks.search)
        # The card's own sentence says what runs.
        yield from (line for line in lines if not line.startswith("Runs "))
    else:
        yield _CHOICE[pick.basis]
    if pick is picks.fast:
        times = picks.best.latency_ms / pick.latency_ms
        yield (
            f"There it is the fastest within {_LOSS} of the most accurate: "
            f"{percent(pick.selection_rate)} against {percent(picks.best.selection_rate)}"
            f"{' with their detectors' * pick.estimated}, "
            f"at {times:.{1 if times >= 1.1 else 2}f} times the speed."
        )
    elif not picks.fast and pick.basis != "no choice":
        yield f"Nothing faster comes within {_LOSS} of it."


def _terms(pick: Pick) -> Iterator[str]:
    mean = "Rates are unweighted means over" if len(pick.datasets) > 1 else "Scored on"
    yield f"{mean} {listed(pick.datasets)}."
    if pick.plan and len(pick.readers) > 1:
        yield f"In the vote '{pick.plan.strategy}', {_VOTES[pick.plan.strategy]}."
    if not pick.readers:
        f1 = fmean(rates_of(pick.parts[0])[name] for name in pick.datasets)
        yield f"Detectors are judged by recall. Counting false plates, its F1 is {percent(f1)}."
    if any(entry.gpu for entry in pick.parts):
        yield "Its memory is the host's. What it takes of the GPU's comes on top."
    if not pick.memory_bytes:
        why = "cannot be predicted from this result" if pick.predicted else "was not measured"
        yield f"Its memory {why}."


def unit_of(pick: Pick) -> str:
    return "frames" if pick.detector or pick.readers[0].task == "pipeline" else "plates"


def rate_of(pick: Pick) -> str:
    """What its rate is a share of."""
    done = "read wholly right" if pick.readers else "found, at IoU 0.5"
    return f"{'estimated to be ' * pick.estimated}{done}, of {_PLATES[pick.basis]}"


def source_of(pick: Pick) -> str:
    return "predicted" if pick.predicted else "measured"


def named(entry: Entry) -> str:
    name = f"{entry.label} on {entry_form(entry)}"
    computed_in_fp32 = entry.arithmetic == "fp32" and entry.precision != "fp32"
    return name + " (computed in fp32)" * computed_in_fp32


def _instruction(pick: Pick) -> str:
    if not pick.readers:
        return f"Find plates with {named(pick.parts[0])}."
    first = pick.readers[0]
    if made_of := first.composition:
        vote = f" voting by {made_of.strategy}" * (len(made_of.members) > 1)
        finder = f"{made_of.detector}, then " if made_of.detector else ""
        return f"Deploy {named(first)}, made of {finder}{_joined(made_of.members)}{vote}."
    opening = f"Find plates with {named(pick.detector)}. Read them" if pick.detector else "Read"
    if len(pick.readers) == 1 or not pick.plan:
        return f"{opening} with {named(first)}."
    return f"{opening} with {_ensemble(pick.readers, pick.plan)}."


def _ensemble(readers: Sequence[Entry], plan: Plan) -> str:
    first, *others = names = list(map(named, readers))
    if plan.alone_above is None:
        return f"{_joined(names)}, voting by {plan.strategy}"
    return (
        f"{first}. Where its calibrated confidence is under {plan.alone_above:g}, also call "
        f"{_joined(others)}, and vote by {plan.strategy}"
    )


def _outcome(pick: Pick) -> str:
    share = "an estimated " * pick.estimated + percent(pick.rate)
    deed = f"reads {share} wholly right" if pick.readers else f"finds {share}"
    speed = f"{three_digits(1000 / pick.latency_ms)} {unit_of(pick)} a second"
    one_plate = " with one plate in each" * bool(pick.detector and pick.readers)
    memory = pick.memory_bytes
    room = f", in {three_digits(memory, 1e6)} MB of memory" if memory else ""
    return (
        f"Of {_PLATES[pick.basis]}, that {deed}, at a {source_of(pick)} {speed}{one_plate}{room}."
    )


def _figures(pick: Pick) -> list[tuple[str, str]]:
    source, memory = source_of(pick), pick.memory_bytes
    doubt = ", in doubt" * pick.speed_in_doubt
    speed = f"{three_digits(1000 / pick.latency_ms)} FPS"
    figures = [
        (percent(pick.rate), rate_of(pick)),
        (speed, f"{unit_of(pick)} a second, {source}{doubt}"),
    ]
    if memory:
        figures.append((f"{three_digits(memory, 1e6)} MB", f"peak host memory, {source}"))
    return figures


def _joined(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))

"""A search's answer and its grounds, in words."""

from collections import Counter

from lprbench.analysis.pool import Member
from lprbench.analysis.search_schema import Answer, FleetSearch, Forecast, Plan, Question, Search
from lprbench.report.cells import percent, three_digits
from lprbench.report.fusion_wording import chosen_on

_MOST_LISTED = 16
_OPTIONS = {
    "min_fps": "--min-fps",
    "min_accuracy": "--min-accuracy",
    "max_memory_bytes": "--max-memory",
    "max_joules": "--max-energy",
    "max_size_bytes": "--max-size",
}


def listed_plans(search: Search) -> list[tuple[int, Plan]]:
    """Numbered by their place on the frontier: evenly spread ones, and the answer."""
    last, steps = len(search.plans) - 1, _MOST_LISTED - 1
    spread = {round(step * last / steps) for step in range(_MOST_LISTED)}
    return [
        (place + 1, plan)
        for place, plan in enumerate(search.plans)
        if place in spread or plan == search.answer.plan
    ]


def device_names(fleet: FleetSearch) -> list[str]:
    titles = [each.platform.title if each.platform else "device" for each in fleet.devices]
    counts = Counter(titles)
    return [f"{title}-{n}" if counts[title] > 1 else title for n, title in enumerate(titles, 1)]


def rule_words(plan: Plan) -> str:
    if len(plan.models) == 1:
        return "alone"
    if plan.alone_above is None:
        return plan.strategy
    return f"{plan.strategy}, cascade at {plan.alone_above:g}"


def answer_line(answer: Answer, question: Question, unmet_elsewhere: bool = False) -> str:
    names = " + ".join(answer.plan.run_shares) + f" ({rule_words(answer.plan)})"
    unit = "a plate"
    if answer.detector:
        names = f"{answer.detector.name}, then {names}"
        count = question.plates_per_frame
        unit = f"a frame of {count:g} plate{'s' * (count != 1)}"
    missed = ", ".join(_OPTIONS[key] for key in answer.unmet)
    opening = f"Nothing fits. Nearest, missing {missed}" if missed else "Answer"
    if unmet_elsewhere and not missed:
        opening = "Nothing fits all devices. Nearest, which fits this one"
    figures = _figures(answer.forecast, question.folded)
    return f"{opening}: {names}: {figures}, predicted for {unit}."


def grounds(answer: Answer, search: Search) -> list[str]:
    evidence, folded = answer.evidence, search.folded
    plates = {
        "validation": "test plates",
        "cross-validation": "held-out plates, in cross-validation",
        None: "the test plates they were chosen on",
    }[evidence.method]
    ends = evidence.interval
    interval = f" (95%: {percent(ends[0])} to {percent(ends[1])})" if ends else ""
    lines = [
        f"Chosen on {chosen_on(search)}, at {_rate(answer.readers.selection_rate, folded)} there.",
        f"The readers score {_rate(evidence.recognition_rate, folded)}{interval} on {plates}.",
        _against_the_best(answer),
        "Runs " + ", ".join(map(_entry, [*filter(None, [answer.detector]), *answer.members])) + ".",
    ]
    if answer.detector and answer.detector.recall is not None:
        lines.append(
            "The frame's rate is an estimate: the readers' rate on labelled crops, times the "
            f"detector's recall of {percent(answer.detector.recall)}."
        )
    wanted = search.question.min_accuracy
    if wanted and "min_accuracy" not in answer.unmet and answer.forecast.recognition_rate < wanted:
        lines.append("It reaches --min-accuracy where it was chosen, but not on the other plates.")
    return lines


def summary(search: Search) -> list[str]:
    count = len(search.searched)
    scope = f"the {count}" if search.exhaustive else f"{count} of the {len(search.members)}"
    lines = [
        f"Tried all {2**count - 1:,} subsets of {scope} models. "
        f"At least one model is right on {percent(search.ceiling.recognition_rate)} of test plates"
        f"{', folded' * search.folded}."
    ]
    for kept, verdict in ((True, "gain on mv-hc, so were tried"), (False, "do not gain on mv-hc")):
        trials = [trial for trial in search.further_votes if trial.kept == kept]
        if trials:
            gains = ", ".join(f"{trial.strategy} ({100 * trial.gain:+.2f})" for trial in trials)
            lines.append(f"Votes that {verdict}, in points on the selection plates: {gains}.")
    return lines


def _rate(rate: float, folded: bool) -> str:
    return percent(rate) + " folded" * folded


def _figures(forecast: Forecast, folded: bool) -> str:
    figures = [f"{_rate(forecast.recognition_rate, folded)} at {three_digits(forecast.fps)} FPS"]
    if forecast.memory_bytes is not None:
        figures.append(f"{three_digits(forecast.memory_bytes, 1e6)} MB of memory")
    if forecast.joules is not None:
        figures.append(f"{three_digits(forecast.joules, 1e-3)} mJ")
    if forecast.size_bytes is not None:
        figures.append(f"{three_digits(forecast.size_bytes, 1e6)} MB of files")
    return ", ".join(figures)


def _against_the_best(answer: Answer) -> str:
    evidence = answer.evidence
    if answer.plan.models == [evidence.best_model] and evidence.gain == 0:
        return "It is the best single model."
    return (
        f"Against the best model, {evidence.best_model} at {percent(evidence.best_model_rate)}: "
        f"{_gain(evidence.gain, evidence.gain_interval)}."
    )


def _gain(gain: float, interval: tuple[float, float] | None) -> str:
    points = f"{100 * gain:+.1f} points"
    if interval is None:
        return f"{points}, on too few plates for a test"
    low, high = interval
    verdict = "could be chance" if low <= 0 <= high else "is more than chance"
    return f"{points} (95%, paired: {100 * low:+.1f} to {100 * high:+.1f}), which {verdict}"


def _entry(member: Member) -> str:
    how = f" on {member.runtime} {member.precision}" if member.runtime else ""
    return member.name + how

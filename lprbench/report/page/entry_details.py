"""How the page names an entry, and what a pointer brings up on one."""

from statistics import fmean

from lprbench.analysis.comparison_figures import doubts_on, scores_of
from lprbench.report.cells import entry_form, milliseconds, percent, three_digits
from lprbench.results.schema import Entry

_KINDS = {
    "ocr": "",
    "detection": " (detector)",
    "ensemble": " (ensemble)",
    "pipeline": " (pipeline)",
}


def name_suffix(entry: Entry) -> str:
    return "*" * (not entry.trained) + _KINDS[entry.task]


def full_name(entry: Entry) -> str:
    return entry.label + name_suffix(entry)


def rates_of(entry: Entry) -> dict[str, float]:
    """On each dataset's test plates: its recognition rate, or a detector's F1 at IoU 0.5."""
    return {
        name: scores.iou_50.f1 if entry.task == "detection" else scores.recognition_rate
        for name, scores in scores_of(entry).items()
    }


def entry_details(entry: Entry, *first_lines: str) -> list[str]:
    lines = [f"{full_name(entry)} on {entry_form(entry)}", *first_lines]
    if entry.latency_ms:
        mean, p99 = map(milliseconds, (entry.latency_ms.mean, entry.latency_ms.p99))
        lines.append(f"{three_digits(entry.fps)} FPS: mean {mean} ms, p99 {p99} ms")
    if rates := rates_of(entry):
        figure = "F1" if entry.task == "detection" else "read right"
        over = f", mean of {len(rates)} datasets" if len(rates) > 1 else ""
        lines.append(f"{percent(fmean(rates.values()))} {figure}{over}")
    if entry.peak_memory_bytes:
        lines.append(f"{three_digits(entry.peak_memory_bytes, 1e6)} MB of peak memory")
    if entry.arithmetic:
        lines.append(f"Computed in {entry.arithmetic}")
    if doubts := doubts_on(entry):
        lines.append(f"Speed in doubt: {', '.join(doubts)}")
    return lines

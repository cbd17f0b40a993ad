"""The loss and the validation score against the step."""

from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from lprbench.data.synth.fonts import font_for
from lprbench.files import atomic_path
from lprbench.training.history import History


def plot_history(history: History, title: str, score_name: str, path: Path) -> None:
    figure = Figure(figsize=(7, 5.5), layout="constrained")
    losses, scores = figure.subplots(2, sharex=True)
    # The title is the file's own name, so it is left out where no font can draw it.
    if font := font_for(title):
        figure.suptitle(title, parse_math=False, font=font, size="large")
    steps = [each.step for each in history.validations]

    losses.plot(steps, [each.loss for each in history.validations], marker=".")
    losses.set(ylabel="Training loss", ylim=(0, None))
    scores.plot(steps, [each.score for each in history.validations], marker=".", color="C2")
    best = history.best
    label = f"Kept: step {best.step:,}, {best.score:.1%}"
    scores.plot(best.step, best.score, "o", color="C3", fillstyle="none", ms=10, label=label)
    scores.set(xlabel="Step", ylabel=f"Validation {score_name}", ylim=(-0.03, 1.03))
    scores.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    scores.yaxis.set_major_formatter(PercentFormatter(1))
    scores.legend()
    for axes in (losses, scores):
        axes.grid(alpha=0.3)
    with atomic_path(path) as scratch:
        figure.savefig(scratch, dpi=110)

"""Phrases and number formats that the fusion tables and the chart share."""

from collections import defaultdict

from lprbench.analysis.fusion_schema import Fusion

MISSING = "-"


def percent(rate: float | None) -> str:
    if rate is None:
        return MISSING
    # 100.0% must mean that no plate was misread.
    return f"{rate if rate == 1 else min(rate, 0.999):.1%}"


def printable(name: str) -> str:
    """Control characters would drive a terminal, and are not allowed in SVG."""
    return "".join(character if character.isprintable() else " " for character in name)


def chosen_on(fusion: Fusion) -> str:
    selection = fusion.chosen_on
    split = "validation" if selection.split == "val" else "test"
    count = len(selection.datasets)
    source = selection.datasets[0] if count == 1 else f"{count} datasets"
    return f"{selection.n:,} {split} plates of {source}"


def entries_used(fusion: Fusion) -> list[str]:
    """One line for each runtime and precision that members voted through."""
    names = defaultdict(list)
    for member in fusion.members:
        if member.runtime:
            names[f"{member.runtime} {member.precision}"].append(member.name)
    return [f"On {entry}: {', '.join(members)}" for entry, members in names.items()]

"""How the fusion tables and the chart say where their figures came from."""

from collections import defaultdict

from lprbench.analysis.fusion_schema import Fusion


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

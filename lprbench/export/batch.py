"""Exports many models, going on past those that fail."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

from lprbench.data.records import Dataset
from lprbench.export.errors import ExportError
from lprbench.export.exporter import Exporter
from lprbench.export.manifest import Artefact
from lprbench.export.probe import make_probe
from lprbench.export.selection import select_pairs
from lprbench.models.model import Model


@dataclass(frozen=True)
class Outcome:
    label: str
    format: str
    precision: str
    status: Literal["ok", "unsupported", "failed"]
    artefact: Artefact | None = None
    reason: str | None = None


def export_models(
    models: Mapping[str, Model],
    formats: Sequence[str],
    precisions: Sequence[str],
    datasets: Sequence[Dataset],
    folder: Path,
    on_model: Callable[[str], None],
) -> Iterator[list[Outcome]]:
    """Each model's outcomes in turn. With no formats or precisions named, all that can be made."""
    probe_for = cache(lambda task: make_probe(task, datasets))
    for label, model in models.items():
        on_model(label)
        exporter = Exporter(model, folder)
        candidates = [
            (format_name, precision)
            for own_format, own_precision in exporter.available
            for format_name in formats or [own_format]
            for precision in precisions or [own_precision]
        ]
        named = (bool(formats), bool(precisions))
        outcomes = []
        for form, reason in select_pairs(candidates, named, exporter.unsupported_reason):
            if reason:
                outcomes.append(Outcome(label, *form, "unsupported", reason=reason))
                continue
            try:
                artefact = exporter.export(*form, probe_for(model.contract.task))
                outcomes.append(Outcome(label, *form, "ok", artefact))
            except ExportError as error:
                outcomes.append(Outcome(label, *form, "failed", reason=str(error)))
        yield outcomes

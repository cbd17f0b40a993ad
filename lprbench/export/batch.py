"""Exports many models, going on past those that fail."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

from lprbench.data.records import Dataset
from lprbench.device.runtimes import open_runtime
from lprbench.device.runtimes.base import Unsupported
from lprbench.device.runtimes.cuda import gpu_name
from lprbench.export.errors import ExportError
from lprbench.export.exporter import Exporter
from lprbench.export.formats import Form
from lprbench.export.isolation import call_isolated
from lprbench.export.manifest import Artefact
from lprbench.export.probe import ExportPlates
from lprbench.export.selection import select_pairs
from lprbench.models.model import Model

_BUILT_LATER = "TensorRT engines are not portable: each is built on its device at the first run."
_BF16 = "A BF16 file holds FP32 weights, which the runtime rounds. A run checks that arithmetic."


@dataclass(frozen=True)
class Outcome:
    label: str
    format: str
    precision: str
    status: Literal["ok", "unsupported", "failed"]
    artefact: Artefact | None = None
    reason: str | None = None
    note: str | None = None


@dataclass(frozen=True)
class Request:
    """With no formats or precisions named, all that can be made."""

    formats: Sequence[str]
    precisions: Sequence[str]
    left_out: Sequence[str]
    datasets: Sequence[Dataset]
    calibration: Sequence[Dataset]
    folder: Path
    refusal: Callable[[str, str], str | None] = lambda format_name, precision: None
    """Why the target platform has no use for a form."""
    build_engines: bool = True


def export_models(
    models: Mapping[str, Model], request: Request, describe: Callable[[str], None]
) -> Iterator[list[Outcome]]:
    """Each model's outcomes in turn."""
    for label, model in models.items():
        exporter = Exporter(model, request.folder)
        plates = ExportPlates(model, request.datasets, request.calibration)
        candidates = [
            (format_name, precision)
            for own_format, own_precision in exporter.source.forms
            for format_name in request.formats or [own_format]
            for precision in request.precisions or [own_precision]
        ]
        named = (request.formats, request.precisions)
        obstacle = partial(_obstacle, exporter, request)
        outcomes = []
        for form, reason in select_pairs(candidates, named, obstacle, request.left_out):
            describe(f"{label} to {' '.join(form)}")
            refused = Outcome(label, *form, "unsupported", reason=reason)
            outcomes.append(refused if reason else _export(label, exporter, form, plates, request))
        yield outcomes


def _obstacle(exporter: Exporter, request: Request, *form: str) -> str | None:
    return request.refusal(*form) or exporter.unsupported_reason(*form)


def _export(
    label: str, exporter: Exporter, form: Form, plates: ExportPlates, request: Request
) -> Outcome:
    try:
        artefact, note = exporter.export(*form, plates), _BF16 if form[1] == "bf16" else None
        if form[0] == "tensorrt":
            here = request.build_engines and gpu_name()
            note = call_isolated(_build_engine, artefact.path, form[1]) if here else _BUILT_LATER
    except ExportError as error:
        return Outcome(label, *form, "failed", reason=str(error))
    return Outcome(label, *form, "ok", artefact, note=note)


def _build_engine(graph: Path, precision: str) -> str:
    try:
        open_runtime("tensorrt", str(graph), 1, precision, "cuda")
    except Unsupported as refusal:
        return f"No {precision} engine was built here: {refusal}. {_BUILT_LATER}"
    return f"TensorRT engines were built for the {gpu_name()}. Other GPUs build their own."

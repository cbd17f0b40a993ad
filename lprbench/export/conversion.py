"""Makes one artefact and checks it. This runs in the converter's process."""

import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from lprbench.device.pipeline.preprocess import Preprocessor
from lprbench.export.errors import ExportError
from lprbench.export.formats import FORMATS, Form, Infer, Writer
from lprbench.export.int8 import sensitive_layers
from lprbench.export.int8_accuracy import AccuracyGuard
from lprbench.export.parity import check_parity, describe_failure, difference, outputs_of
from lprbench.export.probe import Probe
from lprbench.export.sources import Source
from lprbench.models.model import Model
from lprbench.results.schema import Parity, Quantisation

# Every so many calibration images set the ranges and rank the layers. All of them judge accuracy.
_RANGE_STRIDE, _RANKING_STRIDE = 4, 16


@dataclass(frozen=True)
class Conversion:
    model: Model
    form: Form
    path: Path
    probe: Probe
    calibration: Probe | None


_sources: dict[tuple[str, str], Source] = {}


def _source(model: Model) -> Source:
    """The last one is kept, so that a model's artefacts share its network and its traced graph."""
    key = model.reference, model.sha256
    if key not in _sources:
        _sources.clear()
    return _sources.setdefault(key, Source(model))


def reference_outputs(model: Model, images: list[np.ndarray]) -> list[np.ndarray]:
    return outputs_of(_source(model).reference, model.contract, images)


def convert(job: Conversion) -> tuple[Parity, Quantisation | None]:
    format_name, precision = job.form
    writer, quantisation = FORMATS[format_name].writer, None
    if job.calibration:
        with tempfile.TemporaryDirectory(dir=job.path.parent) as scratch:
            quantisation = _quantise(job, job.calibration, writer, Path(scratch))
    else:
        writer.write(_source(job.model), precision, job.path)
    parity = _check(job, writer.load(job.path), job.probe)
    if not parity.passed:
        raise ExportError(describe_failure(parity))
    return parity, quantisation


def _check(job: Conversion, artefact: Infer, probe: Probe) -> Parity:
    model = job.model
    expected = reference_outputs(model, probe.images)
    found = outputs_of(artefact, model.contract, probe.images)
    return check_parity(expected, found, model.contract, probe, job.form[1], model.trained)


def _quantise(job: Conversion, plates: Probe, writer: Writer, scratch: Path) -> Quantisation:
    model, contract, source = job.model, job.model.contract, _source(job.model)
    preprocess = Preprocessor(contract.input.model_dump(mode="json"))
    batches = [preprocess(image)[0] for image in plates.images[::_RANGE_STRIDE]]
    quantiser = writer.calibrate(source, job.form[1], batches, scratch)
    if not quantiser.layers:
        raise ExportError("it has no convolution or dense layer to quantise")
    few = replace(plates, images=plates.images[::_RANKING_STRIDE])
    expected = reference_outputs(model, few.images)
    guard = AccuracyGuard(source.reference, contract, plates) if model.trained else None

    def written(keep_float: list[str]) -> Infer:
        quantiser.write(job.path, keep_float)
        return writer.load(job.path)

    def error(keep_float: list[str]) -> float:
        pairs = zip(expected, outputs_of(written(keep_float), contract, few.images), strict=True)
        return sum(difference(*pair, contract) for pair in pairs)

    def is_accurate(keep_float: list[str]) -> bool:
        artefact = written(keep_float)
        if guard:
            return _check(job, artefact, few).passed and guard.passes(artefact)
        # Untrained weights have no accuracy, but a very deep network can still lose parity.
        as_many = replace(plates, images=plates.images[: len(job.probe.images)])
        return _check(job, artefact, as_many).passed

    kept = sensitive_layers(quantiser.layers, is_accurate, error)
    return Quantisation(
        calibrated_on=plates.source,
        images=len(plates.images),
        int8_layers=len(quantiser.layers) - len(kept),
        float_layers=kept,
    )

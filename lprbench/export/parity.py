"""Does an artefact compute what its source does?"""

from collections.abc import Callable

import numpy as np

from lprbench.device.pipeline.boxes import iou_matrix
from lprbench.device.pipeline.sequences import SequenceDecoder
from lprbench.device.pipeline.stage import Stage
from lprbench.export.probe import Probe
from lprbench.models.contract import Contract
from lprbench.results.schema import Parity

Infer = Callable[[np.ndarray], np.ndarray]

# On probabilities, and on box coordinates as a share of the input's longer side.
TOLERANCES = {"fp32": 1e-3, "fp16": 5e-2}
# Rounding may tip a near tie, so a rare other reading is no fault.
_MIN_SHARE_OF_SAME_OUTPUTS = 0.75
_SAME_BOX_IOU = 0.9
# Untrained scores may all lie closer together than the tolerance, which any graph would then meet.
_UNTRAINED_SHARE_OF_SPREAD = 0.1


def check_parity(
    reference: Infer,
    artefact: Infer,
    contract: Contract,
    probe: Probe,
    precision: str,
    trained: bool,
) -> Parity:
    stage = Stage(contract.model_dump(mode="json"), artefact)
    differences, same, spread = [], 0, 0.0
    for image in probe.images:
        batch, placement = stage.preprocess(image)
        expected, found = reference(batch), artefact(batch)
        if found.shape != expected.shape or not np.isfinite(found).all():
            differences.append(np.inf)
            continue
        differences.append(_difference(expected, found, contract, stage))
        spread = max(spread, float(np.ptp(_scores(expected, stage))))
        same += _same_output(stage.decode(expected, placement), stage.decode(found, placement))
    worst = float(np.max(differences))
    # Untrained weights leave every class nearly tied, so only their numbers mean anything.
    reads_alike = not trained or same >= _MIN_SHARE_OF_SAME_OUTPUTS * len(probe.images)
    tolerance = TOLERANCES[precision]
    if not trained:
        tolerance = min(tolerance, _UNTRAINED_SHARE_OF_SPREAD * spread)
    # In FP16 a rectifier samples a fraction of a pixel away, which sways a doubtful plate's scores.
    needed = _MIN_SHARE_OF_SAME_OUTPUTS if precision == "fp16" else 1
    close = np.isfinite(worst) and np.mean(np.less_equal(differences, tolerance)) >= needed
    return Parity(
        passed=bool(close) and reads_alike,
        source=probe.source,
        inputs=len(probe.images),
        same_outputs=same,
        max_difference=worst if np.isfinite(worst) else None,
        tolerance=tolerance,
    )


def describe_failure(parity: Parity) -> str:
    if parity.max_difference is None:
        return f"parity failed on {parity.source}: NaN, infinity or another output shape"
    return (
        f"parity failed on {parity.source}: {parity.same_outputs} of {parity.inputs} outputs are "
        f"the same, and numbers differ by {parity.max_difference:.2g} "
        f"(limit {parity.tolerance:.2g})"
    )


def _scores(output: np.ndarray, stage: Stage) -> np.ndarray:
    decoder = stage.decode
    return decoder.steps(output) if isinstance(decoder, SequenceDecoder) else output[:, 4:]


def _difference(expected: np.ndarray, found: np.ndarray, contract: Contract, stage: Stage) -> float:
    if not isinstance(stage.decode, SequenceDecoder):
        gaps = np.abs(expected - found)
        gaps[:, :4] *= max(contract.decoder.box_scale)
        gaps[:, :4] /= max(contract.input.height, contract.input.width)
        return float(gaps.max())
    expected, found = stage.decode.steps(expected), stage.decode.steps(found)
    steps = len(expected)
    if contract.decoder.kind == "tokens":
        # Steps after the end mean nothing, and steps after a tipped tie were fed other tokens.
        tokens = expected.argmax(axis=1)
        stops = (tokens == contract.decoder.end_token) | (tokens != found.argmax(axis=1))
        steps = int(stops.argmax()) + 1 if stops.any() else steps
    return float(np.abs(expected - found)[:steps].max())


def _same_output(expected: tuple | np.ndarray, found: tuple | np.ndarray) -> bool:
    if isinstance(expected, tuple) or isinstance(found, tuple):
        return bool(expected[0] == found[0])
    overlaps = iou_matrix(expected[:, :4], found[:, :4])
    return len(expected) == len(found) and bool((overlaps >= _SAME_BOX_IOU).any(axis=1).all())

"""Does an artefact compute what its source does?"""

from collections.abc import Sequence

import numpy as np

from lprbench.device.pipeline.boxes import iou_matrix
from lprbench.device.pipeline.decoders import make_decoder
from lprbench.device.pipeline.preprocess import Preprocessor
from lprbench.device.pipeline.sequences import SequenceDecoder
from lprbench.export.formats import Infer
from lprbench.export.probe import Probe
from lprbench.models.contract import Contract
from lprbench.results.schema import Parity

Outputs = Sequence[np.ndarray]

# On probabilities, and on box coordinates as a share of the input's longer side.
TOLERANCES = {"fp32": 1e-3, "fp16": 5e-2, "bf16": 0.2, "int8": 0.4, "fp16+int8": 0.4}
# Rounding may tip a near tie, so a rare other reading is no fault.
_MIN_SHARE_OF_SAME_OUTPUTS = 0.75
_SAME_BOX_IOU = 0.8
# Untrained scores may all lie closer together than the tolerance, which any graph would then meet.
_MIN_UNTRAINED_SHARE_OF_SPREAD = 0.1


def outputs_of(infer: Infer, contract: Contract, images: Sequence[np.ndarray]) -> list[np.ndarray]:
    preprocess = Preprocessor(contract.input.model_dump(mode="json"))
    # Copied, since a runtime may answer in a buffer that it uses again.
    return [np.array(infer(preprocess(image)[0])) for image in images]


def check_parity(
    expected: Outputs,
    found: Outputs,
    contract: Contract,
    probe: Probe,
    precision: str,
    trained: bool,
) -> Parity:
    preprocess = Preprocessor(contract.input.model_dump(mode="json"))
    decode = make_decoder(contract.decoder.model_dump(mode="json"))
    differences, same, spread = [], 0, 0.0
    for image, wanted, given in zip(probe.images, expected, found, strict=True):
        if given.shape != wanted.shape or not np.isfinite(given).all():
            differences.append(np.inf)
            continue
        differences.append(difference(wanted, given, contract))
        scores = decode.steps(wanted) if isinstance(decode, SequenceDecoder) else wanted[:, 4:]
        spread = max(spread, float(np.ptp(scores)))
        _, placement = preprocess(image)
        same += _same_output(decode(wanted, placement), decode(given, placement))
    worst = float(np.max(differences))
    # Untrained weights leave every class nearly tied, so only their numbers mean anything.
    reads_alike = not trained or same >= _MIN_SHARE_OF_SAME_OUTPUTS * len(probe.images)
    tolerance = TOLERANCES[precision]
    if not trained:
        tolerance = min(tolerance, max(tolerance, _MIN_UNTRAINED_SHARE_OF_SPREAD) * spread)
    # Below FP32, rounding sways a doubtful plate's scores, as when a rectifier samples elsewhere.
    needed = 1 if precision == "fp32" else _MIN_SHARE_OF_SAME_OUTPUTS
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


def difference(expected: np.ndarray, found: np.ndarray, contract: Contract) -> float:
    decode = make_decoder(contract.decoder.model_dump(mode="json"))
    if not isinstance(decode, SequenceDecoder):
        gaps = np.abs(expected - found)
        gaps[:, :4] *= max(contract.decoder.box_scale)
        gaps[:, :4] /= max(contract.input.height, contract.input.width)
        return float(gaps.max())
    expected, found = decode.steps(expected), decode.steps(found)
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

"""Made-up results with chosen mistakes, for the error analysis."""

from lprbench.analysis.error_analysis import analyse_errors
from lprbench.analysis.error_scope import Scope
from lprbench.deploy.tracking import Tracking
from lprbench.results.pipeline import FrameLabels, LabelledFrame, LabelledSequence, Sightings
from lprbench.results.pipeline_scoring import score_pipeline
from lprbench.results.schema import Result
from lprbench.results.scoring import score_texts

PLATE = "MLS5511"
_OK = {"runtime": "onnxruntime", "precision": "fp32", "status": "ok"}


def model(name, texts, confidence=0.99, ms=1.0, **changes):
    readings = {"texts": list(texts), "confidences": [confidence] * len(texts)}
    latency = dict.fromkeys(("mean", "p50", "p90", "p99"), ms)
    own = {"model": name, "task": "ocr", "latency_ms": latency}
    return _OK | own | {"readings": {"lot": {"test": readings}}} | changes


def read_by(truths, *models, **columns):
    """The dataset is named `lot`. Keywords replace its columns."""
    count = len(truths)
    plates = {"images": [f"{at}.png" for at in range(count)], "groups": list(range(count))}
    plates |= {"truths": list(truths), **columns}
    entries = [
        each | {"accuracy": {"lot": score_texts(truths, each["readings"]["lot"]["test"]["texts"])}}
        for each in models
    ]
    dataset = {"name": "lot", "layout": "csv", "sha256": "", "plates": {"test": plates}}
    return Result(platform={"name": "pi"}, datasets=[dataset], entries=entries)


def sweep(*cers, n=4):
    levels = zip(("jitter", "drift"), (2, 5), cers, strict=True)
    return {
        "lot": [
            {"kind": kind, "pixels": pixels, "n": n, "cer": cer, "recognition_rate": 0}
            for kind, pixels, cer in levels
        ]
    }


def box_at(x, y=0.0):
    return (100 + x, 100 + y, 300 + x, 160 + y)


def seen(box, text=PLATE, **changes):
    """A pipeline's row: detected and read afresh, unless the keywords say otherwise."""
    row = {"track": 0, "box": box, "detected": True, "read": True, "raw_text": text, "text": text}
    return row | {"raw_confidence": 0.9, "confidence": 0.9} | changes


def tracked(rows, boxes=None, stills=False):
    """One sequence. Each frame has a row, a list of them or None. Without boxes it is a clip."""
    frames = [
        LabelledFrame(f"{at}.png", [(boxes[at], PLATE)] if boxes and boxes[at] else [])
        for at in range(len(rows))
    ]
    sequences = [[frame] for frame in frames] if stills else [frames]
    labels = FrameLabels.of([LabelledSequence(s, () if boxes else [PLATE]) for s in sequences])
    sightings = Sightings.of([row] if isinstance(row, dict) else row or [] for row in rows)
    scores = score_pipeline(labels, sightings, Tracking().model_dump())
    entry = {"model": "gate", "task": "pipeline", "sightings": {"lot": sightings}}
    dataset = {"name": "lot", "layout": "csv", "sha256": "", "frames": labels}
    entries = [_OK | entry | {"pipeline": {"lot": scores}}]
    return Result(platform={"name": "pi"}, datasets=[dataset], entries=entries)


def errors_of(result, **scope):
    [dataset] = analyse_errors(result, Scope(**scope)).datasets
    return dataset

"""Made-up results whose figures agree with their readings, for comparisons."""

from lprbench.analysis.comparison import compare_results
from lprbench.analysis.gates import Gate
from lprbench.results.schema import Result
from lprbench.results.scoring import score_texts

PLATES = [f"KX{number:04}" for number in range(200)]
STEADY = (0.99, 1.0, 1.01, 0.995, 1.005)
WILD = (0.6, 1.4, 1.0)


def reader(model="crnn", ms=2.0, spread=STEADY, wrong=(), datasets=("lot",), **changes):
    """It misreads the plates in `wrong`, and its processes took `ms` times each of `spread`."""
    texts = [f"{text}Z" if place in wrong else text for place, text in enumerate(PLATES)]
    readings = {"test": {"texts": texts, "confidences": [0.9] * len(texts)}}
    latency = dict.fromkeys(("mean", "p50", "p90", "p99"), ms)
    return {
        "model": model,
        "task": "ocr",
        "runtime": "onnxruntime",
        "precision": "fp32",
        "status": "ok",
        "weights_sha256": f"weights of {model}",
        "threads": 1,
        "peak_memory_bytes": 100_000_000,
        "latency_ms": latency | {"process_means": [ms * factor for factor in spread]},
        "fps": 1000 / ms,
        "accuracy": dict.fromkeys(datasets, score_texts(PLATES, texts).model_dump()),
        "readings": dict.fromkeys(datasets, readings),
        **changes,
    }


def broken(model="crnn", status="failed", reason="the worker died"):
    how = {"task": "ocr", "runtime": "onnxruntime", "precision": "fp32"}
    return {"model": model, "status": status, "reason": reason, **how}


def detector(f1):
    rates = dict.fromkeys(("precision", "recall", "f1", "ap"), f1)
    scores = {"lot": {"n": 200, "images": 200, "iou_50": rates, "iou_70": rates}}
    return reader("yolo", task="detection", accuracy=None, readings={}, detection=scores)


def energy(joules, covers="board"):
    return {"source": "meter", "covers": covers, "watts": 5, "joules": joules}


def run_of(*entries, datasets=None, track=1, **changes):
    """`datasets` gives each name its hash, and `track` is the number of plates in a group."""
    plates = {
        "images": [f"{text}.jpg" for text in PLATES],
        "truths": PLATES,
        "groups": [place // track for place in range(len(PLATES))],
    }
    records = [
        {"name": name, "layout": "csv", "sha256": sha256, "plates": {"test": plates}}
        for name, sha256 in (datasets or {"lot": "1"}).items()
    ]
    timing = {"warmup_s": 1, "measure_s": 2, "min_iterations": 30}
    keys = {"platform": {"name": "bench"}, "timing": timing, "datasets": records}
    return Result.model_validate(keys | {"entries": list(entries)} | changes)


def compared(first, other, *gates, **options):
    return compare_results({"old": first, "new": other}, list(map(Gate.parse, gates)), **options)


def measure(comparison, figure, dataset=None):
    """Of the first row's last side."""
    measures = comparison.rows[0].sides[-1].measures_of(figure)
    return next(each for each in measures if each.dataset == dataset)

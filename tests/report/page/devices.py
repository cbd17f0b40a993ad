"""Made-up results with all that a page can show, and ways to look into a page."""

import numpy as np

from lprbench.report.page.blocks import Advice, Group
from lprbench.report.page.outline import build_page
from lprbench.results.schema import Result
from lprbench.results.scoring import score_texts
from tests.analysis.samples import simulated_pool, with_validation

AWKWARD = ["<b>", "[red]", "$x$", "=1+1", "</script>", "번호판", "_a\a", '"><img src=x>']
# With the arithmetic, the latency and the size that each has against the first.
FORMS = {
    ("onnxruntime", "fp32"): ("fp32", 1, 1),
    ("onnxruntime", "fp16"): ("fp32", 1.25, 0.5),
    ("onnxruntime", "int8"): ("int8", 0.5, 0.25),
}


def timed(ms, calls=30):
    samples = ms * np.random.default_rng(0).lognormal(0, 0.1, calls)
    percentiles = dict(
        zip(("p50", "p90", "p99"), np.percentile(samples, (50, 90, 99)), strict=True)
    )
    return {
        "latency_ms": {"mean": ms, **percentiles, "process_means": [0.99 * ms, ms, 1.01 * ms]},
        "fps": 1000 / ms,
        "latency_samples_ms": samples.round(4).tolist(),
        "peak_memory_bytes": 80_000_000,
        "model_memory_bytes": 10_000_000,
    }


def device(names=("a", "b", "c"), *extra, plates=200, slower=1, validated=True, **changes):
    """Readers in each of the forms. In INT8 each reads nothing on its first right test plate."""
    forms, calls = changes.pop("forms", FORMS), changes.pop("calls", 30)
    dataset = changes.pop("dataset", "lot")
    pool = simulated_pool(names, plates)
    sets = {p.split: p for p in (with_validation(pool) if validated else pool).plate_sets}
    entries = []
    for row, member in enumerate(pool.members):
        for (runtime, precision), (arithmetic, time, size) in forms.items():
            texts = {split: list(each.texts[row]) for split, each in sets.items()}
            if precision == "int8":
                texts["test"][
                    list(map(str.__eq__, texts["test"], sets["test"].truths)).index(True)
                ] = ""
            readings = {
                split: {"texts": texts[split], "confidences": each.confidences[row]}
                for split, each in sets.items()
            }
            entries.append(
                {"model": member.name, "task": "ocr", "status": "ok", "threads": 1}
                | {"runtime": runtime, "precision": precision, "arithmetic": arithmetic}
                | timed(member.latency_ms * time * slower, calls)
                | {"size_bytes": round(4e6 * size), "readings": {dataset: readings}}
                | {"accuracy": {dataset: score_texts(sets["test"].truths, texts["test"])}}
            )
    columns = {
        split: {
            "images": [f"car-{text}.jpg" for text in each.truths],
            "truths": each.truths,
            "groups": list(range(len(each.truths))),
        }
        for split, each in sets.items()
    }
    record = {"name": dataset, "layout": "csv", "sha256": "1", "plates": columns}
    keys = {"platform": {"name": "bench"}, "datasets": [record | {"scenes": {"test": 100}}]}
    return Result.model_validate(keys | {"entries": [*entries, *extra]} | changes)


def speed_only(model, task="ocr", ms=2.0, **changes):
    how = {"runtime": "onnxruntime", "precision": "fp32", "status": "ok", "trained": False}
    return {"model": model, "task": task, **how, **timed(ms), **changes}


def detector(model, ms, test_recall, val_recall):
    def scores(recall):
        rates = {"precision": 0.8, "recall": recall, "f1": 0.85, "ap": 0.8}
        return {"lot": {"n": 100, "images": 100, "iou_50": rates, "iou_70": rates}}

    found = {"detection": scores(test_recall), "validation_detection": scores(val_recall)}
    return speed_only(model, "detection", ms, trained=True, **found)


def page_of(*results, published=False, plates=False, datasets=()):
    named = {f"run{number}": result for number, result in enumerate(results)}
    return build_page(named, published, plates, datasets)


def blocks_in(page, kind, key=None):
    def walk(blocks):
        for block in blocks:
            if isinstance(block, kind):
                yield block
            if isinstance(block, Group):
                yield from walk(block.blocks)

    return [
        b for section in page.sections if key in (None, section.key) for b in walk(section.blocks)
    ]


def advice_on(result):
    [advice] = blocks_in(page_of(result), Advice)
    return advice

"""Made-up readings for the fusion tests and benchmarks."""

from dataclasses import replace

import numpy as np

from lprbench.analysis.pool import Member, PlateSet, Pool
from lprbench.results.schema import Result

_ALPHABET = "ABCDEFGH0123456789"


def simulated_pool(names, plates, seed=0, timed=True):
    """Members of about 85-93% that tend to fail on the same hard plates, as Paper F's do."""
    rng = np.random.default_rng(seed)
    letters = np.array(list(_ALPHABET))[rng.integers(len(_ALPHABET), size=(plates, 7))]
    truths = ["".join(row) for row in letters.tolist()]
    hardness = rng.beta(0.25, 2.0, plates)
    weak_spots = rng.integers(7, size=plates)
    texts, confidences = [], []
    for _ in names:
        wrong = rng.random(plates) < hardness * rng.uniform(0.6, 1.35)
        row = list(truths)
        for plate in np.flatnonzero(wrong):
            at = weak_spots[plate]
            row[plate] = (
                row[plate][:at] + ("", "X", "Y", "XZ")[rng.integers(4)] + row[plate][at + 1 :]
            )
        texts.append(row)
        confidences.append(np.where(wrong, rng.beta(5, 2, plates), rng.beta(9, 1, plates)).tolist())
    members = [
        Member(name=name, latency_ms=float(rng.lognormal(1.7, 0.7)) if timed else None)
        for name in names
    ]
    return Pool(members, [PlateSet("simulated", "test", None, truths, texts, confidences)])


def with_validation(pool):
    """The first half of the plates validates, and the second tests."""
    [plates] = pool.plate_sets
    count = len(plates.truths)
    val, test = plates.take(range(count // 2)), plates.take(range(count // 2, count))
    return replace(pool, plate_sets=[replace(val, split="val"), test])


TRUTHS = ["AB1", "CD2", "EF3", "GO4"]


def entry(model, texts, ms=1.0, role=None, **changes):
    """An `ok` entry that read the four plates of the dataset `lot`."""
    rates = ("recognition_rate", "recognition_rate_folded", "character_accuracy", "cer")
    return {
        "model": model,
        "task": "ocr",
        "runtime": "onnxruntime",
        "precision": "fp32",
        "status": "ok",
        "latency_ms": {"mean": ms, "p50": ms, "p90": ms, "p99": ms},
        "accuracy": {"lot": {"n": 4, "edit_distance": 0, "role": role, **dict.fromkeys(rates, 0)}},
        "readings": {"lot": {"test": {"texts": texts, "confidences": [0.9] * len(texts)}}},
        **changes,
    }


def result_of(*entries, repeats=1):
    columns = {"images": list("1234"), "truths": TRUTHS, "groups": [0, 1, 2, 3]}
    plates = {"test": {key: column * repeats for key, column in columns.items()}}
    datasets = [
        {"name": n, "layout": "csv", "sha256": "", "plates": plates} for n in ("lot", "road")
    ]
    return Result(platform={"name": "bench"}, datasets=datasets, entries=list(entries))


def trio():
    """Each is wrong on another plate, so the majority is always right."""
    return result_of(
        entry("a", ["XX1", "CD2", "EF3", "GO4"], ms=4.0),
        entry("b", ["AB1", "XX2", "EF3", "GO4"], ms=1.0),
        entry("c", ["AB1", "CD2", "XX3", "G04"], ms=0.5),
    )

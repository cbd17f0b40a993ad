"""A model's parameters and FLOPs. Counts are cached, since a large network takes seconds."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path
from pydantic import ValidationError

from lprbench.files import write_atomically
from lprbench.models.code_version import code_sha256
from lprbench.models.counting.record import Complexity
from lprbench.models.model import Model


def count(model: Model, announce: Callable[[], None] = lambda: None) -> Complexity:
    """`announce` is called first if the count is not in the cache."""
    if stored := stored_count(model):
        return stored
    announce()
    complexity = _count_afresh(model)
    # A read-only home only makes the next call slower.
    with suppress(OSError):
        write_atomically(_cache_path(model), complexity.model_dump_json())
    return complexity


def stored_count(model: Model) -> Complexity | None:
    with suppress(OSError, ValidationError):
        return Complexity.model_validate_json(_cache_path(model).read_bytes())
    return None


def _cache_path(model: Model) -> Path:
    key = hashlib.sha256(f"{model.sha256} {code_sha256()}".encode()).hexdigest()
    return user_cache_path("lprbench") / "complexity" / f"{key}.json"


def _count_afresh(model: Model) -> Complexity:
    spec = model.contract.input
    if model.build is not None:
        from lprbench.models.counting.traced import count_network

        return count_network(model.build(), spec)
    assert model.graph_file is not None
    if model.graph_file.suffix.lower() == ".onnx":
        from lprbench.models.counting.onnx_graph import count_graph

        return count_graph(model.graph_file, spec)
    from lprbench.models.counting.tflite_graph import count_tflite

    return count_tflite(model.graph_file, spec)

"""A model's parameters and FLOPs. Counts are cached, since a large network takes seconds."""

import hashlib
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path

from platformdirs import user_cache_path
from pydantic import ValidationError

from lprbench.files import write_atomically
from lprbench.models.counting.record import Complexity
from lprbench.models.model import Model

# The libraries that define some of the networks.
_NETWORK_LIBRARIES = ("timm", "ultralytics", "ultralytics-opencv-headless")


def count(model: Model) -> Complexity:
    key = hashlib.sha256(f"{model.sha256} {_code_version()}".encode()).hexdigest()
    stored = user_cache_path("lprbench") / "complexity" / f"{key}.json"
    with suppress(OSError, ValidationError):
        return Complexity.model_validate_json(stored.read_bytes())
    complexity = _count_afresh(model)
    # A read-only home only makes the next call slower.
    with suppress(OSError):
        write_atomically(stored, complexity.model_dump_json())
    return complexity


def _count_afresh(model: Model) -> Complexity:
    if model.build is not None:
        from lprbench.models.counting.traced import count_network

        return count_network(model.build(), model.contract.input)
    if model.graph_file is not None and model.graph_file.suffix.lower() == ".onnx":
        from lprbench.models.counting.onnx_graph import count_graph

        return count_graph(model.graph_file, model.contract.input)
    return Complexity()


@cache
def _code_version() -> str:
    digest = hashlib.sha256()
    for source in sorted(Path(__file__).parent.rglob("*.py")):
        digest.update(source.read_bytes())
    for library in _NETWORK_LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            digest.update(f"{library} {metadata.version(library)}".encode())
    return digest.hexdigest()

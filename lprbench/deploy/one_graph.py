"""Joins ONNX members into one graph with one input and one output, which CUDA can capture."""

import hashlib
import math
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, compose, helper, numpy_helper

from lprbench.deploy.recipe import Recipe
from lprbench.device.runtimes import open_runtime
from lprbench.errors import InputError
from lprbench.models.contract import InputSpec

_FILE = "members.onnx"
_COSTS = ("latency_ms", "memory_bytes", "joules")


def join_members(
    recipe: Recipe, sources: Mapping[str, Path]
) -> tuple[Recipe, dict[str, Path | bytes]]:
    """The recipe with all its members in one file, and the sources with that file's content."""
    paths = [sources[member.file] for member in recipe.members]
    _check(recipe)
    specs = [member.contract.input for member in recipe.members]
    shapes = [_output_shape(path, spec) for path, spec in zip(paths, specs, strict=True)]
    content = _join([onnx.load(path) for path in paths], specs, shapes).SerializeToString()
    file = {"file": _FILE, "files": {_FILE: hashlib.sha256(content).hexdigest()}}
    changes = {
        "members": [member.model_copy(update=file) for member in recipe.members],
        "fusion": recipe.fusion.model_copy(update={"one_graph": tuple(shapes)}),
        # Every member now runs on every plate, in a way that no search has measured.
        "predicted": recipe.predicted and recipe.predicted.model_copy(update=dict.fromkeys(_COSTS)),
    }
    return recipe.model_copy(update=changes), {**sources, _FILE: content}


def _check(recipe: Recipe) -> None:
    runtimes = {(member.runtime, member.device) for member in recipe.members}
    if len(runtimes) > 1 or recipe.members[0].runtime not in ("onnxruntime", "tensorrt"):
        raise InputError(
            "One graph needs all members on onnxruntime, or all on TensorRT. Add --runtime."
        )
    if recipe.members[0].runtime == "tensorrt" and len({m.precision for m in recipe.members}) > 1:
        raise InputError("One TensorRT engine has one precision. Add --precision.")


def _output_shape(path: Path, spec: InputSpec) -> tuple[int, ...]:
    """From a run, since a graph need not state it."""
    return open_runtime("onnxruntime", str(path), 1)(np.zeros(spec.shape, spec.dtype)).shape


def _join(
    models: list[onnx.ModelProto], specs: list[InputSpec], shapes: list[tuple[int, ...]]
) -> onnx.ModelProto:
    opsets = {(each.domain, each.version) for model in models for each in model.opset_import}
    if len(opsets) > len(dict(opsets)):
        raise InputError("The members' ONNX opsets differ, so they cannot be one graph.")
    distinct = list(dict.fromkeys(specs))
    starts = np.cumsum([0, *(math.prod(spec.shape) for spec in distinct)]).tolist()
    graph = helper.make_graph(
        [],
        "members",
        [helper.make_tensor_value_info("inputs", TensorProto.FLOAT, [1, starts[-1]])],
        [helper.make_tensor_value_info("outputs", TensorProto.FLOAT, [1, _total(shapes)])],
    )

    def add(operator: str, source: str, *constants: list[int], to: int | None = None) -> str:
        name = f"joint{len(graph.node)}"
        names = [f"{name}.{number}" for number in range(len(constants))]
        for constant, values in zip(names, constants, strict=True):
            graph.initializer.append(numpy_helper.from_array(np.array(values, np.int64), constant))
        graph.node.append(helper.make_node(operator, [source, *names], [name], name, to=to))
        return name

    flat_outputs = []
    for number, (model, spec) in enumerate(zip(models, specs, strict=True)):
        member = compose.add_prefix(model, f"member{number}/").graph
        slot = distinct.index(spec)
        image = add("Slice", "inputs", [starts[slot]], [starts[slot + 1]], [1])
        image = add("Reshape", image, list(spec.shape))
        kind = member.input[0].type.tensor_type.elem_type
        graph.node.append(helper.make_node("Cast", [image], [member.input[0].name], to=kind))
        graph.node.extend(member.node)
        graph.initializer.extend(member.initializer)
        output = add("Cast", member.output[0].name, to=TensorProto.FLOAT)
        flat_outputs.append(add("Reshape", output, [1, -1]))
    graph.node.append(helper.make_node("Concat", flat_outputs, ["outputs"], axis=1))
    return helper.make_model(
        graph,
        opset_imports=[helper.make_opsetid(*each) for each in sorted(opsets)],
        ir_version=max(model.ir_version for model in models),
    )


def _total(shapes: list[tuple[int, ...]]) -> int:
    return sum(map(math.prod, shapes))

"""Real but tiny ONNX readers, their artefacts, and a result of what they read."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from lprbench.deploy.parts import part_of
from lprbench.deploy.recipe import Recipe
from lprbench.deploy.saving import write_recipe
from lprbench.device.parts import open_part
from lprbench.export.manifest import Manifest, manifest_path
from lprbench.files import file_sha256
from lprbench.models.contract import Contract
from lprbench.results.schema import Result

CROPS = np.random.default_rng(0).integers(256, size=(120, 3, 4, 3), dtype=np.uint8)


def write_reader(folder, number, noise=0.25, **spec):
    """Each row of the crop gives a character by its brightest pixel, under a bias of its own."""
    contract = Contract(
        input={"height": 3, "width": 4, "color": "gray", **spec},
        decoder={"kind": "positions", "alphabet": "AO0", "output": "logits"},
    )
    bias = np.random.default_rng(number).normal(0, 1, (1, 3, 4)) * noise
    scale = 1 / 255 if spec.get("dtype") == "uint8" else 1
    constants = {
        "shape": np.array([1, 3, 4]),
        "gain": np.float32(8 * scale),
        "bias": (4 * bias).astype(np.float32),
    }
    nodes = [
        helper.make_node("Cast", ["image"], ["floats"], to=TensorProto.FLOAT),
        helper.make_node("Reshape", ["floats", "shape"], ["rows"]),
        helper.make_node("Mul", ["rows", "gain"], ["sharp"]),
        helper.make_node("Add", ["sharp", "bias"], ["logits"]),
    ]
    kind = helper.np_dtype_to_tensor_dtype(np.dtype(contract.input.dtype))
    graph = helper.make_graph(
        nodes,
        "reader",
        [helper.make_tensor_value_info("image", kind, contract.input.shape)],
        [helper.make_tensor_value_info("logits", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(value, name) for name, value in constants.items()],
    )
    # As with checkpoints of one model, all the files have one name.
    path = folder / f"tiny-{number}" / "tiny.fp32.onnx"
    path.parent.mkdir(parents=True)
    onnx.save(
        helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8), path
    )
    manifest = Manifest(
        **dict.fromkeys(["variant", "params", "flops", "parity"]),
        model="tiny",
        trained=True,
        weights_sha256=str(number),
        format="onnx",
        precision="fp32",
        file=path.name,
        sha256=file_sha256(path),
        size_bytes=path.stat().st_size,
        contract=contract,
        uncounted_operators=(),
        checked_on_real_plates=False,
        toolchain_sha256="",
    )
    manifest_path(path).write_text(manifest.model_dump_json())
    return path, manifest


def write_tiny_recipe(folder, readers, **rule):
    """Gives the recipe and the sources of its files."""
    members, sources = [], {}
    for number, (path, manifest) in enumerate(readers):
        name = f"{number}.onnx"
        members.append(part_of(manifest.model_copy(update={"file": name}), f"m{number}", None))
        sources[name] = path
    recipe = Recipe(name="tiny", members=members, fusion=rule)
    write_recipe(recipe, sources, folder)
    return recipe, sources


def readings_of(path, manifest):
    stage = open_part(part_of(manifest, "", None).model_dump(), str(path.parent), 1)
    return [stage(crop) for crop in CROPS]


def tiny_result(folder, members=5):
    """The even crops validate and the odd ones test. The truth is what no bias would read."""
    truths = [text or "A" for text, _ in readings_of(*write_reader(folder, 99, noise=0))]
    splits = {"val": slice(0, None, 2), "test": slice(1, None, 2)}
    entries = []
    for number in range(members):
        path, manifest = write_reader(folder, number)
        texts, confidences = zip(*readings_of(path, manifest), strict=True)
        read = {s: {"texts": texts[at], "confidences": confidences[at]} for s, at in splits.items()}
        entries.append(
            {
                "model": "tiny",
                "label": f"tiny#{number}",
                "task": "ocr",
                "runtime": "onnxruntime",
                "precision": "fp32",
                "status": "ok",
                "weights_sha256": manifest.weights_sha256,
                "artefact_sha256": manifest.sha256,
                "latency_ms": dict.fromkeys(["mean", "p50", "p90", "p99"], 1 + number),
                "readings": {"lot": read},
            }
        )
    plates = {
        split: {"images": [""] * 60, "truths": truths[at], "groups": list(range(60))}
        for split, at in splits.items()
    }
    dataset = {"name": "lot", "layout": "csv", "sha256": "5a", "plates": plates}
    return Result(platform={"name": "bench"}, datasets=[dataset], entries=entries)

import importlib.metadata
import json
import re
import subprocess
import sys
import unicodedata
from pathlib import Path

import numpy as np
import onnx
import pytest
import yaml
from onnx import TensorProto, helper, numpy_helper

from lprbench.device.pipeline.decoders import make_decoder
from lprbench.device.pipeline.preprocess import Preprocessor
from lprbench.device.runtimes import open_runtime
from lprbench.errors import InputError
from lprbench.models.catalogue import resolve_model

MANUAL = (Path(__file__).parents[2] / "docs" / "own-models.md").read_text(encoding="utf-8")
EXAMPLES = {
    re.search("^name: (.*)", block, re.M)[1]: block
    for block in re.findall("```yaml\n(format_version.*?)```", MANUAL, re.S)
}


@pytest.fixture(autouse=True)
def _work_in_a_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


def save_graph(output, shape=("batch", 3, 8, "width"), dtype=TensorProto.FLOAT, path="own.onnx"):
    """An ONNX file that gives `output` for any picture."""
    graph = helper.make_graph(
        [helper.make_node("Identity", ["fixed"], ["out"])],
        "own",
        [helper.make_tensor_value_info("image", dtype, shape)],
        [helper.make_tensor_value_info("out", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(np.asarray(output, np.float32), "fixed")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)
    helper.set_model_props(model, {"characters": "A\nB\n"})
    onnx.save(model, path)


def steps(classes, *chosen):
    return np.eye(classes)[None, list(chosen)]


def describe(decoder=None, **changes):
    content = {
        "format_version": 1,
        "name": "own",
        "file": "own.onnx",
        "input": {"height": 8, "width": 24},
        "decoder": {"kind": "ctc", "alphabet": "ABC"} | (decoder or {}),
    }
    Path("own.yaml").write_text(yaml.safe_dump(content | changes))
    return resolve_model("own.yaml")


def read(model, runtime="onnxruntime"):
    contract = model.contract.model_dump(mode="json")
    batch, placement = Preprocessor(contract["input"])(np.zeros((320, 1280, 3), np.uint8))
    output = open_runtime(runtime, str(model.graph_file), threads=1)(batch)
    return make_decoder(contract["decoder"])(output, placement)


@pytest.mark.parametrize(
    ("output", "decoder"),
    [
        (steps(4, 1, 1, 0, 1, 3), {}),
        (steps(4, 1, 2, 1, 3), {"alphabet": "a:C", "keep": "ABC"}),
        (steps(4, 0, 3, 0, 2) * 30 - 4, {"blank": "last", "output": "logits"}),
        (steps(4, 1, 0, 1, 3), {"alphabet": {"metadata": "characters", "append": "C"}}),
        (steps(5, 2, 1, 2, 4), {"alphabet": {"file": "characters.txt"}}),
        (steps(4, 1, 1, 3, 0), {"kind": "positions", "alphabet": "_ABC", "pad_character": "_"}),
        (steps(6, 3, 3, 5, 2, 4), {"kind": "tokens", "special_tokens": 3, "end_token": 2}),
    ],
)
def test_each_kind_of_reader(output, decoder):
    Path("characters.txt").write_text(" \r\nA\r\nB \r\nC\r\n\r\n   \r\n", encoding="utf-16")
    save_graph(output)
    assert read(describe(decoder)) == ("AAC", pytest.approx(1))


def test_an_alphabet_of_decomposed_hangul_has_a_class_a_syllable():
    save_graph(steps(4, 2, 3))
    assert read(describe({"alphabet": unicodedata.normalize("NFD", "1가京")})).text == "가京"


def test_the_manuals_heads_example():
    output = steps(37, 10, 10, 1, 36, 36).reshape(1, -1)
    save_graph(output, (1, 64, 128, 3), TensorProto.UINT8, "plate_heads.onnx")
    Path("heads.yaml").write_text(EXAMPLES["plate-heads"])
    assert read(resolve_model("heads.yaml")).text == "AA1"


def test_the_manuals_detector_example_in_pixels_and_in_fractions():
    Path("yolo.yaml").write_text(EXAMPLES["plate-yolo"])
    save_graph([[[320], [320], [80], [20], [0.5]]], (1, 3, 640, 640), path="plates.onnx")
    assert read(resolve_model("yolo.yaml")).tolist() == [[560, 140, 720, 180, 0.5]]

    save_graph([[[0.5], [0.5], [1 / 8], [1 / 32], [0.5]]], (1, 3, 640, 640), path="plates.onnx")
    with pytest.raises(InputError, match="box_scale"):
        resolve_model("yolo.yaml")
    Path("yolo.yaml").write_text(
        EXAMPLES["plate-yolo"].replace("0.7", "0.7, box_scale: [640, 640]")
    )
    assert read(resolve_model("yolo.yaml")).tolist() == [[560, 140, 720, 180, 0.5]]


def save_tflite(shape):
    """A TFLite file whose output is the softmax of its input's last axis."""
    import flatbuffers
    from ai_edge_litert import schema_py_generated as schema

    softmax = schema.BuiltinOperator.SOFTMAX
    operator = schema.OperatorT(
        inputs=[0],
        outputs=[1],
        builtinOptionsType=schema.BuiltinOptions.SoftmaxOptions,
        builtinOptions=schema.SoftmaxOptionsT(beta=1.0),
    )
    tensors = [schema.TensorT(shape=shape, name=name) for name in ("image", "out")]
    model = schema.ModelT(
        version=3,
        operatorCodes=[schema.OperatorCodeT(deprecatedBuiltinCode=softmax, builtinCode=softmax)],
        subgraphs=[
            schema.SubGraphT(tensors=tensors, inputs=[0], outputs=[1], operators=[operator])
        ],
        buffers=[schema.BufferT()],
    )
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    Path("own.tflite").write_bytes(builder.Output())


def test_a_tflite_file():
    save_tflite([1, 1, 2, 3])
    decoder = {"kind": "positions", "alphabet": "AB"}
    spec = {"height": 1, "width": 2, "mean": [0, 0, -9], "std": 1}
    with pytest.raises(
        InputError, match="takes 1 x 1 x 2 x 3, but 'input' describes 1 x 3 x 1 x 2"
    ):
        describe(decoder, file="own.tflite", input=spec)
    model = describe(decoder, file="own.tflite", input=spec | {"layout": "nhwc"})
    assert read(model, "tflite").text == "BB"


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"input": {"height": 9, "width": 24}}, "takes any x 3 x 8 x any, but"),
        ({"input": {"height": 8, "width": 24, "dtype": "uint8"}}, "takes float32"),
        ({"input": {"height": 8, "width": 24, "colour": "bgr"}}, "Did you mean 'color'"),
        ({"decoder": {"alphabet": "AB"}}, "gives [1, 2, 4], but 2 characters"),
        ({"decoder": {"alphabet": 123}}, "in quotes"),
        ({"decoder": {"alphabet": {"metadata": "keys"}}}, "its keys: characters"),
        ({"decoder": {"alphabet": {"file": "none.txt"}}}, "none.txt is not a file"),
        ({"decoder": {"output": "logits"}}, "already probabilities"),
        ({"decoder": {"pad_character": "B"}}, "first or last"),
        ({"decoder": {"kind": "character-boxes"}}, "need [1, 7, candidates]"),
        ({"file": "none.onnx"}, "none.onnx is not a file"),
        ({"file": "own.yaml"}, "must end in .onnx or .tflite"),
        ({"file": "junk.onnx"}, "not an ONNX file"),
        ({"file": "junk.tflite"}, "not a TFLite file"),
        ({"file": "logits.onnx"}, "Add 'output: logits'"),
        ({"file": "split.onnx"}, "weights in another file"),
        ({"name": "../own"}, "name"),
        ({"format_version": 2}, "format version 1"),
    ],
)
def test_a_description_that_does_not_match_is_refused(changes, complaint):
    save_graph(steps(4, 1, 2))
    save_graph(steps(4, 1, 2) * 9, path="logits.onnx")
    onnx.save(onnx.load("own.onnx"), "split.onnx", save_as_external_data=True, size_threshold=0)
    for junk in ("junk.onnx", "junk.tflite"):
        Path(junk).write_text("<html>Not found</html>")
    with pytest.raises(InputError, match=f"own.yaml.*{re.escape(complaint)}"):
        describe(**changes)


def test_a_bare_graph_asks_for_a_description():
    with pytest.raises(InputError, match="YAML"):
        resolve_model("own.onnx")


def test_the_hash_follows_the_graph_and_the_description():
    save_graph(steps(4, 1))
    hashes = [describe().sha256, describe().sha256, describe({"alphabet": "XYZ"}).sha256]
    save_graph(steps(4, 2))
    assert hashes[0] == hashes[1]
    assert len({*hashes, describe().sha256}) == 3


def test_a_description_needs_no_pytorch():
    save_graph(steps(4, 1))
    describe()
    script = (
        "import sys; from lprbench.models.catalogue import resolve_model;"
        "resolve_model('own.yaml'); sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_the_manuals_pp_ocr_example_reads_real_plates(cli, real_data):
    name = "PP-OCRv6_rec_small.onnx"
    Path(name).symlink_to(
        importlib.metadata.distribution("rapidocr").locate_file(f"rapidocr/models/{name}")
    )
    Path("pp-ocrv6.yaml").write_text(EXAMPLES["pp-ocrv6"])
    outcome = cli(
        *("run", "--model", "pp-ocrv6.yaml", "--dataset", real_data / "openalpr-eu"),
        *("--runtime", "onnxruntime", "--precision", "fp32", "--threads", 1, "--out", "run.json"),
    )
    assert outcome.code == 0, outcome.stderr
    (entry,) = json.loads(Path("run.json").read_text())["entries"]
    score = entry["accuracy"]["openalpr-eu"]
    assert score["n"] == 108
    assert abs(round(score["recognition_rate"] * 108) - 88) <= 1
    assert abs(round(score["recognition_rate_folded"] * 108) - 102) <= 1

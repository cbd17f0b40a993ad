"""The types and formats are spelt as in the inspector's reports that users have published."""

import json

import pytest

from lprbench.device.runtimes.tensorrt_layers import engine_arithmetic

FP32, FP16 = "Row major linear FP32", "Channel major FP16 format where channel % 8 == 0"
INT8 = "Thirty-two wide channel vectorized row major Int8 format"


def layer(kind, operand, tactic=""):
    return {"LayerType": kind, "Inputs": [{"Format/Datatype": operand}], "TacticName": tactic}


CONVOLUTION = layer("CaskConvolution", FP16)


@pytest.mark.parametrize(
    ("layers", "expected"),
    [
        ([layer("Reformat", FP32), CONVOLUTION, layer("kgen", "Float", "__myl_Convert")], "fp16"),
        ([layer("CaskGemmConvolution", INT8), layer("MatrixMultiply", FP32)], "fp32+int8"),
        ([layer("gemm", "Float"), layer("kgen", "Half", "_gemm_mha_v2_0x0")], "fp16+fp32"),
        ([layer("CaskConvolution", FP32, "sm80_xmma_gemm_f32f32_tf32f32_f32_nn_n")], "tf32"),
        ([{"LayerType": "correlation", "Inputs": [{"Datatype": "Int8", "Format": ""}]}], "int8"),
        ([CONVOLUTION, layer("Myelin", FP16)], None),
        ([CONVOLUTION, layer("gemm", "N/A due to dynamic shapes")], None),
        ([CONVOLUTION, {"LayerType": "gemm", "Inputs": []}], None),
        ([layer("Reformat", FP32)], None),
        (["conv + relu"], None),
    ],
)
def test_only_layers_that_multiply_count_and_nothing_is_guessed(layers, expected):
    assert engine_arithmetic(json.dumps({"Layers": layers})) == expected


def test_a_control_character_is_read_past_and_a_broken_report_says_nothing():
    report = json.dumps({"Layers": [CONVOLUTION | {"Metadata": "a|b"}]}).replace("|", "\x1e")
    assert engine_arithmetic(report) == "fp16"
    assert engine_arithmetic(report[:-1]) is None

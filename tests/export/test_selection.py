import itertools

from lprbench.export.selection import select_pairs


def select(runtimes, precisions, named):
    pairs = list(itertools.product(runtimes, precisions))
    return select_pairs(pairs, named, lambda *pair: "no" if pair != ("onnx", "fp16") else None)


def test_what_was_not_asked_for_is_left_out_quietly():
    assert select(["torch", "onnx"], ["fp16"], ([], ["fp16"])) == [(("onnx", "fp16"), None)]


def test_each_unmet_request_shows_once_with_its_reason():
    assert select(["torch", "onnx"], ["fp32", "fp16"], (["torch", "onnx"], [])) == [
        (("torch", "fp32"), "no"),
        (("onnx", "fp16"), None),
    ]


def test_a_left_out_pair_is_taken_only_where_nothing_else_will_do():
    pairs = [("onnx", "fp32"), ("openvino", "fp32"), ("openvino", "bf16")]
    chosen = select_pairs(pairs, ([], ["fp32", "bf16"]), lambda *_: None, left_out={"openvino"})
    assert [pair for pair, _ in chosen] == [("onnx", "fp32"), ("openvino", "bf16")]

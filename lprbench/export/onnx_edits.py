"""Rewrites of ONNX graphs."""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from graphlib import TopologicalSorter

import onnx


def name_nodes(graph: onnx.ModelProto) -> onnx.ModelProto:
    """Layers are chosen by name, and ONNX lets names be missing or repeat."""
    uses = Counter(node.name for node in graph.graph.node)
    for index, node in enumerate(graph.graph.node):
        if not node.name or uses[node.name] > 1:
            node.name = f"{node.name or node.op_type}#{index}"
    return graph


def split(graph: onnx.ModelProto, last: set[str]) -> tuple[onnx.ModelProto, onnx.GraphProto]:
    """The named nodes with all that they need, as a model, and the rest of the graph."""
    whole, needed = graph.graph, set[str]()
    front, back = [], []
    for node in reversed(whole.node):
        if node.name in last or needed.intersection(node.output):
            front.append(node)
            needed.update(_inputs(node))
        else:
            back.append(node)
    needed_later = {name for node in back for name in _inputs(node)}
    handed_on = needed_later | {each.name for each in whole.output}
    outputs = [name for node in front for name in node.output if name and name in handed_on]
    first = onnx.helper.make_graph(
        front[::-1],
        whole.name,
        whole.input,
        list(map(onnx.helper.make_empty_tensor_value_info, outputs)),
        [each for each in whole.initializer if each.name in needed],
    )
    weights = [each for each in whole.initializer if each.name in needed_later]
    rest = onnx.helper.make_graph(back[::-1], whole.name, [], whole.output, weights)
    model = onnx.helper.make_model(
        first, opset_imports=graph.opset_import, ir_version=graph.ir_version
    )
    return onnx.shape_inference.infer_shapes(model), rest


def rejoin(first: onnx.ModelProto, rest: onnx.GraphProto) -> onnx.ModelProto:
    """Undoes `split`, in place."""
    graph = first.graph
    present = {each.name for each in graph.initializer}
    graph.initializer.extend(each for each in rest.initializer if each.name not in present)
    graph.node.extend(rest.node)
    graph.ClearField("output")
    graph.output.extend(rest.output)
    return first


def to_fp16(graph: onnx.ModelProto, keep_fp32: Sequence[str] = ()) -> onnx.ModelProto:
    """FP16 weights and activations, with the input, the output and the named nodes in FP32."""
    from onnxruntime.transformers.float16 import convert_float_to_float16

    # The converter works in place.
    copy = onnx.load_from_string(graph.SerializeToString())
    converted = convert_float_to_float16(copy, keep_io_types=True, node_block_list=list(keep_fp32))
    _bypass_casts(converted.graph, set(keep_fp32))
    # It appends its casts at the end, and TensorRT reads nodes in order.
    _sort_nodes(converted.graph)
    return converted


def _bypass_casts(graph: onnx.GraphProto, keep_fp32: set[str]) -> None:
    """The converter casts every input of an FP32 node, even one that is FP32 already."""
    casts = {node.output[0]: node.input[0] for node in graph.node if node.op_type == "Cast"}
    kept = [node for node in graph.node if node.name in keep_fp32]
    in_fp32 = {name for node in kept for name in node.output} | {graph.input[0].name}
    in_fp32 |= {each.name for each in graph.initializer if each.data_type == each.FLOAT}
    bypassed = []
    for node in kept:
        for index, name in enumerate(node.input):
            chain = [name]
            while chain[-1] in casts:
                chain.append(casts[chain[-1]])
            if chain[-1] in in_fp32:
                node.input[index] = chain.pop()
                bypassed.append(chain)
    uses = Counter(name for node in graph.node for name in _inputs(node))
    uses.update(each.name for each in graph.output)
    unused = set()
    for name in itertools.chain.from_iterable(bypassed):
        if not uses[name] and name not in unused:
            unused.add(name)
            uses[casts[name]] -= 1
    _replace_nodes(graph, [node for node in graph.node if node.output[0] not in unused])


def without_clip(graph: onnx.ModelProto) -> onnx.ModelProto:
    """Each Clip as a Max and a Min."""
    copy, nodes = onnx.load_from_string(graph.SerializeToString()), []
    for node in copy.graph.node:
        if node.op_type != "Clip" or not any(node.input[1:]):
            nodes.append(node)
            continue
        value = node.input[0]
        for operator, bound in zip(("Max", "Min"), node.input[1:], strict=False):
            if bound:
                name = f"{node.name}/{operator}"
                nodes.append(onnx.helper.make_node(operator, [value, bound], [name], name))
                value = name
        nodes[-1].output[0] = node.output[0]
    _replace_nodes(copy.graph, nodes)
    return copy


def _replace_nodes(graph: onnx.GraphProto, nodes: list[onnx.NodeProto]) -> None:
    graph.ClearField("node")
    graph.node.extend(nodes)


def _sort_nodes(graph: onnx.GraphProto) -> None:
    """onnxruntime's own sort takes quadratic time, which shows on an unrolled decoder."""
    nodes = list(graph.node)
    makers = {name: index for index, node in enumerate(nodes) for name in node.output if name}
    needs = {
        index: [makers[name] for name in _inputs(node) if name in makers]
        for index, node in enumerate(nodes)
    }
    _replace_nodes(graph, [nodes[index] for index in TopologicalSorter(needs).static_order()])


def _inputs(node: onnx.NodeProto) -> Iterator[str]:
    """With those that the bodies of an If or a Loop take from outside."""
    yield from node.input
    for attribute in node.attribute:
        for inner in attribute.g.node:
            yield from _inputs(inner)

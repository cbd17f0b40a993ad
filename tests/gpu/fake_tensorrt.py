"""TensorRT 8.2, 8.6, 10 and 11 on the fake GPU. test_fakes.py holds it to the real bindings.

A "graph" is a JSON file from `write_graph`, and its engine computes 2x + 1. This file also runs on
Python 3.6.
"""

import enum
import json
import types

import numpy as np

VERSIONS = {"8.2": "8.2.1.8", "8.6": "8.6.1", "10": "10.3.0", "11": "11.4.0.106"}
CUDA_VERSIONS = {"8.2": 10020, "8.6": 11080, "10": 12060, "11": 13000}
SHAPE = (1, 1, 2, 3)


def write_graph(path, **changes):
    graph = {
        "inputs": [["image", SHAPE, "FLOAT"]],
        "outputs": [["output", SHAPE, "FLOAT"]],
        "types": ["fp32"],
        "fault": None,
    }
    path.write_text(json.dumps(dict(graph, **changes)))
    return str(path)


def only(*versions):
    def mark(member):
        (member.fget if isinstance(member, property) else member).versions = versions
        return member

    return mark


def setting(name):
    return property(
        lambda self: self._settings.get(name),
        lambda self, value: self._settings.__setitem__(name, value),
    )


BY_INDEX, BY_NAME = only("8.2", "8.6"), only("8.6", "10", "11")
WEAKLY_TYPED = only("8.2", "8.6", "10")


class Bound:
    """Like the real classes, it takes no attribute that it does not have."""

    def __init__(self, **fields):
        self._settings = {}
        vars(self).update(("_" + name, value) for name, value in fields.items())

    def __setattr__(self, name, value):
        if not name.startswith("_") and not hasattr(type(self), name):
            raise AttributeError(name)
        object.__setattr__(self, name, value)


def make_tensorrt(version, cuda):
    """The module. Its `_state` has switches, and records each build and each context."""
    trt = types.ModuleType("tensorrt")
    trt.__version__ = VERSIONS[version]
    state = trt._state = types.SimpleNamespace(
        fast={"fp16", "int8"}, builds=[], contexts=[], unloadable=0
    )
    old = version.startswith("8")

    def add_enum(name, **members):
        setattr(trt, name, enum.IntEnum(name, members))

    def add(cls):
        for name, member in list(vars(cls).items()):
            if version not in getattr(getattr(member, "fget", member), "versions", VERSIONS):
                delattr(cls, name)
        setattr(trt, cls.__name__, cls)
        return cls

    precision_flags = {} if version == "11" else {"FP16": 0, "INT8": 1}
    add_enum("BuilderFlag", TF32=7 if old else 6, **precision_flags)
    creation = {"10": {"EXPLICIT_BATCH": 0, "STRONGLY_TYPED": 1}, "11": {"STRONGLY_TYPED": 0}}
    add_enum("NetworkDefinitionCreationFlag", **creation.get(version, {"EXPLICIT_BATCH": 0}))
    add_enum("DataType", FLOAT=0, HALF=1, INT32=3)
    add_enum("ProfilingVerbosity", LAYER_NAMES_ONLY=0, NONE=1, DETAILED=2)
    add_enum("LayerInformationFormat", ONELINE=0, JSON=1)
    if version != "8.2":
        add_enum("TensorIOMode", INPUT=1, OUTPUT=2)

    @add
    class ILogger:
        Severity = enum.IntEnum("Severity", {"ERROR": 1, "WARNING": 2, "VERBOSE": 4})

    def fail(logger, message):
        logger.log(ILogger.Severity.VERBOSE, "chatter")
        logger.log(ILogger.Severity.ERROR, message)

    @add
    class ITensor(Bound):
        shape = property(lambda self: self._spec[1])
        dtype = property(lambda self: trt.DataType[self._spec[2]])

    @add
    class INetworkDefinition(Bound):
        num_inputs = property(lambda self: len(self._graph["inputs"]))
        num_outputs = property(lambda self: len(self._graph["outputs"]))

        def get_input(self, index):
            return ITensor(spec=self._graph["inputs"][index])

        def get_output(self, index):
            return ITensor(spec=self._graph["outputs"][index])

        def unmark_output(self, tensor):
            self._graph["outputs"].remove(tensor._spec)

    @add
    class OnnxParser(Bound):
        num_errors = property(lambda self: int(self._network._graph["fault"] == "parse"))

        def __init__(self, network, logger):
            super().__init__(network=network)

        def parse_from_file(self, model):
            assert self._network._flags == 1 or not old, "the parser needs an explicit batch"
            with open(model) as file:
                self._network._graph = json.load(file)
            return not self.num_errors

        def get_error(self, index):
            return "no importer for Mish"

    @add
    class ITimingCache(Bound):
        def serialize(self):
            return memoryview(self._content)

    @add
    class IBuilderConfig(Bound):
        profiling_verbosity = setting("verbosity")
        max_workspace_size = BY_INDEX(setting("workspace"))

        @BY_NAME
        def set_memory_pool_limit(self, pool, pool_size):
            self._settings["workspace"] = pool_size

        def set_flag(self, flag):
            self._flags.add(flag.name)

        def clear_flag(self, flag):
            self._flags.discard(flag.name)

        def create_timing_cache(self, serialized_timing_cache):
            return ITimingCache(content=bytes(serialized_timing_cache))

        def set_timing_cache(self, cache, ignore_mismatch):
            if cache._content.strip(b"t") and not ignore_mismatch:
                return False
            self._cache = cache
            return True

    @add
    class Builder(Bound):
        platform_has_fast_fp16 = WEAKLY_TYPED(property(lambda self: "fp16" in state.fast))
        platform_has_fast_int8 = WEAKLY_TYPED(property(lambda self: "int8" in state.fast))

        def __init__(self, logger):
            super().__init__(logger=logger)

        def create_network(self, flags=0):
            return INetworkDefinition(flags=flags)

        def create_builder_config(self):
            return IBuilderConfig(flags={"TF32"})

        def build_serialized_network(self, network, config):
            graph = network._graph
            if graph["fault"] == "build" or (version == "8.2" and not config.max_workspace_size):
                return fail(self._logger, "no tactic fits the workspace")
            state.builds.append({"flags": config._flags, "timing": config._cache._content})
            config._cache._content += b"t"
            allowed = {"FP32", *config._flags}
            ran = [t if version == "11" or t.upper() in allowed else "fp32" for t in graph["types"]]
            layers = [report_layer(each, "TF32" in allowed) for each in ran]
            if config.profiling_verbosity != trt.ProfilingVerbosity.DETAILED:
                layers = ["conv" for _ in layers]
            # The order of an engine's tensors is not the graph's.
            tensors = [*reversed(graph["outputs"]), *graph["inputs"]]
            return memoryview(json.dumps(dict(graph, layers=layers, tensors=tensors)).encode())

    def report_layer(precision, tf32):
        short = {"fp32": "Float", "fp16": "Half", "int8": "Int8"}[precision]
        operand = {"Format/Datatype": f"Row major linear {precision.upper()} format"}
        tactic = "sm80_xmma_fprop_" + ("tf32f32" if tf32 and precision == "fp32" else "any")
        return {
            "LayerType": "correlation" if version == "11" else "CaskConvolution",
            "Inputs": [{"Datatype": short} if version == "11" else operand],
            "TacticName": tactic,
        }

    @add
    class Runtime(Bound):
        def __init__(self, logger):
            super().__init__(logger=logger)

        def deserialize_cuda_engine(self, serialized_engine):
            if state.unloadable:
                state.unloadable -= 1
                return fail(self._logger, "the plan is for another device")
            return ICudaEngine(logger=self._logger, **json.loads(bytes(serialized_engine)))

    @add
    class EngineInspector(Bound):
        def get_engine_information(self, format):
            assert format == trt.LayerInformationFormat.JSON
            return json.dumps({"Layers": self._layers})

    @add
    class ICudaEngine(Bound):
        num_bindings = BY_INDEX(property(lambda self: len(self._tensors)))
        num_io_tensors = BY_NAME(property(lambda self: len(self._tensors)))

        def _named(self, name):
            return next(each for each in self._tensors if each[0] == name)

        @BY_INDEX
        def binding_is_input(self, index):
            return self._tensors[index] in self._inputs

        @BY_INDEX
        def get_binding_shape(self, index):
            return self._tensors[index][1]

        @BY_INDEX
        def get_binding_dtype(self, index):
            return trt.DataType[self._tensors[index][2]]

        @BY_NAME
        def get_tensor_name(self, index):
            return self._tensors[index][0]

        @BY_NAME
        def get_tensor_mode(self, name):
            return trt.TensorIOMode["INPUT" if self._named(name) in self._inputs else "OUTPUT"]

        @BY_NAME
        def get_tensor_shape(self, name):
            return self._named(name)[1]

        @BY_NAME
        def get_tensor_dtype(self, name):
            return trt.DataType[self._named(name)[2]]

        def create_engine_inspector(self):
            return EngineInspector(layers=self._layers)

        def create_execution_context(self):
            if self._fault == "context":
                return fail(self._logger, "out of memory")
            state.contexts.append(IExecutionContext(engine=self, addresses={}, warm=False))
            return state.contexts[-1]

    @add
    class IExecutionContext(Bound):
        nvtx_verbosity = BY_NAME(setting("nvtx"))

        @BY_NAME
        def set_tensor_address(self, name, memory):
            self._addresses[name] = memory
            return True

        @BY_INDEX
        def execute_async_v2(self, bindings, stream_handle):
            for index, tensor in enumerate(self._engine._tensors):
                self._addresses[tensor[0]] = bindings[index]
            return self._enqueue(stream_handle)

        @BY_NAME
        def execute_async_v3(self, stream_handle):
            return self._enqueue(stream_handle)

        def _enqueue(self, stream):
            fault = self._engine._fault
            if fault == "run" or cuda.last_error:
                return bool(fail(self._engine._logger, "an illegal memory access"))
            if cuda.recording is not None and (fault in ("capture", "spoil") or not self._warm):
                # None spoils the capture, as a call that is forbidden in one does.
                cuda.recording.append(None)
                return fault == "spoil"
            self._warm = True
            image, output = (
                np.frombuffer(cuda.live[self._addresses[name]], np.float32)
                for name in ("image", "output")
            )
            cuda.submit(stream, lambda: np.copyto(output, 2 * image + 1))
            return True

    return trt

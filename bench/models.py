"""For each kind of file: a generated model of some number of layers, and how its own library loads it.

Each layer has three tensors, and adds its input to its result. A tool is imported only when its model is asked for.
"""
# ruff: noqa: PLC0415

import json
import pickle
from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random
from types import SimpleNamespace
from typing import NamedTuple

from bench.process import measure

WIDTH = 16


class ModelFile(NamedTuple):
    path: Path
    flags: Sequence[str] = ()
    """Its adapter's own."""


class Loader(NamedTuple):
    """Python text, so that a new process can run it too."""

    imports: str
    call: str
    """Loads the file at `path`."""


LOADERS = {
    ".onnx": Loader("import onnx", "onnx.load(path)"),
    ".tflite": Loader(
        "from tflite_micro.tensorflow.lite.micro.python.schema_py_generated import ModelT",
        "ModelT.InitFromPackedBuf(open(path, 'rb').read(), 0)",
    ),
    ".pt2": Loader("import torch", "torch.export.load(path)"),
    # A dump's first field is its module, and jaxlib parses only that.
    ".pb": Loader(
        "from google.protobuf.wrappers_pb2 import BytesValue; from jaxlib.xla_client import XlaComputation",
        "XlaComputation(BytesValue.FromString(open(path, 'rb').read()).value)",
    ),
    ".json": Loader("import json", "json.load(open(path))"),
    ".gz": Loader("import gzip, json", "json.load(gzip.open(path))"),
    ".pickle": Loader("import pickle", "pickle.load(open(path, 'rb'))"),
}


class Pass(NamedTuple):
    """An adapter that works inside another tool."""

    read: Callable[[], object]
    plan: Callable[[], object]


def written(path: Path, data: bytes) -> ModelFile:
    path.write_bytes(data)
    return ModelFile(path)


def inner_widths(layers: int) -> list[int]:
    random = Random(1)
    return [WIDTH * random.randint(1, 8) for _ in range(layers)]


def lifetimes(layers: int) -> list[tuple[int, int, int]]:
    """Each tensor's first step, last step and bytes."""
    return [
        tensor
        for layer, inner in enumerate(inner_widths(layers))
        for step in [3 * layer]
        for tensor in ((step, step + 1, 4 * inner), (step + 1, step + 2, 4 * WIDTH), (step + 2, step + 5, 4 * WIDTH))
    ]


def events(layers: int) -> list[tuple[bool, int, int]]:
    """Whether it is a release, the tensor and its bytes, in order of time."""
    timed = [
        (step, ends, tensor, size)
        for tensor, (first, last, size) in enumerate(lifetimes(layers))
        for step, ends in ((first, False), (last, True))
    ]
    return [event[1:] for event in sorted(timed)]


def onnx_file(layers: int, folder: Path) -> ModelFile:
    """As exporters do, each layer also reshapes by arithmetic on a shape."""
    import numpy as np
    import onnx
    from onnx import helper, numpy_helper

    nodes, weights = [], [numpy_helper.from_array(np.array([1, 1]), "ones")]
    for at, inner in enumerate(inner_widths(layers)):
        weights += [
            numpy_helper.from_array(np.ones(shape, np.float32), f"{name}{at}")
            for name, shape in (("up", (WIDTH, inner)), ("down", (inner, WIDTH)))
        ]
        steps = [("MatMul", "x up", "a"), ("MatMul", "a down", "b"), ("Shape", "x", "s"), ("Div", "s", "t")]
        for kind, inputs, output in [*steps, ("Reshape", "b t", "c")]:
            names = [f"{name}{at}" for name in inputs.split()] + ["ones"] * (kind == "Div")
            nodes.append(helper.make_node(kind, names, [f"{output}{at}"]))
        nodes.append(helper.make_node("Add", [f"c{at}", f"x{at}"], [f"x{at + 1}"]))
    source, result = (helper.make_tensor_value_info(f"x{at}", 1, [f"rows{at}", WIDTH]) for at in (0, layers))
    path = folder / "layers.onnx"
    onnx.save(helper.make_model(helper.make_graph(nodes, "layers", [source], [result], weights)), path)
    return ModelFile(path, ["--dim=rows0=8"])


def tflite_file(layers: int, folder: Path) -> ModelFile:
    import flatbuffers
    import numpy as np
    from tflite_micro.tensorflow.lite.micro.python import schema_py_generated as schema

    graph = schema.SubGraphT(tensors=[], inputs=[0], operators=[])
    buffers = [schema.BufferT()]

    def tensor(*shape: int, buffer: int = 0) -> int:
        graph.tensors.append(schema.TensorT(shape=list(shape), buffer=buffer))
        return len(graph.tensors) - 1

    def dense(source: int, width: int) -> int:
        shape = (width, graph.tensors[source].shape[1])
        buffers.append(schema.BufferT(data=np.ones(shape, np.float32).view(np.uint8).ravel()))
        operands, result = [source, tensor(*shape, buffer=len(buffers) - 1), -1], tensor(1, width)
        graph.operators.append(schema.OperatorT(0, operands, [result]))
        return result

    source = tensor(1, WIDTH)
    for inner in inner_widths(layers):
        operands, source = [source, dense(dense(source, inner), WIDTH)], tensor(1, WIDTH)
        graph.operators.append(schema.OperatorT(1, operands, [source]))
    graph.outputs = [source]
    kinds = (schema.BuiltinOperator.FULLY_CONNECTED, schema.BuiltinOperator.ADD)
    codes = [schema.OperatorCodeT(kind, None, 1, kind) for kind in kinds]
    builder = flatbuffers.Builder()
    builder.Finish(schema.ModelT(3, codes, [graph], buffers=buffers).Pack(builder), b"TFL3")
    return written(folder / "layers.tflite", bytes(builder.Output()))


def torch_file(layers: int, folder: Path) -> ModelFile:
    import torch

    class Layer(torch.nn.Sequential):  # type: ignore[misc]
        def forward(self, x: torch.Tensor) -> torch.Tensor:
            return x + super().forward(x)

    linear = torch.nn.Linear
    model = torch.nn.Sequential(*(Layer(linear(WIDTH, inner), linear(inner, WIDTH)) for inner in inner_widths(layers)))
    torch.export.save(torch.export.export(model, (torch.ones(8, WIDTH),)), folder / "layers.pt2")
    return ModelFile(folder / "layers.pt2")


def profile_file(layers: int, folder: Path) -> ModelFile:
    """As in a real trace, each allocation lies within a few nested calls."""
    trace: list[dict[str, object]] = []
    for time, (ends, tensor, size) in enumerate(events(layers)):
        common = {"pid": 1, "tid": 1, "ts": 10.0 * time}
        for name in () if ends else ("linear", "t", "transpose", "as_strided", "addmm"):
            details = {"External id": len(trace), "Record function id": 0, "Ev Idx": len(trace)}
            trace.append({"ph": "X", "cat": "cpu_op", "name": f"aten::{name}", **common, "dur": 5.0, "args": details})
        details = {"Bytes": -size if ends else size, "Addr": tensor << 12, "Device Id": -1, "Device Type": 0}
        trace.append({"ph": "i", "cat": "cpu_instant_event", "name": "[memory]", **common, "args": details})
    return written(folder / "trace.json", json.dumps({"schemaVersion": 1, "traceEvents": trace}, indent=1).encode())


def snapshot_file(layers: int, folder: Path) -> ModelFile:
    """As in a real snapshot, each entry has a stack of shared frames, most of them in C++."""
    frames = [{"filename": "??" if at < 2 * WIDTH else "model.py", "line": at, "name": "f"} for at in range(3 * WIDTH)]
    trace = [
        {"action": action, "addr": tensor << 12, "size": size, "stream": 0, "time_us": time, "frames": [*frames]}
        for time, (ends, tensor, size) in enumerate(events(layers))
        for action in (("free_requested", "free_completed") if ends else ("alloc",))
    ]
    return written(folder / "memory.pickle", pickle.dumps({"segments": [], "device_traces": [trace]}))


def xla_file(layers: int, folder: Path) -> ModelFile:
    """Its own plan reuses nothing."""
    from google.protobuf.wrappers_pb2 import BytesValue
    from jaxlib.xla_client import hlo

    from snugfit.xla._proto import ALLOC, FREE, Hlo

    lines = [f"x0 = f32[{WIDTH}] parameter(0)"]
    for at, inner in enumerate(inner_widths(layers)):
        lines += [
            f"a{at} = f32[{inner // WIDTH},{WIDTH}] broadcast(x{at}), dimensions={{1}}",
            f'b{at} = f32[{WIDTH}] custom-call(a{at}), custom_call_target="down"',
            f"x{at + 1} = f32[{WIDTH}] add(b{at}, x{at})",
        ]
    module = hlo.hlo_module_from_text("\n".join(["ENTRY layers {", *lines, "}"])).as_serialized_hlo_module_proto()
    room = 4 * 8 * WIDTH
    sizes = [size for _, _, size in lifetimes(layers)]
    assigned = [{"logical_buffer_id": at, "offset": at * room, "size": size} for at, size in enumerate(sizes)]
    trace = [{"kind": FREE if ends else ALLOC, "buffer_id": tensor} for ends, tensor, _ in events(layers)]
    allocation = {"size": room * len(sizes), "assigned": assigned}
    assignment = {"buffer_allocations": [allocation], "heap_simulator_traces": [{"events": trace}]}
    parts = BytesValue(value=module), Hlo(buffer_assignment=assignment)
    return written(folder / "layers.hlo.pb", b"".join(each.SerializeToString() for each in parts))


def executorch_pass(layers: int, _folder: Path, _build: Path) -> Pass:
    """There is no file, so in place of reading it runs ExecuTorch's own `greedy`."""
    import torch
    from executorch.exir.memory_planning import greedy
    from executorch.exir.tensor import TensorSpec

    from snugfit.executorch import snugfit_algorithm

    specs = []
    for first, last, size in lifetimes(layers):
        specs.append(TensorSpec(torch.uint8, torch.Size([size])))
        specs[-1].lifetime = [first, last]
    arguments = (16, specs, SimpleNamespace(), None)
    return Pass(lambda: greedy(*arguments), lambda: snugfit_algorithm(*arguments))


def mlir_pass(layers: int, folder: Path, build: Path) -> Pass:
    """Both calls are whole runs of mlir-opt."""
    plugin = (build / "lib/SnugfitMlir.so").resolve(strict=True)
    lines = [
        f"memref.dealloc %{tensor} : memref<{size}xi8>" if ends else f"%{tensor} = memref.alloc() : memref<{size}xi8>"
        for ends, tensor, size in events(layers)
    ]
    path = folder / "layers.mlir"
    path.write_text("\n".join(["func.func @layers() {", *lines, "return }"]), encoding="utf-8")
    command = ("mlir-opt-19", path, f"--load-pass-plugin={plugin}")
    return Pass(lambda: measure(*command), lambda: measure(*command, "--pass-pipeline=builtin.module(snugfit-plan)"))


FILES = {
    "ONNX": onnx_file,
    "TFLite Micro": tflite_file,
    "PyTorch": torch_file,
    "XLA": xla_file,
    "Profiler trace": profile_file,
    "Memory snapshot": snapshot_file,
}
PASSES = {"ExecuTorch": executorch_pass, "MLIR": mlir_pass}

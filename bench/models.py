"""For each adapter: a generated model of some number of layers, a call that only reads it, and one that plans it.

Each layer has three tensors, and adds its input to its result. A tool is imported only when its model is asked for.
"""
# ruff: noqa: PLC0415

from collections.abc import Callable
from pathlib import Path
from random import Random
from types import SimpleNamespace
from typing import NamedTuple

from bench.process import measure

WIDTH = 16


class Model(NamedTuple):
    read: Callable[[], object]
    plan: Callable[[], object]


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


def onnx_model(layers: int, path: Path, _: Path) -> Model:
    """As exporters do, each layer also reshapes by arithmetic on a shape."""
    import numpy as np
    import onnx
    from onnx import helper, numpy_helper

    import snugfit.onnx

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
    onnx.save(helper.make_model(helper.make_graph(nodes, "layers", [source], [result], weights)), path)
    return Model(lambda: onnx.load(path), lambda: snugfit.solve(snugfit.onnx.problem(path, dims={"rows0": 8})))


def tflite_model(layers: int, _path: Path, _build: Path) -> Model:
    import flatbuffers
    import numpy as np
    from tflite_micro.tensorflow.lite.micro.python import schema_py_generated as schema

    import snugfit.tflite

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
    data = bytes(builder.Output())
    return Model(lambda: schema.ModelT.InitFromPackedBuf(data, 0), lambda: snugfit.tflite.plan(data))


def xla_model(layers: int, _path: Path, _build: Path) -> Model:
    """Its own plan reuses nothing."""
    import snugfit.xla
    from snugfit.xla._proto import ALLOC, FREE, Hlo

    room = 4 * 8 * WIDTH
    sizes = [size for _, _, size in lifetimes(layers)]
    assigned = [{"logical_buffer_id": at, "offset": at * room, "size": size} for at, size in enumerate(sizes)]
    trace = [{"kind": FREE if ends else ALLOC, "buffer_id": tensor} for ends, tensor, _ in events(layers)]
    allocation = {"size": room * len(sizes), "assigned": assigned}
    assignment = {"buffer_allocations": [allocation], "heap_simulator_traces": [{"events": trace}]}
    data = Hlo(buffer_assignment=assignment).SerializeToString()
    return Model(lambda: Hlo.FromString(data), lambda: snugfit.xla.plan(data))


def executorch_model(layers: int, _path: Path, _build: Path) -> Model:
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
    return Model(lambda: greedy(*arguments), lambda: snugfit_algorithm(*arguments))


def mlir_model(layers: int, path: Path, build: Path) -> Model:
    """Both calls are whole runs of mlir-opt."""
    plugin = (build / "lib/SnugfitMlir.so").resolve(strict=True)
    lines = [
        f"memref.dealloc %{tensor} : memref<{size}xi8>" if ends else f"%{tensor} = memref.alloc() : memref<{size}xi8>"
        for ends, tensor, size in events(layers)
    ]
    path.write_text("\n".join(["func.func @layers() {", *lines, "return }"]), encoding="utf-8")
    command = ("mlir-opt-19", path, f"--load-pass-plugin={plugin}")
    return Model(lambda: measure(*command), lambda: measure(*command, "--pass-pipeline=builtin.module(snugfit-plan)"))


MODELS = {
    "ONNX": onnx_model,
    "TFLite Micro": tflite_model,
    "XLA": xla_model,
    "ExecuTorch": executorch_model,
    "MLIR": mlir_model,
}

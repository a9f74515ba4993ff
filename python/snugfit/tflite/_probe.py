"""The program behind `_runtime`. It reads pickled questions, and answers each with a line of JSON."""

from __future__ import annotations

import copy
import json
import os
import pickle
import re
import sys
import tempfile
from contextlib import suppress
from typing import Any

import flatbuffers
from tflite_micro import runtime

from snugfit.tflite._flatbuffer import indices, read_model, schema
from snugfit.tflite._lifetimes import arena_bytes, callees

_TYPES_UNKNOWN_TO_NUMPY = {
    getattr(schema.TensorType, name)
    for name in ("RESOURCE", "INT4", "UINT4", "INT2", "BFLOAT16", "FLOAT8_E4M3FN", "FLOAT8_E5M2")
}


def usage(data: bytes, arena: int) -> dict[str, int]:
    """The head holds what is planned, and the total adds what lasts for the whole run."""
    interpreter = runtime.Interpreter.from_bytes(data, arena_size=arena)
    with tempfile.TemporaryFile() as log:
        standard_error = os.dup(2)
        os.dup2(log.fileno(), 2)
        interpreter.print_allocations()
        os.dup2(standard_error, 2)
        os.close(standard_error)
        log.seek(0)
        found = re.findall(r"Arena allocation (total|head) (\d+) bytes", log.read().decode())
    return {part: int(size) for part, size in found}


def survey(data: bytes, arena: int) -> dict[str, Any]:
    """The usage, and each tensor's bytes once the kernels have corrected its shape, or None if it cannot be read."""
    model = _with_corrected_shapes(data, arena)
    sizes = [
        None if tensor.type in _TYPES_UNKNOWN_TO_NUMPY else arena_bytes(model, tensor)
        for subgraph in model.subgraphs
        for tensor in subgraph.tensors or []
    ]
    return {**usage(data, arena), "sizes": sizes}


def _with_corrected_shapes(data: bytes, arena: int) -> Any:  # noqa: ANN401
    model = read_model(data)
    keep_all = runtime.InterpreterConfig.kPreserveAllTensors
    interpreter = runtime.Interpreter.from_bytes(data, arena_size=arena, intrepreter_config=keep_all)
    for graph, subgraph in enumerate(model.subgraphs):
        for at, tensor in enumerate(subgraph.tensors or []):
            if arena_bytes(model, tensor) and tensor.type not in _TYPES_UNKNOWN_TO_NUMPY:
                tensor.shape = interpreter.GetTensor(at, graph)["tensor_data"].shape
    return model


def scratch(data: bytes, arena: int) -> list[tuple[int, int, int]]:
    """(subgraph, operator, bytes). No call gives these, but they are what an operator alone needs past its tensors."""
    model = _with_corrected_shapes(data, arena)
    found = []
    for graph, subgraph in enumerate(model.subgraphs):
        for at, operator in enumerate(subgraph.operators or []):
            if callees(model, operator):
                continue
            alone = _alone(model, subgraph, operator)
            builder = flatbuffers.Builder()
            builder.Finish(alone.Pack(builder), b"TFL3")
            with suppress(RuntimeError):  # it cannot run without the others
                head = usage(bytes(builder.Output()), arena)["head"]
                found.append((graph, at, head - sum(arena_bytes(alone, each) for each in alone.subgraphs[0].tensors)))
    return [entry for entry in found if entry[2] > 0]


def _alone(model: Any, subgraph: Any, operator: Any) -> Any:  # noqa: ANN401
    operator = copy.copy(operator)
    tensors: list[Any] = []
    buffers = [schema.BufferT()]
    for operands in ("inputs", "outputs", "intermediates"):
        renumbered = []
        for index in indices(getattr(operator, operands)):
            renumbered.append(index if index < 0 else len(tensors))
            if index >= 0:
                tensors.append(copy.copy(subgraph.tensors[index]))
                buffers.append(model.buffers[tensors[-1].buffer])
                tensors[-1].buffer = len(buffers) - 1
        setattr(operator, operands, renumbered)
    inputs = [index for index in operator.inputs if index >= 0]
    graph = schema.SubGraphT(tensors=tensors, inputs=inputs, outputs=operator.outputs, operators=[operator])
    return schema.ModelT(version=model.version, operatorCodes=model.operatorCodes, subgraphs=[graph], buffers=buffers)


if __name__ == "__main__":
    while sys.stdin.buffer.peek():  # type: ignore[union-attr]
        name, data, arena = pickle.load(sys.stdin.buffer)
        try:
            reply = {"answer": {"usage": usage, "survey": survey, "scratch": scratch}[name](data, arena)}
        except RuntimeError as error:
            reply = {"refusal": str(error)}
        print(json.dumps(reply), flush=True)

"""What is measured in the runtime. The questions run only through `_runtime.in_child`."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from typing import Any, NamedTuple

import flatbuffers
from tflite_micro import runtime

from snugfit.tflite._file import IDENTIFIER, File, Operator, schema
from snugfit.tflite._overlap import OVERLAPPING_KINDS

_TYPES_UNKNOWN_TO_NUMPY = frozenset(["INT4", "UINT4", "INT2", "BFLOAT16", "FLOAT8_E4M3FN", "FLOAT8_E5M2"])
# These need scratch only to unpack weights of less than a byte.
_WITHOUT_SCRATCH = OVERLAPPING_KINDS | {"FULLY_CONNECTED", "SOFTMAX", "CONCATENATION", "IF", "WHILE", "CALL_ONCE"}
_PACKED_TYPES = frozenset(["INT4", "UINT4", "INT2"])


class Usage(NamedTuple):
    total: int
    head: int
    """What is planned. The rest lasts for the whole run."""


class Survey(NamedTuple):
    usage: Usage
    corrected: dict[int, tuple[int, ...]]
    """The shapes that kernels changed."""
    read: set[int]
    """The tensors whose shapes the package could give."""
    scratch: dict[int, int]
    """The bytes that operators ask for, by their tables."""


class Probe:
    """Loads any rewriting of one file."""

    def __init__(self, file: File) -> None:
        self._file = file
        handles = [each for graph in file.subgraphs for each in graph.operators if each.kind == "VAR_HANDLE"]
        self._resources = len({getattr(file.options(handle), "sharedName", None) for handle in handles})

    def _load(self, data: bytes, arena: int, **keywords: object) -> Any:  # noqa: ANN401
        # The package would unpack the whole model to count these, which is nearly all the time of a load.
        runtime.count_resource_variables = lambda _: self._resources
        return runtime.Interpreter.from_bytes(data, arena_size=arena, **keywords)

    def usage(self, data: bytes, arena: int) -> Usage:
        interpreter = self._load(data, arena)
        start = os.lseek(2, 0, os.SEEK_CUR)
        interpreter.print_allocations()
        report = os.pread(2, 1 << 16, start).decode()
        sizes = dict(re.findall(r"Arena allocation (total|head) (\d+) bytes", report))
        return Usage(int(sizes["total"]), int(sizes["head"]))

    def survey(self, data: bytes, arena: int) -> Survey:
        usage = self.usage(data, arena)
        shapes = self._shapes(data, arena)
        tensors = self._file.tensors
        corrected = {at: shape for at, shape in shapes.items() if shape != tensors[at].shape}
        for at, shape in corrected.items():
            tensors[at].shape = shape
        return Survey(usage, corrected, set(shapes), self._all_scratch(arena))

    def _shapes(self, data: bytes, arena: int) -> dict[int, tuple[int, ...]]:
        try:
            interpreter = self._load(data, arena, intrepreter_config=runtime.InterpreterConfig.kPreserveAllTensors)
        except RuntimeError:  # only this configuration gives shapes, and it holds 1,024 buffers
            return {}
        tensors = self._file.tensors
        return {
            at: interpreter.GetTensor(own, graph)["tensor_data"].shape
            for graph, subgraph in enumerate(self._file.subgraphs)
            for own, at in enumerate(subgraph.tensors)
            if tensors[at].arena_bytes() and tensors[at].type not in _TYPES_UNKNOWN_TO_NUMPY
        }

    def _all_scratch(self, arena: int) -> dict[int, int]:
        found = {}
        asked: dict[object, int] = {}
        for subgraph in self._file.subgraphs:
            for operator in subgraph.operators:
                operands = [self._file.tensors[at] for at in operator.inputs + operator.outputs if at >= 0]
                if operator.kind not in _WITHOUT_SCRATCH or any(each.type in _PACKED_TYPES for each in operands):
                    form = (operator.kind, operator.custom_name, *((each.type, each.shape) for each in operands))
                    if form not in asked:
                        asked[form] = self._scratch(operator, subgraph.tensors, arena)
                    if asked[form] > 0:
                        found[operator.table] = asked[form]
        return found

    def _scratch(self, operator: Operator, own: range, arena: int) -> int:
        """No call gives this, but it is what the operator needs past its tensors when it is alone in a model."""
        file = self._file
        model = schema.Model.GetRootAs(file.data, 0)
        alone = schema.OperatorT.InitFromBuf(file.data, operator.table)
        code = schema.OperatorCodeT.InitFromObj(model.OperatorCodes(alone.opcodeIndex))
        operands = [file.tensors[at] for at in operator.inputs + operator.outputs if at >= 0]
        inner = [file.tensors[own[at]] for at in ([] if alone.intermediates is None else alone.intermediates)]

        tensors, buffers = [], [schema.BufferT()]
        for tensor in operands + inner:
            copy = schema.TensorT.InitFromBuf(file.data, tensor.table)
            buffers.append(schema.BufferT.InitFromObj(model.Buffers(copy.buffer)))
            copy.shape, copy.buffer = tensor.shape, len(buffers) - 1
            tensors.append(copy)
        numbers = iter(range(len(tensors)))
        alone.inputs, alone.outputs = (
            [at if at < 0 else next(numbers) for at in each] for each in (operator.inputs, operator.outputs)
        )
        alone.opcodeIndex, alone.intermediates = 0, list(numbers)
        inputs = [at for at in alone.inputs if at >= 0]
        graph = schema.SubGraphT(tensors=tensors, inputs=inputs, outputs=alone.outputs, operators=[alone])
        builder = flatbuffers.Builder()
        whole = schema.ModelT(version=model.Version(), operatorCodes=[code], subgraphs=[graph], buffers=buffers)
        builder.Finish(whole.Pack(builder), IDENTIFIER)
        with suppress(RuntimeError):  # it cannot run without the others
            head = self.usage(bytes(builder.Output()), arena).head
            return head - sum(each.arena_bytes() for each in operands if each.is_activation)
        return 0

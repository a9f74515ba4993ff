"""The tensors that must be left to the runtime, by their positions in the metadata."""

from __future__ import annotations

from itertools import accumulate
from math import prod
from typing import TYPE_CHECKING, Any

from snugfit.tflite._flatbuffer import builtin_code, indices, schema

if TYPE_CHECKING:
    from snugfit.tflite._lifetimes import Timeline

# The runtime has other kernels, which resize an output when they are prepared: DEPTH_TO_SPACE, EMBEDDING_LOOKUP,
# GATHER, GATHER_ND, L2_POOL_2D, RESHAPE and SPACE_TO_DEPTH, and in some ports BATCH_TO_SPACE_ND and SPACE_TO_BATCH_ND.
# So may any kernel that it lacks.
_NAMES_OF_SIZE_KEEPERS = """
    ABS ADD ADD_N ARG_MAX ARG_MIN ASSIGN_VARIABLE AVERAGE_POOL_2D BATCH_MATMUL BROADCAST_ARGS BROADCAST_TO CALL_ONCE
    CAST CEIL CONCATENATION CONV_2D COS CUMSUM DEPTHWISE_CONV_2D DEQUANTIZE DIV DYNAMIC_UPDATE_SLICE ELU EQUAL EXP
    EXPAND_DIMS FILL FLOOR FLOOR_DIV FLOOR_MOD FULLY_CONNECTED GREATER GREATER_EQUAL HARD_SWISH IF L2_NORMALIZATION
    LEAKY_RELU LESS LESS_EQUAL LOG LOGICAL_AND LOGICAL_NOT LOGICAL_OR LOGISTIC LOG_SOFTMAX MAXIMUM MAX_POOL_2D MEAN
    MINIMUM MIRROR_PAD MUL NEG NOT_EQUAL PACK PAD PADV2 PRELU QUANTIZE READ_VARIABLE REDUCE_ALL REDUCE_MAX REDUCE_MIN
    RELU RELU6 RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR REVERSE_V2 ROUND RSQRT SELECT_V2 SHAPE SIN SLICE SOFTMAX SPLIT
    SPLIT_V SQRT SQUARE SQUARED_DIFFERENCE SQUEEZE STRIDED_SLICE SUB SUM SVDF TANH TRANSPOSE TRANSPOSE_CONV
    UNIDIRECTIONAL_SEQUENCE_LSTM UNPACK VAR_HANDLE WHILE ZEROS_LIKE
"""
_SIZE_KEEPERS = {getattr(schema.BuiltinOperator, name) for name in _NAMES_OF_SIZE_KEEPERS.split()}


def mistaken_for_variables(model: Any) -> set[int]:  # noqa: ANN401
    """The runtime gives a variable memory only if it finds -1 at the variable's index within its own subgraph."""
    return {at for graph in model.subgraphs for at, tensor in enumerate(graph.tensors or []) if tensor.isVariable}


def uncertain_until_measured(model: Any, timeline: Timeline) -> set[int]:  # noqa: ANN401
    """Those whose size or lifetime the file alone does not settle."""
    if len(timeline.entered) < len(model.subgraphs):  # an unknown kernel may run the others, at any time
        return set(range(len(timeline.tensors)))
    starts = list(accumulate((len(graph.tensors or []) for graph in model.subgraphs), initial=0))
    uncertain: set[int] = set()
    for graph, at in timeline.runs:
        subgraph, start = model.subgraphs[graph], starts[graph]
        operator = subgraph.operators[at]
        code = builtin_code(model, operator)
        outputs = [index for index in indices(operator.outputs) if index >= 0]
        if code == schema.BuiltinOperator.RESHAPE:  # its output takes the length of its input
            source = next(iter(indices(operator.inputs)), -1)
            if source >= 0 and start + source not in uncertain:
                outputs = [index for index in outputs if _length(subgraph, index) != _length(subgraph, source)]
        if code not in _SIZE_KEEPERS:
            uncertain.update(start + index for index in outputs)
    return uncertain


def _length(subgraph: Any, tensor: int) -> int:  # noqa: ANN401
    return prod(indices(subgraph.tensors[tensor].shape))

"""What is known of the kernels, and so which tensors must be left to the runtime."""

from __future__ import annotations

from math import prod

from snugfit.tflite._file import File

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
_SIZE_KEEPERS = frozenset(_NAMES_OF_SIZE_KEEPERS.split())
# These resize an output when they are prepared, the two for batches only in some ports. So may any unknown kernel.
_NAMES_OF_RESIZERS = """
    BATCH_TO_SPACE_ND DEPTH_TO_SPACE EMBEDDING_LOOKUP GATHER GATHER_ND L2_POOL_2D RESHAPE SPACE_TO_BATCH_ND
    SPACE_TO_DEPTH
"""
KNOWN_KINDS = _SIZE_KEEPERS.union(_NAMES_OF_RESIZERS.split())
"""Their kernels touch only their operands, and the subgraphs that they call."""


def mistaken_for_variables(file: File) -> set[int]:
    """The runtime gives a variable memory only if it finds -1 at the variable's index within its own subgraph."""
    return {
        at - graph.tensors.start for graph in file.subgraphs for at in graph.tensors if file.tensors[at].is_variable
    }


def uncertain_until_measured(file: File) -> set[int]:
    """Those whose size or lifetime the file alone does not settle."""
    if len(file.calls) < len(file.subgraphs):  # an unknown kernel may run the others, at any time
        return set(range(len(file.tensors)))
    uncertain: set[int] = set()
    for operator in file.operators():
        if operator.kind in _SIZE_KEEPERS:
            continue
        outputs = [at for at in operator.outputs if at >= 0]
        source = next(iter(operator.inputs), -1)
        if operator.kind == "RESHAPE" and source >= 0 and source not in uncertain:  # it keeps its input's length
            outputs = [at for at in outputs if prod(file.tensors[at].shape) != prod(file.tensors[source].shape)]
        uncertain.update(outputs)
    return uncertain

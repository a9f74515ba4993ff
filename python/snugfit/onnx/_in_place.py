"""Which results may take the bytes of which operands."""

from __future__ import annotations

from collections.abc import Sequence

from onnx import NodeProto

from snugfit._problem import Alias, MayShare
from snugfit.onnx._index import Graph, Index, Tensors
from snugfit.onnx._shapes import Findings


def _operators(domain: str, names: str) -> list[tuple[str, str]]:
    return [(domain, name) for name in names.split()]


# The result has the bytes of the first operand.
_VIEWS = {*_operators("", "Flatten Identity Reshape Squeeze Unsqueeze"), *_operators("com.microsoft", "ExpandDims")}

# Each element of the first result depends on no other element of the operands at these positions.
_ELEMENTWISE: dict[tuple[str, str], tuple[int, ...]] = {
    **dict.fromkeys(
        [
            *_VIEWS,
            *_operators(
                "",
                """Abs Acos Acosh Asin Asinh Atan Atanh BatchNormalization BitwiseNot Cast CastLike Ceil Celu Clip Cos
                Cosh Dropout Elu Erf Exp Floor Gelu HardSigmoid HardSwish LeakyRelu Log Mish Neg Not PRelu Reciprocal
                Relu Round Selu Shrink Sigmoid Sign Sin Sinh Softplus Softsign Sqrt Swish Tan Tanh ThresholdedRelu""",
            ),
            *_operators("com.microsoft", "BiasGelu FastGelu Gelu QLinearLeakyRelu QLinearSigmoid QuickGelu"),
        ],
        (0,),
    ),
    # Kernels combine the first two operands, and then each of the others with the result.
    **dict.fromkeys(
        _operators("", "Add And BitShift BitwiseAnd BitwiseOr BitwiseXor Div Max Mean Min Mod Mul Or Pow Sub Sum Xor"),
        (0, 1),
    ),
    # These start from a tensor to be added, and accumulate the convolution in it.
    **dict.fromkeys([("com.microsoft", "FusedConv"), ("com.microsoft.nchwc", "Conv")], (3,)),
    ("", "Where"): (1, 2),
    **dict.fromkeys(_operators("com.microsoft", "QLinearAdd QLinearMul"), (0, 3)),
}


class InPlace:
    def __init__(self, index: Index, findings: Findings) -> None:
        self._findings = findings
        keys = [(node.domain, node.op_type) for node in index.kinds]
        self._is_view = [key in _VIEWS for key in keys]
        self._places = [_places(node, key) for node, key in zip(index.kinds, keys, strict=True)]
        self.aliases: list[Alias] = []
        self._owners: dict[int, int] = {}  # of the views' bytes

    def entries_of(self, graph: Graph) -> list[Sequence[MayShare]]:
        """The `in_place` entries of each node. Its views join `aliases`."""
        # A loop's results are copied over its state, one by one, so they may not be views of it.
        copied = set(graph.outputs) if graph.path else set()
        entries: list[Sequence[MayShare]] = [()] * len(graph.kinds)
        for node, kind in enumerate(graph.kinds):
            if not (places := self._places[kind]):
                continue
            operands, result = graph.operands[node], graph.writes[node][0]
            if not self._is_view[kind] or result in copied:
                entries[node] = self._overwritable(result, operands, places)
            elif operands[0] >= 0:
                self.aliases.append(Alias(result, operands[0]))
                self._owners[result] = self._owners.get(operands[0], operands[0])
        return entries

    def _overwritable(self, result: int, operands: Tensors, places: Sequence[int]) -> list[MayShare]:
        facts, unsteady = self._findings.facts, self._findings.unsteady
        owner = self._owners.get
        # Under another name, an operand's bytes may also be read in a way that is not element-wise.
        needed = [owner(tensor, tensor) for place, tensor in enumerate(operands) if place not in places]
        return [
            MayShare(result, tensor)
            for tensor in dict.fromkeys(map(operands.__getitem__, places))
            if tensor >= 0
            and facts[tensor].layout == facts[result].layout
            and owner(tensor, tensor) not in needed
            and tensor not in unsteady
            and result not in unsteady
        ]


def _places(node: NodeProto, key: tuple[str, str]) -> list[int]:
    """A BatchNormalization with more results is in training, and then reads all of its input first."""
    is_training = node.op_type == "BatchNormalization" and len(node.output) > 1
    if is_training or not any(node.output[:1]):
        return []
    return [place for place in _ELEMENTWISE.get(key, ()) if place < len(node.input)]

"""The operators that ONNX Runtime's optimiser makes, as the standard ones whose results have the same shapes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from onnx import NodeProto

from snugfit.onnx._facts import Fact
from snugfit.onnx._graphs import attribute_of


class _Likeness(NamedTuple):
    operator: str
    operands: tuple[int, ...]
    typed_as: int = 0
    """The operand whose element type the results have."""
    results: tuple[int, ...] = (0,)
    """Those that have the shape. Nothing is said of the others."""


_CONTRIB = "com.microsoft"
_LIKENESSES = {
    **{
        (_CONTRIB, name): _Likeness("Identity", (0,))
        for name in ("BiasGelu", "FastGelu", "Gelu", "QLinearLeakyRelu", "QLinearSigmoid", "QuickGelu")
    },
    **{("", f"{kind}LayerNormalization"): _Likeness("Identity", (0,), typed_as=1) for kind in ("", "Simplified")},
    **{
        (_CONTRIB, f"Skip{kind}LayerNormalization"): _Likeness("Identity", (0,), 0, (0, 3))
        for kind in ("", "Simplified")
    },
    (_CONTRIB, "DynamicQuantizeMatMul"): _Likeness("MatMul", (0, 1)),
    (_CONTRIB, "FusedConv"): _Likeness("Conv", (0, 1)),
    (_CONTRIB, "FusedGemm"): _Likeness("Gemm", (0, 1)),
    (_CONTRIB, "FusedMatMul"): _Likeness("MatMul", (0, 1)),
    (_CONTRIB, "MatMulIntegerToFloat"): _Likeness("MatMul", (0, 1), typed_as=2),
    (_CONTRIB, "QLinearAdd"): _Likeness("Add", (0, 3)),
    (_CONTRIB, "QLinearMul"): _Likeness("Mul", (0, 3)),
}


def as_standard(node: NodeProto, inputs: Sequence[Fact]) -> tuple[NodeProto, list[Fact], tuple[int, ...]] | None:
    """A node, its operands without their values, and which of the results are like its own."""
    like = _LIKENESSES.get((node.domain, node.op_type))
    if like is None or not all(any(node.input[at : at + 1]) for at in (*like.operands, like.typed_as)):
        return None
    shapes = [inputs[at].shape for at in like.operands]
    if node.op_type == "FusedMatMul":
        if attribute_of(node, "transBatchA") or attribute_of(node, "transBatchB"):
            return None
        shapes = [
            [*shape[:-2], *shape[:-3:-1]] if attribute_of(node, flag) else shape
            for shape, flag in zip(shapes, ("transA", "transB"), strict=True)
        ]
    names = [node.input[at] for at in like.operands]
    standard = NodeProto(op_type=like.operator, input=names, output=["result"], attribute=node.attribute)
    return standard, [Fact(inputs[like.typed_as].element, tuple(shape)) for shape in shapes], like.results

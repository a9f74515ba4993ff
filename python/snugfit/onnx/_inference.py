"""The results of one node, from what is known of its inputs."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence

import onnx
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper

from snugfit._adapter import ModelError
from snugfit.onnx._facts import UNKNOWN, Fact, Shape, either_fact, fact_of_type
from snugfit.onnx._folding import folded
from snugfit.onnx._fused import as_standard
from snugfit.onnx._graphs import attribute_of, operator_of
from snugfit.onnx._kernels import KERNELS
from snugfit.onnx._rules import ALWAYS, RULES, operand, split, squeezed
from snugfit.onnx._spans import Number, Span, at_least, between, high, low
from snugfit.onnx._validity import fault_of

# Results grow with the value of the input at this position.
_GROW_WITH = {
    "AffineGrid": (1,),
    "BlackmanWindow": (0,),
    "CenterCropPad": (1,),
    "Col2Im": (1,),
    "DFT": (1,),
    "HammingWindow": (0,),
    "HannWindow": (0,),
    "MelWeightMatrix": (0, 1),
    "OneHot": (1,),
    "Range": (1,),
    "Resize": (1, 2, 3),
    "TopK": (1,),
    "Upsample": (1,),
}
# Results shrink as the kernel or window at this position grows.
_SHRINK_WITH = {"Conv": 1, "ConvInteger": 1, "DeformConv": 1, "QLinearConv": 3, "STFT": 2}
# ONNX Runtime takes a signal of this rank too, as exporters write it.
_REAL_SIGNAL = 2


class NodeError(ModelError):
    """A node cannot run on its inputs."""


class Inference:
    def __init__(self, kinds: Sequence[NodeProto], opsets: Mapping[str, int]) -> None:
        self._kinds, self._opsets = kinds, opsets
        self._header = ModelProto(
            ir_version=onnx.IR_VERSION, opset_import=[helper.make_opsetid(*each) for each in opsets.items()]
        ).SerializeToString()
        # Layers repeat, and so do the questions about them.
        self._answers: dict[Hashable, list[list[Fact]]] = {}

    def cases_of(self, kind: int, inputs: Sequence[Fact]) -> list[list[Fact]]:
        """A fact for each output. There are several cases only if a rank depends on the data."""
        question = (kind, *[each.key for each in inputs])
        if (answer := self._answers.get(question)) is None:
            answer = self._answers[question] = self._work_out(self._kinds[kind], inputs)
        return answer

    def _work_out(self, node: NodeProto, inputs: Sequence[Fact]) -> list[list[Fact]]:
        name = operator_of(node)
        if not all(fact.is_bounded for fact, used in zip(inputs, node.input, strict=True) if used):
            return [[UNKNOWN] * len(node.output)]
        if (fused := as_standard(node, inputs)) and not self._is_standard(name):
            standard, operands, alike = fused
            ((result,),) = self._work_out(standard, operands)
            return [[result if at in alike else UNKNOWN for at in range(len(node.output))]]
        if name == "Shape" and len(node.output) == 1:
            lengths = inputs[0].shape[attribute_of(node, "start", 0) : attribute_of(node, "end")]
            return [[Fact(TensorProto.INT64, (len(lengths),)).with_numbers(lengths)]]
        if name == "STFT" and len(inputs[0].shape) == _REAL_SIGNAL:
            inputs = [inputs[0].with_shape([*inputs[0].shape, 1]), *inputs[1:]]
        varies = any(each.shape_varies or each.value_varies for each in inputs)
        results = self._ask_onnx(node, inputs) if varies else self._exactly(node, inputs)
        if name == "Dropout":  # early operator sets infer nothing of the mask
            results = [Fact(each.element or inputs[0].element, inputs[0].dims) for each in results]
        if fault := fault_of(node, inputs):
            raise ModelError(fault)

        if name == "Squeeze" and (shapes := squeezed(node, inputs)):
            cases = [_reshaped(results, [shape]) for shape in dict.fromkeys(map(tuple, shapes))]
        elif name == "Split" and varies and (shapes := split(node, inputs)):
            cases = [_reshaped(results, shapes)]
        elif (rule := (RULES if varies else ALWAYS).get(name)) and (shape := rule(node, inputs)) is not None:
            cases = [_reshaped(results, [shape])]
        else:
            cases = [self._within_bounds(node, inputs, results) if varies else results]
        if len(results) == 1:
            return [[folded(node, inputs, result, self._opsets)] for (result,) in cases]
        return cases

    def _is_standard(self, name: str) -> bool:
        """ONNX Runtime had LayerNormalization, under that name, before operator set 17 did."""
        return bool(onnx.defs.has(name, self._opsets.get("", 0), ""))

    def _exactly(self, node: NodeProto, inputs: Sequence[Fact]) -> list[Fact]:
        """A length on which ONNX and ONNX Runtime differ may be either."""
        results = self._ask_onnx(node, inputs)
        if (kernel := KERNELS.get(operator_of(node))) is None or (shape := kernel(node, inputs)) is None:
            return results
        pairs = ((result, result.with_shape(shape)) for result in results)
        return [both if (both := either_fact(theirs, real)).is_bounded else real for theirs, real in pairs]

    def _within_bounds(self, node: NodeProto, inputs: Sequence[Fact], named: Sequence[Fact]) -> list[Fact]:
        """Inference on names tells which lengths are passed on. The rest are least and most at the inputs' bounds."""
        if not _grows(node, inputs):
            return [*map(_without_zeros, named)]
        least, most = (self._at(bound, node, inputs) for bound in (low, high))
        if operator_of(node) in KERNELS and not most[0].is_bounded:
            return [Fact(each.element) for each in named]
        return [*map(_joined, named, least, most)]

    def _at(self, bound: Callable[[Number], int], node: NodeProto, inputs: Sequence[Fact]) -> list[Fact]:
        growing = _GROW_WITH.get(operator_of(node), ())
        fixed = [
            Fact(
                fact.element,
                fact.dims and tuple(map(bound, fact.shape)),
                fact.value_at(bound) if at in growing or not fact.value_varies else None,
            )
            for at, fact in enumerate(inputs)
        ]
        try:
            return self._exactly(node, fixed)
        except NodeError:  # lengths that must agree in a run need not have the same bounds
            return [UNKNOWN] * len(node.output)

    def _ask_onnx(self, node: NodeProto, inputs: Sequence[Fact]) -> list[Fact]:
        names: dict[Span, str] = {}
        model = ModelProto.FromString(self._header)
        graph = model.graph
        graph.node.append(node)
        for name, fact in zip(node.input, inputs, strict=True):
            if name and fact.value is not None and not fact.value_varies:
                graph.initializer.append(numpy_helper.from_array(fact.value, name))
            elif name:
                # In place, since onnx.helper would take longer than the inference does.
                tensor = graph.input.add(name=name).type.tensor_type
                tensor.elem_type = fact.element
                tensor.shape.SetInParent()
                add_dim = tensor.shape.dim.add
                for length in fact.shape:
                    if isinstance(length, Span):
                        add_dim().dim_param = names.setdefault(length, f"n{len(names)}")
                    else:
                        add_dim().dim_value = length
        try:
            inferred = onnx.shape_inference.infer_shapes(model, strict_mode=True).graph.value_info
        except (onnx.shape_inference.InferenceError, onnx.checker.ValidationError) as error:
            raise NodeError(str(error).splitlines()[0].rpartition("Error] ")[2]) from error
        spans = {name: span for span, name in names.items()}
        facts = {each.name: fact_of_type(each.type, spans.get) for each in inferred}
        return [facts.get(name, UNKNOWN) for name in node.output]


def _grows(node: NodeProto, inputs: Sequence[Fact]) -> bool:
    """Whether larger inputs never give a smaller result."""
    name = operator_of(node)
    if name in _SHRINK_WITH:
        return not operand(inputs, _SHRINK_WITH[name]).shape_varies
    if name == "Resize" and attribute_of(node, "keep_aspect_ratio_policy", b"stretch") != b"stretch":
        shape = inputs[0].shape
        return not any(isinstance(shape[axis], Span) for axis in attribute_of(node, "axes") or range(len(shape)))
    if name == "Range":
        return all(low(delta) > 0 for delta in inputs[2].numbers or ())
    if name == "GatherND":
        return not isinstance(inputs[1].shape[-1], Span)
    return name not in ("Reshape", "Slice", "Split")


def _without_zeros(named: Fact) -> Fact:
    """In places, inference takes a name for 0."""
    return named.with_shape(named.dims and [length or None for length in named.dims])


def _joined(named: Fact, least: Fact, most: Fact) -> Fact:
    if not most.is_bounded:
        return _without_zeros(named)
    rank = len(most.shape)
    bottoms, lengths = (each.dims if each.dims and len(each.dims) == rank else [None] * rank for each in (least, named))
    shape = []
    for top, bottom, length in zip(most.shape, bottoms, lengths, strict=True):
        if length is None or high(length) != top:
            shape.append(between(low(bottom or 0), high(top)))
        else:
            shape.append(length)
    return most.with_shape(shape)


def _reshaped(results: Sequence[Fact], shapes: Sequence[Shape]) -> list[Fact]:
    """A node that runs makes no negative length."""
    changed = [
        result.with_shape([at_least(n, 0) for n in shape]) for result, shape in zip(results, shapes, strict=False)
    ]
    return [*changed, *results[len(changed) :]]

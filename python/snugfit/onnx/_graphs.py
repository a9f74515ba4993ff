"""Ways into ONNX's messages."""

from __future__ import annotations

from collections.abc import Iterator

from onnx import GraphProto, NodeProto, TypeProto, ValueInfoProto

# Elements: a larger tensor is data, not a shape.
SMALL = 256


def subgraphs(node: NodeProto) -> list[tuple[str, GraphProto]]:
    found = []
    for each in node.attribute:
        if each.HasField("g"):
            found.append((each.name, each.g))
        if each.graphs:
            found += [(f"{each.name}{at}", graph) for at, graph in enumerate(each.graphs)]
    return found


def all_graphs(graph: GraphProto) -> Iterator[GraphProto]:
    yield graph
    for node in graph.node:
        for _, inner in subgraphs(node):
            yield from all_graphs(inner)


def is_constant(node: NodeProto) -> bool:
    return bool(node.op_type == "Constant" and not node.domain)


def declarations(graph: GraphProto) -> list[ValueInfoProto]:
    return [*graph.value_info, *graph.input, *graph.output]


def fixed_shape(kind: TypeProto | None) -> list[int] | None:
    if kind is None or not (tensor := kind.tensor_type).HasField("shape"):
        return None
    shape = [dim.dim_value or (0 if dim.HasField("dim_value") else -1) for dim in tensor.shape.dim]
    return shape if min(shape, default=0) >= 0 else None


def types_of(graph: GraphProto) -> dict[str, TypeProto]:
    """A tensor may be declared twice, and then the last declaration with a fixed shape counts."""
    types: dict[str, TypeProto] = {}
    for value in declarations(graph):
        name, kind = value.name, value.type
        if name not in types or fixed_shape(kind) is not None or fixed_shape(types[name]) is None:
            types[name] = kind
    return types

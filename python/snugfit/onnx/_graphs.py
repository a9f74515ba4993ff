"""Ways into ONNX's messages."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from onnx import GraphProto, NodeProto, helper


def subgraphs(node: NodeProto) -> list[tuple[str, GraphProto]]:
    found = []
    for each in node.attribute:
        if each.HasField("g"):
            found.append((each.name, each.g))
        if each.graphs:
            found += [(f"{each.name}{at}", graph) for at, graph in enumerate(each.graphs)]
    return found


def path_of(outer: str, at: int, node: NodeProto, attribute: str) -> str:
    """What the names of a subgraph's tensors start with."""
    return f"{outer}{node.op_type}{at}.{attribute}/"


def all_nodes(nodes: Iterable[NodeProto]) -> Iterator[NodeProto]:
    for node in nodes:
        yield node
        for _, inner in subgraphs(node):
            yield from all_nodes(inner.node)


def graphs_by_path(graph: GraphProto, path: str = "") -> Iterator[tuple[str, GraphProto]]:
    yield path, graph
    for at, node in enumerate(graph.node):
        for attribute, inner in subgraphs(node):
            yield from graphs_by_path(inner, path_of(path, at, node, attribute))


def domain_of(name: str) -> str:
    """The standard operators' domain has two names."""
    return "" if name == "ai.onnx" else name


def operator_of(node: NodeProto) -> str:
    """Empty unless it is a standard one."""
    return str(node.op_type) if node.domain in ("", "ai.onnx") else ""


def attribute_of(node: NodeProto, name: str, default: Any = None) -> Any:  # noqa: ANN401
    return next((helper.get_attribute_value(each) for each in node.attribute if each.name == name), default)

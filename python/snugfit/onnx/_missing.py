"""Says what is missing where a tensor has no size: all that can be known to be, at once."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import onnx

from snugfit._adapter import ModelError
from snugfit.onnx._declared import dim_names
from snugfit.onnx._facts import Fact
from snugfit.onnx._graphs import operator_of
from snugfit.onnx._index import Index
from snugfit.onnx._shapes import Findings


def require_sized_inputs(index: Index, facts: Sequence[Fact]) -> None:
    dims: dict[str, None] = {}
    unnamed = []
    for tensor, fact in zip(index.graph.inputs, facts, strict=True):
        if not fact.element:
            raise ModelError(f"{index.names[tensor]!r} (an input) is not a tensor, or its type is not declared")
        if fact.is_bounded:
            continue
        names = dim_names(index, tensor)
        open_names = [name for name, length in zip(names, fact.dims or (), strict=False) if length is None]
        if open_names and all(name and not name.startswith("unk__") for name in open_names):
            dims |= dict.fromkeys(open_names)
        else:
            unnamed.append(tensor)
    wants = []
    if dims:
        wants.append(
            f"these dimensions are unbound: {', '.join(dims)}; give each a length, as in --dim {next(iter(dims))}=1"
        )
    if unnamed:
        listed = ", ".join(f"{index.names[tensor]!r} (an input; {facts[tensor]})" for tensor in unnamed)
        example = _flag(index.names[unnamed[0]], facts[unnamed[0]])
        wants.append(f"these shapes are not fixed: {listed}; give the largest of each, as in {example}")
    if wants:
        raise ModelError("; and ".join(wants))


def missing_shapes(index: Index, findings: Findings, advice: Sequence[str]) -> str:
    unbounded = set(findings.unbounded())
    causes = dict(_causes(index, findings, unbounded))
    listed = ", ".join(f"{index.names[tensor]!r} ({cause})" for tensor, cause in causes.items())
    later = f", and so neither are {len(unbounded) - len(causes):,} more" if len(unbounded) > len(causes) else ""
    typed = [tensor for tensor in causes if findings.facts[tensor].element]
    ways = [f"give the largest of each, as in {_flag(index.names[each], findings.facts[each])}" for each in typed[:1]]
    if len(typed) < len(causes):
        ways = [*ways, "declare the types that are missing in the model, which cannot have sequences"]
    return f"these shapes are not fixed: {listed}{later}; {'; or '.join([*ways, *advice])}"


def hangs_on(index: Index, findings: Findings, inputs: set[int]) -> bool:
    """Whether some standard operator lacks a shape only for want of the value of one of `inputs`."""
    unbounded = set(findings.unbounded())
    return any(
        operator_of(index.kinds[kind])
        and unbounded.isdisjoint(reads)
        and not unbounded.isdisjoint(writes)
        and not inputs.isdisjoint(reads)
        for graph in index.graphs
        for kind, reads, writes in zip(graph.kinds, graph.reads, graph.writes, strict=True)
    )


def _causes(index: Index, findings: Findings, unbounded: set[int]) -> Iterator[tuple[int, str]]:
    """The tensors that would stay unbounded though all before them had a shape."""

    def described(tensor: int, origin: str) -> tuple[int, str]:
        fact = findings.facts[tensor]
        return tensor, f"{origin}; {fact if fact.element else 'its type is neither declared nor inferred'}"

    for tensor in sorted(findings.growing):
        yield tensor, "it grows as its loop goes round"
    for graph in index.graphs:
        for at, (kind, reads, writes) in enumerate(zip(graph.kinds, graph.reads, graph.writes, strict=True)):
            node, sources = index.kinds[kind], list(reads)
            bodies = graph.control[at].bodies.values() if at in graph.control else ()
            if unbounded.isdisjoint(reads):
                inner = [tensor for body in bodies for tensor in body.inputs if tensor in unbounded - findings.growing]
                yield from (described(tensor, f"an input of {node.op_type}'s body") for tensor in inner)
            sources += (tensor for body in bodies for tensor in (*body.inputs, *body.outputs))
            if unbounded.isdisjoint(sources) or not onnx.defs.has(node.op_type, node.domain):
                yield from (described(tensor, f"from {node.op_type}") for tensor in writes if tensor in unbounded)


def _flag(name: str, fact: Fact) -> str:
    lengths = (
        "1x8" if fact.dims is None else "x".join(str(each) if isinstance(each, int) else "8" for each in fact.dims)
    )
    return f"--shape {name}={lengths}"

"""The shapes that the model declares and the user gives, and how far each is believed."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from onnx import GraphProto, ValueInfoProto

from snugfit._adapter import ModelError
from snugfit.onnx._facts import UNKNOWN, Fact, Shape, fact_of_type
from snugfit.onnx._graphs import all_graphs, declarations
from snugfit.onnx._spans import Number, Span, between, either, high, low

Lengths = Mapping[str, Sequence[int]]


class Declared:
    def __init__(self, graph: GraphProto, dims: Mapping[str, int], largest: Lengths, exact: Lengths) -> None:
        graphs = list(all_graphs(graph))
        self._dims, self._exact, self._given = dims, exact, {**largest, **exact}
        self._input_dims = {name for each in graph.input for name in _dim_names(each)}
        self._by_graph: dict[str, dict[str, Fact]] = {}

        _require_dims(graphs, dims)
        _require_tensors(graphs, self._given)

        # Inputs that name one dimension vary together.
        self._spans: dict[str, list[Number]] = {}
        shared: dict[tuple[str, int], Number] = {}
        for each in graph.input:
            names, lengths = _dim_names(each), largest.get(each.name, ())
            if lengths and len(names) == len(lengths) and each.name not in exact:
                spans = self._spans[each.name] = []
                for name, length in zip(names, map(int, lengths), strict=True):
                    is_shared = name.isidentifier() and names.count(name) == 1
                    spans.append(
                        shared.setdefault((name, length), between(0, length)) if is_shared else between(0, length)
                    )

    def facts_of(self, graph: GraphProto, path: str) -> dict[str, Fact]:
        """A tensor may be declared twice, and then the last declaration with a whole shape counts."""
        if path not in self._by_graph:
            facts = self._by_graph[path] = {}
            for each in declarations(graph):
                fact = fact_of_type(each.type, self._length_named)
                if fact.is_bounded or not facts.get(each.name, UNKNOWN).is_bounded:
                    facts[each.name] = fact if fact.element else facts.get(each.name, UNKNOWN)
        return self._by_graph[path]

    def _length_named(self, name: str) -> Number | None:
        """A dimension that no input has is one that the run decides."""
        if name not in self._dims:
            return None
        return int(self._dims[name]) if name in self._input_dims else between(0, int(self._dims[name]))

    def given(self, name: str) -> Shape | None:
        if name not in self._given:
            return None
        if name in self._spans:
            return self._spans[name]
        return [int(length) if name in self._exact else between(0, int(length)) for length in self._given[name]]

    def settle(self, name: str, found: Fact, declared: Fact, ceiling: Shape | None = None) -> Fact:
        """What was found stands. Its gaps are filled from what the user gave, or else from what is declared."""
        if declared is not UNKNOWN and (found.element, found.dims) != (declared.element, declared.dims):
            found = _with_declared(name, found, declared, ceiling)
        if (given := self.given(name)) is None:
            return found
        dims = [None] * len(given) if found.dims is None else found.dims
        if len(dims) != len(given) or not all(map(_allows, dims, given)):
            raise ModelError(f"{name!r} is {found}, so it cannot be {list(self._given[name])}")
        shape = tuple(map(_narrowed, dims, given))
        return found if shape == found.dims else found.with_shape(shape)


def _dim_names(value: ValueInfoProto) -> list[str]:
    return [dim.dim_param for dim in value.type.tensor_type.shape.dim]


def _require_dims(graphs: Sequence[GraphProto], dims: Mapping[str, int]) -> None:
    known = {name for graph in graphs for each in declarations(graph) for name in _dim_names(each)} - {""}
    for name, length in dims.items():
        if name not in known:
            raise ModelError(f"no dimension is named {name!r}; the model has: {', '.join(sorted(known)) or 'none'}")
        _require_length(name, length)


def _require_tensors(graphs: Sequence[GraphProto], shapes: Lengths) -> None:
    if not shapes:
        return
    known = {each.name for graph in graphs for each in declarations(graph)}
    known.update(name for graph in graphs for node in graph.node for name in node.output)
    for name, shape in shapes.items():
        if name not in known:
            raise ModelError(f"no tensor is named {name!r}")
        for length in shape:
            _require_length(name, length)


def _require_length(name: str, length: int) -> None:
    if not 0 <= length < 2**63:
        raise ModelError(f"{name!r} cannot have the length {length}")


def _with_declared(name: str, found: Fact, declared: Fact, ceiling: Shape | None) -> Fact:
    if found.element and declared.element and found.element != declared.element:
        raise ModelError(f"{name!r} is declared as {declared}, but is {found}")
    element = found.element or declared.element
    if found.dims is None or declared.dims is None or len(found.dims) != len(declared.dims):
        dims = declared.dims if found.dims is None else found.dims
    else:
        dims = tuple(map(_merged, found.dims, declared.dims))
    if ceiling is not None and dims is not None and None not in dims and len(ceiling) == len(dims):
        # A number in the file is only what some example gave. A span is the user's word, through a dimension's name.
        dims = tuple(own if isinstance(own, Span) else most for own, most in zip(dims, ceiling, strict=True))
    return found if (element, dims) == (found.element, found.dims) else Fact(element, dims)


def _merged(found: Number | None, declared: Number | None) -> Number | None:
    if isinstance(found, int) and isinstance(declared, int):
        return either(found, declared)
    return declared if found is None else found


def _allows(length: Number | None, given: Number) -> bool:
    return length is None or (low(length) <= high(given) and (isinstance(length, Span) or length == high(given)))


def _narrowed(length: Number | None, given: Number) -> Number:
    if length is None or isinstance(given, int):
        return given
    return length if high(length) <= high(given) else between(low(length), high(given))

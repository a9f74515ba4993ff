"""The shapes that the model declares, that the user gives and that a run showed, and how far each is believed."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from onnx import TypeProto

from snugfit._adapter import ModelError
from snugfit.onnx._facts import UNKNOWN, Fact, Shape, fact_of_type
from snugfit.onnx._index import Index
from snugfit.onnx._spans import Number, Span, between, either, high, low

Lengths = Mapping[str, Sequence[int]]


@dataclass(frozen=True)
class Given:
    """By the user."""

    dims: Mapping[str, int]
    largest: Lengths
    exact: Lengths


class Declared:
    def __init__(self, index: Index, given: Given, seen: Mapping[int, Fact] | None = None) -> None:
        self._index, self._dims, self._seen = index, given.dims, seen or {}
        self._input_dims = {name for tensor in index.graph.inputs for name in dim_names(index, tensor)}
        self._by_declaration: dict[int, Fact] = {}
        self._by_tensor: dict[int, Fact] = {}
        self.sampled: dict[int, Fact] = {}
        """What was taken from `seen`, for want of anything better."""

        _require_dims(index, given.dims)
        largest = _by_tensor(index, given.largest)
        self._exact = _by_tensor(index, given.exact)
        self._given = largest | self._exact
        self.given_tensors = set(self._given)

        # Inputs that name one dimension vary together.
        self._spans: dict[int, list[Number]] = {}
        shared: dict[tuple[str, int], Number] = {}
        for tensor in index.graph.inputs:
            names, lengths = dim_names(index, tensor), largest.get(tensor, ())
            if lengths and len(names) == len(lengths) and tensor not in self._exact:
                spans = self._spans[tensor] = []
                for name, length in zip(names, lengths, strict=True):
                    is_shared = name.isidentifier() and names.count(name) == 1
                    spans.append(
                        shared.setdefault((name, length), between(0, length)) if is_shared else between(0, length)
                    )

    def fact_of(self, tensor: int) -> Fact:
        """A tensor may be declared twice, and then the last declaration with a whole shape counts."""
        declaration = self._index.declaration_of[tensor]
        if (fact := self._by_declaration.get(declaration) or self._by_tensor.get(tensor)) is not None:
            return fact
        fact = UNKNOWN
        for kind in self._index.declarations[declaration]:
            later = fact_of_type(kind, self._length_named)
            if later.element and (later.is_bounded or not fact.is_bounded):
                fact = later
        if fact.shape_varies:  # exporters give one name to lengths that differ
            self._by_tensor[tensor] = fact
        else:
            self._by_declaration[declaration] = fact
        return fact

    def _length_named(self, name: str) -> Number | None:
        """A dimension that no input has is one that the run decides."""
        if name not in self._dims:
            return None
        return int(self._dims[name]) if name in self._input_dims else between(0, int(self._dims[name]))

    def given(self, tensor: int) -> Shape | None:
        if tensor not in self._given:
            return None
        if tensor in self._spans:
            return self._spans[tensor]
        return [length if tensor in self._exact else between(0, length) for length in self._given[tensor]]

    def trust_run(self, tensors: Iterable[int]) -> None:
        """Takes the largest shape that the run gave each as given."""
        for tensor in self._seen.keys() & tensors:
            self.sampled[tensor] = self._seen[tensor]
            self._given[tensor] = [*map(high, self._seen[tensor].shape)]

    def seen_in_run(self, tensors: Sequence[int]) -> list[Fact] | None:
        """For the results of a node that inference rejects, and that ran all the same."""
        if not tensors or not self._seen.keys() >= set(tensors):
            return None
        self.sampled |= {tensor: self._seen[tensor] for tensor in tensors}
        return [self._seen[tensor] for tensor in tensors]

    def settle(self, tensor: int, found: Fact, ceiling: Shape | None = None) -> Fact:
        """What was found stands. Its gaps are filled from what the user gave, what is declared, or else the run."""
        name, declared = self._index.names[tensor], self.fact_of(tensor)
        if declared is not UNKNOWN and (found.element, found.dims) != (declared.element, declared.dims):
            found = _with_declared(name, found, declared)
        if ceiling is not None:
            found = _under_ceiling(found, ceiling)
        if (given := self.given(tensor)) is not None:
            found = _with_given(name, found, given)
        if not found.is_bounded and (seen := self._seen.get(tensor)) is not None:
            found = self.sampled[tensor] = Fact(
                found.element or seen.element, seen.dims if given is None else found.dims
            )
        return found


def dim_names(index: Index, tensor: int) -> list[str]:
    """Of an input. An empty name stands for a length that has none."""
    names = [*map(_names_in, index.declarations[index.declaration_of[tensor]])]
    return next(filter(any, reversed(names)), names[-1])


def _names_in(kind: TypeProto) -> list[str]:
    return [dim.dim_param for dim in kind.tensor_type.shape.dim]


def _require_dims(index: Index, dims: Mapping[str, int]) -> None:
    of_inputs = {name for tensor in index.graph.inputs for name in dim_names(index, tensor)} - {""}
    for name, length in dims.items():
        if name not in of_inputs:
            known = {each for kinds in index.declarations for kind in kinds for each in _names_in(kind)} - {""}
            if name not in known:
                listed = ", ".join(sorted(of_inputs or known)) or "none"
                raise ModelError(f"no dimension is named {name!r}; the model has: {listed}")
        _require_length(name, length)


def _by_tensor(index: Index, shapes: Lengths) -> dict[int, list[int]]:
    """A tensor of a subgraph answers to its name with its path, and without."""
    if not shapes:
        return {}
    found = {
        tensor: name for names in (index.bare_names, index.names) for tensor, name in enumerate(names) if name in shapes
    }
    if unknown := shapes.keys() - {*index.bare_names, *index.names}:
        raise ModelError(f"no tensor is named {' or '.join(map(repr, sorted(unknown)))}, constants aside")
    return {tensor: [_require_length(name, length) for length in shapes[name]] for tensor, name in found.items()}


def _require_length(name: str, length: int) -> int:
    if not 0 <= length < 2**63:
        raise ModelError(f"{name!r} cannot have the length {length}")
    return int(length)


def _with_declared(name: str, found: Fact, declared: Fact) -> Fact:
    if found.element and declared.element and found.element != declared.element:
        raise ModelError(f"{name!r} is declared as {declared}, but is {found}")
    element = found.element or declared.element
    if found.dims is None or declared.dims is None or len(found.dims) != len(declared.dims):
        dims = declared.dims if found.dims is None else found.dims
    else:
        dims = tuple(map(_merged, found.dims, declared.dims))
    return found if (element, dims) == (found.element, found.dims) else Fact(element, dims)


def _under_ceiling(found: Fact, ceiling: Shape) -> Fact:
    """A number in the file is only what some example gave. A span is the user's word, through a dimension's name."""
    if found.dims is None or len(found.dims) != len(ceiling):
        return found.with_shape(ceiling)
    return found.with_shape(
        [own if isinstance(own, Span) else most for own, most in zip(found.dims, ceiling, strict=True)]
    )


def _with_given(name: str, found: Fact, given: Shape) -> Fact:
    dims = [None] * len(given) if found.dims is None else found.dims
    if len(dims) != len(given) or not all(map(_allows, dims, given)):
        raise ModelError(f"{name!r} is {found}, so it cannot be {[*map(high, given)]}")
    shape = tuple(map(_narrowed, dims, given))
    return found if shape == found.dims else found.with_shape(shape)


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

"""Turns a program into a graph problem. A buffer is a storage, so a view is neither a buffer nor an operator."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from snugfit._adapter import ModelError
from snugfit.torch import _aten
from snugfit.torch._dataflow import Dataflow, Storage
from snugfit.torch._program import Body, Call, Program, TensorType
from snugfit.torch._sizes import Sizes

DEFAULT_ALIGNMENT = 64
# Their bodies run once, on the operands themselves.
_WRAPPERS = frozenset(("wrap", "wrap_with_autocast", "wrap_with_set_grad_enabled"))


@dataclass(frozen=True)
class Settings:
    dims: Mapping[str, int] | None = None
    """Sizes for dynamic dimensions, by an input's name and axis, as in "x.0", or by symbol."""
    in_place: bool = False
    """An element-wise operator may write over an operand that is not needed again."""
    inputs: bool = True
    """Whether the arena holds the inputs."""
    weights: bool = False
    """Whether it holds the parameters, buffers and constants."""
    alignment: int = DEFAULT_ALIGNMENT


class _Layout(NamedTuple):
    dtype: object
    device: str
    element_size: int
    offset: int
    """In bytes, from the first element of the tensor that owns the storage."""
    axes: list[tuple[int, int]]
    """The size and stride of each that is longer than 1."""

    @property
    def extent(self) -> int:
        if any(size <= 0 for size, _ in self.axes):
            return 0
        return self.offset + (1 + sum((size - 1) * stride for size, stride in self.axes)) * self.element_size

    def walk(self) -> tuple[object, ...]:
        """Equal for two layouts that visit the same elements in the same order."""
        runs: list[tuple[int, int]] = []
        for size, stride in self.axes:
            runs.append((runs.pop()[0] * size, stride) if runs and runs[-1][1] == size * stride else (size, stride))
        return self.dtype, self.device, *runs


class _Tensor(NamedTuple):
    storage: Storage
    layout: _Layout
    module: str


class _Scope:
    """The values of one body."""

    def __init__(self, body: Body, prefix: str) -> None:
        self.types, self.prefix = body.types, prefix
        self.tensors: dict[str, _Tensor] = {}
        self.follows: dict[str, frozenset[int]] = {}
        """The operators that each value is worked out from, with none between."""


class Translation:
    def __init__(self, program: Program, settings: Settings) -> None:
        self._flow, self._sizes, self._settings = Dataflow(), Sizes(program, settings.dims or {}), settings
        self._weight_modules: dict[Storage, str] = {}
        self._devices: set[str] = set()
        self._origins: dict[Storage, int] = {}
        self._changers: dict[Call, int] = {}
        body = program.body
        scope = _Scope(body, "")
        inputs = [name for name in body.inputs if name in body.types]
        for name in inputs:
            is_weight = name in program.weights
            storage = self._create(scope, name, "", planned=settings.weights if is_weight else settings.inputs)
            if is_weight:
                self._weight_modules[storage] = program.weights[name].rpartition(".")[0]
        self.calls: list[Call] = []
        """For each operator, the program's call that it is or lies within."""
        for call in body.calls:
            self._add(call, scope)
            self.calls += [call] * (len(self._flow.operators) - len(self.calls))

        self.waits = {call: self.calls[self._changers[call]] for call in body.calls if call in self._changers}
        """For each view that other strides would make a copy, the last change before it, which it may not pass."""

        kept = [scope.tensors[name].storage for name in body.outputs if name in body.types]
        kept += [each for name in inputs if (each := scope.tensors[name].storage).changer is not None]
        self.problem = self._flow.problem([*kept, *self._weight_modules], settings.alignment)
        self.owners = {
            name: each.storage.name for name, each in scope.tensors.items() if each.storage.buffer is not None
        }
        self.notes = self._sizes.notes()
        if len(self._devices) > 1:
            self.notes.append(f"one arena holds the tensors of {' and '.join(sorted(self._devices))}")

    def _layout(self, tensor: TensorType) -> _Layout:
        sizes, strides = map(self._sizes, tensor.sizes), map(self._sizes, tensor.strides)
        axes = [axis for axis in zip(sizes, strides, strict=True) if axis[0] != 1]
        offset = self._sizes(tensor.offset) * tensor.element_size
        return _Layout(tensor.dtype, tensor.device, tensor.element_size, offset, axes)

    def _create(self, scope: _Scope, name: str, module: str, *, planned: bool = True) -> Storage:
        # An example may be a slice of a whole data set, of which the arena needs nothing else.
        example = self._layout(scope.types[name])
        layout = example._replace(offset=0)
        storage = self._flow.storage(scope.prefix + name, layout.extent, planned=planned)
        self._origins[storage] = example.offset
        scope.tensors[name] = _Tensor(storage, layout, module)
        if planned and layout.axes:
            self._devices.add(layout.device)
        return storage

    def _view(self, scope: _Scope, name: str, base: _Tensor) -> None:
        layout = self._layout(scope.types[name])
        layout = layout._replace(offset=max(layout.offset - self._origins[base.storage], 0))
        base.storage.size = max(base.storage.size, layout.extent)  # as resize_ needs
        scope.tensors[name] = _Tensor(base.storage, layout, base.module)

    def _add(self, call: Call, scope: _Scope) -> None:
        after = frozenset().union(*(scope.follows.get(name, ()) for name in call.needs))
        operands = [scope.tensors[name] for names in call.tensors.values() for name in names]
        results = [name for name in call.results if name in scope.types]
        is_pure = call.namespace in _aten.PURE_NAMESPACES
        if call.bodies or not (is_pure or operands or results):
            with self._flow.fenced():
                self._add_with_bodies(call, scope, operands, results)
            after = after.union(range(len(self._flow.operators))[-1:])
        elif bases := self._viewed(call, scope, results):
            for name, base in zip(results, bases, strict=True):
                self._view(scope, name, base)
            if call.kind in _aten.VIEWS_IF_POSSIBLE and (changer := bases[0].storage.changer) is not None:
                self._changers[call], after = changer, after | {changer}
        elif results or (operands and call.kind not in _aten.READ_NO_DATA):
            after = frozenset([self._add_operator(call, scope, operands, results, after)])
        for name in call.results:
            scope.follows[name] = after

    def _viewed(self, call: Call, scope: _Scope, results: list[str]) -> list[_Tensor]:
        """For each result, the tensor that it is a view of, if the call does nothing else."""
        if call.namespace != "aten" or not call.tensors or not results:
            return []
        first = _tensors_of(call, scope, next(iter(call.tensors)))
        if _aten.is_view(call):
            return first if len(first) > 1 else first * len(results)
        result = scope.types[results[0]]
        may_view = call.kind in _aten.VIEWS_IF_POSSIBLE and not _aten.must_copy(call, is_complex=result.is_complex)
        return first if may_view and len(first) == 1 and self._layout(result).walk() == first[0].layout.walk() else []

    def _add_operator(
        self, call: Call, scope: _Scope, operands: list[_Tensor], results: list[str], after: frozenset[int]
    ) -> int:
        if call.target.startswith("aten.set_"):
            raise ModelError(f"{call.target} gives a tensor other storage, which no fixed offset can follow")
        changed, returned = self._changed_and_returned(call, scope, results)
        module = self._module_of(call, operands)
        for name, base in zip(results, returned, strict=False):
            self._view(scope, name, base)
        created = [self._create(scope, name, module) for name in results[len(returned) :]]
        is_pure = call.namespace in _aten.PURE_NAMESPACES
        may_overwrite = self._settings.in_place and _aten.is_element_wise(call)
        return self._flow.add(
            _operator_name(module, call.kind),
            reads=(each.storage for each in operands),
            creates=created,
            changes=[each.storage for each in changed],
            after=after,
            has_effect=not is_pure or _aten.is_random(call) or not (call.results or changed),
            in_place=_overwritable(scope.tensors[results[0]], operands) if may_overwrite and created else (),
        )

    def _changed_and_returned(
        self, call: Call, scope: _Scope, results: list[str]
    ) -> tuple[list[_Tensor], list[_Tensor]]:
        """The operands that the call may change, and those that its first results lie in."""
        if call.signature:
            viewed = _tensors_of(call, scope, call.signature.viewed or "")
            return _tensors_of(call, scope, *call.signature.changed), (viewed * len(results))[: len(results)]
        if call.namespace not in _aten.PURE_NAMESPACES:
            return _tensors_of(call, scope, *call.tensors), []
        changed = _tensors_of(call, scope, *_aten.changed_arguments(call))
        if _aten.works_in_place(call.kind):
            return changed, changed[: len(results)]
        outs = _tensors_of(call, scope, *_aten.result_arguments(call))
        return changed + outs, outs[: len(results)]

    def _module_of(self, call: Call, operands: list[_Tensor]) -> str:
        """A traced graph has no modules, so an operator takes that of its weight, or else of an operand."""
        if call.module is not None:
            return call.module
        of_weights = (self._weight_modules[each.storage] for each in operands if each.storage in self._weight_modules)
        saved = -1 if "backward" in call.kind else 0  # the gradient comes first, and from a later module
        return next(of_weights, operands[saved].module if operands else "")

    def _add_with_bodies(self, call: Call, scope: _Scope, operands: list[_Tensor], results: list[str]) -> None:
        module = self._module_of(call, operands)
        name = _operator_name(module, call.kind)
        if call.kind in _WRAPPERS and len(call.bodies) == 1:
            self._flow.add(name)
            for result, base in zip(results, self._run(call.bodies[0], operands, module), strict=True):
                self._view(scope, result, base)
            return
        # The results of a condition or a loop are copied out of its bodies, and carry a loop's state meanwhile.
        created = [self._create(scope, result, module) for result in results]
        held = [each.storage for each in operands]
        self._flow.add(name, reads=held, creates=created)
        for body in call.bodies:
            outputs = [each.storage for each in self._run(body, None, module)]
            self._flow.add(f"{name}_end", reads=[*outputs, *held], changes=created)

    def _run(self, body: Body, operands: Sequence[_Tensor] | None, module: str) -> list[_Tensor]:
        scope = _Scope(body, f"{self._flow.operators[-1].name}:")
        inputs = [name for name in body.inputs if name in body.types]
        if operands is None:
            for name in inputs:
                self._create(scope, name, module, planned=False)
        else:
            scope.tensors.update(zip(inputs, operands, strict=True))
        for call in body.calls:
            self._add(call, scope)
        return [scope.tensors[name] for name in body.outputs if name in body.types]


def _operator_name(module: str, kind: str) -> str:
    return f"{module}/{kind}" if module else kind


def _tensors_of(call: Call, scope: _Scope, *arguments: str) -> list[_Tensor]:
    return [scope.tensors[name] for argument in arguments for name in call.tensors.get(argument, ())]


def _overwritable(result: _Tensor, operands: list[_Tensor]) -> list[tuple[Storage, Storage]]:
    """Storage that the call reads only in the result's own layout, so each element is read before it is written."""
    unlike = {each.storage for each in operands if each.layout != result.layout}
    return [(result.storage, each) for each in dict.fromkeys(each.storage for each in operands) if each not in unlike]

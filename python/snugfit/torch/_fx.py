"""FX graphs of ATen operators, as `torch.export` and `make_fx` give them."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from snugfit._adapter import ModelError, needs_extra
from snugfit.torch._dataflow import arranged
from snugfit.torch._program import Body, Call, Program, Signature, Symbolic, TensorType

with needs_extra("torch"):
    import sympy
    import torch
    from torch.fx import GraphModule, Node
    from torch.fx.experimental.proxy_tensor import make_fx
    from torch.utils._pytree import tree_leaves

# On a placeholder: its path in the model.
_WEIGHT = "snugfit_weight"
# `ExportedProgram.module` calls this submodule, which reads only the inputs' shapes.
_INPUT_CHECKS = "_guards_fn"


class FxProgram:
    def __init__(self, source: torch.export.ExportedProgram | GraphModule) -> None:
        self._weights: dict[str, str] = {}
        self._ranges: dict[str, tuple[int | None, int | None]] = {}
        self.nodes: dict[Call, Node] = {}
        if isinstance(source, torch.export.ExportedProgram):
            self._weights = {each.arg.name: each.target for each in source.graph_signature.input_specs if each.target}
            source = source.graph_module
        if not isinstance(source, GraphModule):
            raise TypeError(f"expected an ExportedProgram or a GraphModule, not {type(source).__name__}")
        self.module = source
        self.program = Program(self._body(source), self._weights, self._ranges)

    def _body(self, module: GraphModule) -> Body:
        body = Body([], [], [], {})
        types: dict[str, TensorType] = {}
        names: dict[Node, Any] = {}
        for node in module.graph.nodes:
            value = node.meta.get("val")
            if node.op == "output":
                body.outputs.extend(_names_in(node.args, names))
                continue
            if node.target is operator.getitem and isinstance(names[node.args[0]], list):
                names[node] = names[node.args[0]][node.args[1]]
                continue
            names[node] = _names_of_results(node, value)
            if node.op == "get_attr":
                names[node], value = node.target, operator.attrgetter(node.target)(module)
                if isinstance(value, torch.Tensor) and node.target not in types:
                    body.inputs.append(node.target)
                    self._weights[node.target] = node.target
            elif node.op == "placeholder":
                body.inputs.append(node.name)
                if _WEIGHT in node.meta:
                    self._weights[node.name] = node.meta[_WEIGHT]
            for name, each in zip(tree_leaves(names[node]), tree_leaves(value), strict=False):
                if isinstance(each, torch.Tensor):
                    types[name] = self._type(name, each)
            if node.op.startswith("call_") and node.target != _INPUT_CHECKS:
                body.calls.append(self._call(module, node, names, types))
        return body._replace(types=types)

    def _type(self, name: str, tensor: torch.Tensor) -> TensorType:
        if tensor.layout != torch.strided or tensor.is_nested:
            raise ModelError(f"the size of {name} is not known, since it is sparse or nested")
        sizes, strides = [*map(self._size, tensor.shape)], [*map(self._size, tensor.stride())]
        offset = self._size(tensor.storage_offset())
        dtype = tensor.dtype
        return TensorType(dtype, dtype.itemsize, str(tensor.device), sizes, strides, offset, dtype.is_complex)

    def _size(self, size: int | torch.SymInt) -> int | Symbolic:
        if isinstance(size, int):
            return size
        expression = size.node.expr
        for symbol in expression.free_symbols:
            ends = size.node.shape_env.var_to_range[symbol]
            least, most = (int(end) if isinstance(end, sympy.Integer) else None for end in (ends.lower, ends.upper))
            self._ranges[symbol.name] = least, most
        return Symbolic(sympy.srepr(expression), None if size.node.hint is None else int(size.node.hint))

    def _call(self, module: GraphModule, node: Node, names: dict[Node, Any], types: dict[str, TensorType]) -> Call:
        stack = node.meta.get("nn_module_stack")
        call = Call(_target_of(node), [*stack.values()][-1][0] if stack else None, results=tree_leaves(names[node]))
        self.nodes[call] = node
        schema = node.target._schema if isinstance(node.target, torch._ops.OpOverload) else None
        positional = [each.name for each in schema.arguments] if schema else map(str, range(len(node.args)))
        for name, value in [*zip(positional, node.args, strict=False), *node.kwargs.items()]:
            if isinstance(value, bool | int | float | str):
                call.settings[name] = value
            elif isinstance(value, Node) and value.op == "get_attr" and value.target not in types:
                body = operator.attrgetter(value.target)(module)
                call.bodies += [self._body(body)] if isinstance(body, GraphModule) else []
            else:
                needed = _names_in(value, names)
                call.needs += needed
                if tensors := [each for each in needed if each in types]:
                    call.tensors[name] = tensors
        if schema:
            call.keywords = [each.name for each in schema.arguments if each.kwarg_only and each.name in call.tensors]
            call.signature = None if call.namespace == "aten" else signature_of(schema)
        is_python = not schema and call.namespace != "higher_order"
        has_tensors = call.tensors or any(each in types for each in call.results)
        if (
            node.op != "call_function"
            or (is_python and has_tensors)
            or (schema and schema.returns and _is_untyped(node))
        ):
            raise ModelError(
                f"{node.name} is no ATen operator with known shapes: pass the graph through torch.export.export first"
            )
        return call


def _is_untyped(node: Node) -> bool:
    return "val" not in node.meta and any("Tensor" in str(each.type) for each in node.target._schema.returns)


def _target_of(node: Node) -> str:
    if isinstance(node.target, torch._ops.OpOverload):
        return str(node.target)
    if isinstance(node.target, torch._ops.HigherOrderOperator):
        return f"higher_order.{node.target.name()}"
    name = getattr(node.target, "__name__", node.name)
    return f"symbolic.{name}" if "sym_" in name else f"{getattr(node.target, '__module__', 'python')}.{name}"


def _names_of_results(node: Node, value: object) -> str | list[Any]:
    """One of several results is called after the node that picks it, as in a file."""
    if not isinstance(value, list | tuple):
        return str(node.name)
    pickers = {user.args[1]: user for user in reversed(node.users) if user.target is operator.getitem}

    def name(path: str, each: object) -> str | list[Any]:
        return (
            [name(f"{path}.{at}", inner) for at, inner in enumerate(each)] if isinstance(each, list | tuple) else path
        )

    return [
        name(pickers[at].name if at in pickers else f"{node.name}_unused_{at}", each) for at, each in enumerate(value)
    ]


def _names_in(argument: object, names: dict[Node, Any]) -> list[str]:
    found: list[str] = []
    torch.fx.map_arg(
        argument, lambda node: found.extend([names[node]] if isinstance(names[node], str) else tree_leaves(names[node]))
    )
    return found


def signature_of(schema: torch.FunctionSchema) -> Signature:
    aliased = [each for each in schema.arguments if each.alias_info]
    returned = {name for each in schema.returns[:1] if each.alias_info for name in each.alias_info.before_set}
    viewed = next((each.name for each in aliased if returned & each.alias_info.before_set), None)
    return Signature([each.name for each in aliased if each.alias_info.is_write], viewed)


def reorder(module: GraphModule, operators: Iterable[Node], waits: Mapping[Node, Node]) -> None:
    *nodes, output = module.graph.nodes
    for node in arranged(nodes, lambda node: node.all_input_nodes, operators, waits):
        output.prepend(node)
    module.graph.lint()
    module.recompile()


def trace_training_step(
    model: torch.nn.Module,
    inputs: Sequence[torch.Tensor],
    loss: Callable[[Any], torch.Tensor],
    update: Callable[[torch.Tensor, torch.Tensor], object] | None,
) -> GraphModule:
    weights = dict(model.named_parameters()) | dict(model.named_buffers())

    def step(*tensors: torch.Tensor) -> tuple[torch.Tensor, ...]:
        state = dict(zip(weights, tensors, strict=False))
        value = loss(torch.func.functional_call(model, state, tensors[len(weights) :]))
        trained = [each for each in state.values() if each.requires_grad]
        gradients = torch.autograd.grad(value, trained, allow_unused=True)
        used = [(weight, gradient) for weight, gradient in zip(trained, gradients, strict=True) if gradient is not None]
        if update is None:
            return value, *(gradient for _, gradient in used)
        with torch.no_grad():
            for weight, gradient in used:
                update(weight, gradient)
        return (value,)

    module = make_fx(step, tracing_mode="fake", _allow_non_fake_inputs=True)(*weights.values(), *inputs)
    for node, path in zip(module.graph.find_nodes(op="placeholder"), weights, strict=False):
        node.meta[_WEIGHT] = path
    return module

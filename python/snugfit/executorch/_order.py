"""Reorders a method's operators just before its memory is planned, when every size and every alias is settled."""

from __future__ import annotations

import operator
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from executorch.exir import memory
from executorch.exir.memory_planning import collect_specs_from_nodes
from torch.fx import map_arg

from snugfit._solve import solve
from snugfit.executorch._bodies import SeparatingPass, bodies_of
from snugfit.executorch._homes import owners_in
from snugfit.torch import _aten
from snugfit.torch._dataflow import Dataflow, Storage
from snugfit.torch._fx import reorder, signature_of

if TYPE_CHECKING:
    from executorch.exir.tensor import TensorSpec
    from torch.export import ExportGraphSignature
    from torch.fx import GraphModule, Node
    from torch.fx.passes.infra.pass_base import PassResult

    from snugfit._problem import Options

_PURE_NAMESPACES = _aten.PURE_NAMESPACES | {"dim_order_ops", "executorch_prim"}


class ReorderingPass(SeparatingPass):
    def __init__(self, options: Options, **arguments: Any) -> None:  # noqa: ANN401
        super().__init__(**arguments)
        self._options = options

    def run(self, graph_module: GraphModule, graph_signature: ExportGraphSignature | None = None) -> PassResult:
        planned = collect_specs_from_nodes(
            graph_module.graph.nodes,
            graph_signature,
            ignore_graph_input=not self.alloc_graph_input,
            ignore_graph_output=not self.alloc_graph_output,
            ignore_mutable_buffers=not self.alloc_mutable_buffers or self.share_mutable_buffers,
            ignore_out_var_node=False,
            do_assertion=False,
        )
        method = _Method(graph_module, set(planned))
        if method.nodes:
            problem = method.flow.problem(method.kept, self.alignment)
            order = solve(problem, **(self._options | {"reorder": True})).order
            if order is not None:
                reorder(graph_module, [node for at in order for node in method.nodes[at]], {})
        return super().run(graph_module, graph_signature)


class _Method:
    def __init__(self, module: GraphModule, planned: set[TensorSpec]) -> None:
        self.flow = Dataflow()
        self.nodes: list[list[Node]] = []
        """For each operator, the allocations of its results, and itself."""
        self._planned = planned
        self._storages: dict[TensorSpec, Storage] = {}
        self._follows: dict[Node, frozenset[int]] = {}
        # A result that outlived the next body would keep that from reusing the bodies' memory.
        self._memory_of_bodies = self.flow.storage("bodies", 0, planned=False)
        self._results_of_bodies: set[Storage] = set()
        inputs = self._storages_of(module.graph.find_nodes(op="placeholder"))
        for node in module.graph.nodes:
            if node.op == "call_function" and node.target is not memory.alloc:
                self._add(node)
        outputs = self._storages_of(module.graph.output_node().all_input_nodes)
        self.kept = outputs + [each for each in inputs if each.changer is not None]

    def _storages_of(self, nodes: Iterable[Node]) -> list[Storage]:
        owners = owners_in(nodes)
        for owner in owners:
            if owner not in self._storages:
                planned = owner in self._planned
                size = owner.allocated_memory if planned else 0
                self._storages[owner] = self.flow.storage(str(len(self._storages)), size, planned=planned)
        return [self._storages[owner] for owner in owners]

    def _add(self, node: Node) -> None:
        operands = node.all_input_nodes
        self._follows[node] = frozenset().union(*(self._follows.get(each, ()) for each in operands))
        schema = getattr(node.target, "_schema", None)
        namespace, _, kind = schema.name.partition("::") if schema else ("", "", "")
        if node.target in (operator.getitem, memory.view) or kind in _aten.READ_NO_DATA:
            return
        reads = self._storages_of(operands)
        known = len(self._storages)
        results = self._storages_of([node])
        creates = [each for each in results if int(each.name) >= known]
        if namespace in _PURE_NAMESPACES and not reads and not results:
            return
        # A delegate or a body might change anything that it is given.
        changed = reads if schema is None else self._storages_of(_changed_operands(node))
        if not self._results_of_bodies.isdisjoint(reads):
            reads = [*reads, self._memory_of_bodies]
        if bodies_of(node):
            changed = [*changed, self._memory_of_bodies]
            self._results_of_bodies.update(results)
        position = self.flow.add(
            node.name,
            reads=reads,
            creates=creates,
            changes=changed + [each for each in results if each not in creates],
            after=self._follows[node],
            has_effect=namespace not in _PURE_NAMESPACES or kind.rstrip("_") in _aten.RANDOM,
        )
        self._follows[node] = frozenset([position])
        self.nodes.append([*(each for each in operands if each.target is memory.alloc), node])


def _changed_operands(node: Node) -> list[Node]:
    schema = node.target._schema
    given = dict(zip((each.name for each in schema.arguments), node.args, strict=False)) | dict(node.kwargs)
    found: list[Node] = []
    map_arg([given.get(name) for name in signature_of(schema).changed], found.append)
    return found

"""The memory of conditions and loops.

ExecuTorch plans every body at the start of the arena, and leaves a condition's results there. A later body would
overwrite those that are still needed, so it is put above.
"""

from __future__ import annotations

from itertools import zip_longest
from typing import TYPE_CHECKING

from executorch.exir.passes import MemoryPlanningPass
from torch.fx import GraphModule

from snugfit.executorch._homes import owners_in

if TYPE_CHECKING:
    from executorch.exir.tensor import TensorSpec
    from torch.export import ExportGraphSignature
    from torch.fx import Node
    from torch.fx.passes.infra.pass_base import PassResult

# In a body's `meta`: the bodies whose bytes it may not use.
_APART = "snugfit_apart"


class SeparatingPass(MemoryPlanningPass):  # type: ignore[misc]
    def run(self, graph_module: GraphModule, graph_signature: ExportGraphSignature | None = None) -> PassResult:
        _separate(graph_module, [])
        try:
            return super().run(graph_module, graph_signature)
        finally:
            for module in graph_module.modules():
                getattr(module, "meta", {}).pop(_APART, None)


def bodies_of(node: Node) -> list[GraphModule]:
    module = node.graph.owning_module
    named = (getattr(module, each.target, None) for each in node.all_input_nodes if each.op == "get_attr")
    return [each for each in named if isinstance(each, GraphModule)]


def _separate(module: GraphModule, inherited: list[GraphModule]) -> None:
    module.meta[_APART] = inherited
    controls = {node: bodies for node in module.graph.nodes if (bodies := bodies_of(node))}
    if not controls:
        return
    rivals: dict[Node, set[Node]] = {}
    makers: dict[TensorSpec, Node] = {}
    for node in module.graph.nodes:
        if node in controls:
            rivals[node] = set()
        for maker in {makers[owner] for owner in owners_in(node.all_input_nodes) if owner in makers}:
            ran = [*rivals]
            for later in ran[ran.index(maker) + 1 :]:
                rivals[later].add(maker)
                rivals[maker].add(later)
        if node in controls:
            makers |= dict.fromkeys(owners_in([node]), node)
    for node, bodies in controls.items():
        for body in bodies:
            _separate(body, [*inherited, *(each for rival in rivals[node] for each in controls[rival])])


def taken_by_bodies(module: GraphModule) -> list[int]:
    """Of each arena, by the module's own bodies and by those that it must avoid, as far as they are planned yet."""
    apart = getattr(module, "meta", {}).get(_APART, ())
    sizes = [each.meta.get("non_const_buffer_sizes", ()) for each in apart]
    own = getattr(module, "input_mem_buffer_sizes", None) or ()
    return [*map(max, zip_longest(own, *sizes, fillvalue=0))]

"""A memory planning algorithm for ExecuTorch.

>>> program = edge.to_executorch(ExecutorchBackendConfig(memory_planning_pass=memory_planning_pass()))
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection
from functools import partial, wraps
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

from snugfit._adapter import ModelError, Tensor, lay_out, needs_extra, problem_of, round_up
from snugfit._solve import check

with needs_extra("executorch"):
    from executorch.exir import memory_planning
    from executorch.exir.memory_planning import MemoryAlgoResult, MemoryPlanningAlgorithmSuite, SpecAllocResult, greedy

    from snugfit.executorch._bodies import SeparatingPass, taken_by_bodies
    from snugfit.executorch._homes import home_of
    from snugfit.executorch._order import ReorderingPass

if TYPE_CHECKING:
    from executorch.exir.passes import MemoryPlanningPass
    from executorch.exir.tensor import TensorSpec
    from torch.export import ExportGraphSignature
    from torch.fx import GraphModule

    from snugfit._problem import Options

__all__ = ["memory_planning_pass", "snugfit_algorithm"]

_DEFAULT_MEM_ID = 1
# Tensors overlap in part, which no memory objects can express. A backend that goes by those then shares nothing.
_NO_OBJECT = None


def memory_planning_pass(options: Options | None = None, **arguments: Any) -> MemoryPlanningPass:  # noqa: ANN401
    """A `MemoryPlanningPass` that plans with Snugfit. `options` are the solver's, and `arguments` the pass's own.

    With the option `reorder`, it first puts the operators into the order that needs the least memory.
    """
    placing = (options or {}).copy()
    reorders = placing.pop("reorder", False)
    suite = MemoryPlanningAlgorithmSuite(algo_list=[partial(snugfit_algorithm, options=placing)])
    if reorders:
        return ReorderingPass(placing, memory_planning_algo=suite, **arguments)
    return SeparatingPass(memory_planning_algo=suite, **arguments)


def snugfit_algorithm(  # noqa: PLR0913 - ExecuTorch's signature
    alignment: int,
    specs: Collection[TensorSpec],
    graph_module: GraphModule,
    graph_signature: ExportGraphSignature | None,
    extra_padding: int = 0,
    *,
    options: Options | None = None,
) -> MemoryAlgoResult:
    """For a `MemoryPlanningAlgorithmSuite`, in place of `greedy` or beside it."""
    for spec in specs:
        spec.realign(alignment)
    homes = {spec: home_of(spec) for spec in specs}
    arenas = _owners_by_arena(homes)

    sizes = taken_by_bodies(graph_module)
    graph_module.input_mem_buffer_sizes = sizes.copy()  # for `greedy`
    sizes += [0] * (max([_DEFAULT_MEM_ID, *arenas]) + 1 - len(sizes))
    places = {}
    theirs = None
    for mem_id, owners in arenas.items():
        start = round_up(sizes[mem_id], alignment)
        problem = problem_of(list(owners.values()), alignment)
        layout = lay_out(problem, options or {})
        offsets = [start + offset for offset in layout.offsets]
        sizes[mem_id] = start + layout.peak + extra_padding
        if layout.result.status != "optimal":
            theirs = theirs or greedy(alignment, specs, graph_module, graph_signature, extra_padding)
            rival = [theirs.spec_dict[owner].mem_offset for owner in owners]
            # `greedy` starts right above the bodies, whether that is aligned or not.
            if theirs.bufsizes[mem_id] < sizes[mem_id] and check(problem, rival):
                offsets, sizes[mem_id] = rival, theirs.bufsizes[mem_id]
        places.update({owner: (mem_id, offset) for owner, offset in zip(owners, offsets, strict=True)})

    results = {}
    for spec, (owner, displacement) in homes.items():
        mem_id, offset = places[owner]
        results[spec] = SpecAllocResult(mem_id, _NO_OBJECT, offset + displacement)
    return MemoryAlgoResult(results, sizes)


def _counting_bodies(total_sizes: Callable[..., list[int]]) -> Callable[..., list[int]]:
    @wraps(total_sizes)
    def counted(shared_objects: object, graph_module: GraphModule, *others: object) -> list[int]:
        sizes = total_sizes(shared_objects, graph_module, *others)
        return [*map(max, zip_longest(sizes, taken_by_bodies(graph_module), fillvalue=0))]

    return counted


# `greedy` leaves out an arena that only a body uses. A suite then refuses to compare it with a whole plan, or prefers
# it for being smaller. An algorithm cannot reach the others in its suite, so `greedy` itself is mended.
if hasattr(memory_planning, "_compute_total_sizes"):
    memory_planning._compute_total_sizes = _counting_bodies(memory_planning._compute_total_sizes)


def _owners_by_arena(homes: dict[TensorSpec, tuple[TensorSpec, int]]) -> dict[int, dict[TensorSpec, Tensor]]:
    """An owner stays live for as long as anything inside it."""
    arenas: dict[int, dict[TensorSpec, Tensor]] = defaultdict(dict)
    for spec, (owner, _) in homes.items():
        if owner not in homes:
            raise ModelError("a tensor takes its storage from one that is not being planned")
        owners = arenas[_DEFAULT_MEM_ID if owner.mem_id is None else owner.mem_id]
        first, last = spec.lifetime
        tensor = owners.setdefault(owner, Tensor(str(len(owners)), owner.allocated_memory, first, last))
        tensor.first, tensor.last = min(tensor.first, first), max(tensor.last, last)
    return arenas

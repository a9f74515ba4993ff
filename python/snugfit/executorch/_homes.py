"""Tensors that lie inside others."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from executorch.exir import memory
from executorch.exir.memory_planning import get_node_tensor_specs

from snugfit._adapter import ModelError

if TYPE_CHECKING:
    from executorch.exir.tensor import TensorSpec
    from torch.fx import Node


def owners_in(nodes: Iterable[Node]) -> list[TensorSpec]:
    """The tensors that own the storage of these nodes' values. An allocation is no value yet."""
    specs = (spec for node in nodes if node.target is not memory.alloc for spec in get_node_tensor_specs(node))
    return [*dict.fromkeys(home_of(getattr(spec, "_base", spec))[0] for spec in specs)]


def home_of(spec: TensorSpec) -> tuple[TensorSpec, int]:
    """The tensor that owns this one's storage, and how far into it this one lies."""
    seen = {spec}
    displacement = 0
    while (base := spec.storage_base) is not None:
        offset = spec.storage_base_offset
        if base in seen:
            raise ModelError("tensors take their storage from each other in a circle")
        if offset < 0 or offset % spec.alignment or offset + spec.allocated_memory > base.allocated_memory:
            raise ModelError(
                f"a tensor of {spec.allocated_memory} bytes, aligned to {spec.alignment}, cannot lie "
                f"{offset} bytes into one of {base.allocated_memory}"
            )
        seen.add(base)
        spec, displacement = base, displacement + offset
    return spec, displacement

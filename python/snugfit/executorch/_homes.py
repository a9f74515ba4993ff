"""Tensors that lie inside others."""

from __future__ import annotations

from typing import TYPE_CHECKING

from snugfit._adapter import ModelError

if TYPE_CHECKING:
    from executorch.exir.tensor import TensorSpec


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

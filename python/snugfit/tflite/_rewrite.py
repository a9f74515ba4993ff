"""Embeds offsets in a model, without moving any of its own bytes relative to each other."""

from __future__ import annotations

import struct
from collections.abc import Mapping, Sequence

import flatbuffers
import numpy as np

from snugfit._adapter import ModelError
from snugfit.tflite._file import IDENTIFIER, File, refusing_damage, schema
from snugfit.tflite._flatbuffer import Tables

METADATA_NAME = "OfflineMemoryAllocation"
LEFT_TO_RUNTIME = -1
MAX_ARENA = 2**31 - 1

_FORMAT_VERSION = 1
_HEADER_BYTES = 12
_KEPT_ALIGNMENT = 64
# For each slot of the two tables that are written again: its default if it is a number, or None for an offset.
_MODEL = (0, *[None] * 9)
_SUBGRAPH = (*[None] * 5, -1)
_SUBGRAPHS, _BUFFERS, _METADATA = 2, 4, 6
_OUTPUTS, _OPERATORS = 2, 3


def embed(
    file: File, offsets: Sequence[int], kept: Sequence[int] = (), orders: Mapping[int, Sequence[int]] | None = None
) -> bytes:
    """Replaces any earlier plan with `offsets`, which has an entry for each tensor.

    The `kept` tensors are added to the model's outputs. `orders` has the new order of some subgraphs' operators.
    """
    plan = struct.pack(f"<{3 + len(offsets)}i", _FORMAT_VERSION, len(file.subgraphs), len(offsets), *offsets)
    earlier = [entry.contents for entry in file.metadata if entry.name == METADATA_NAME]
    if len(earlier) == 1 and not kept and not orders:
        begin, end = earlier[0]
        if end - begin == len(plan) and file.data.startswith(plan[:_HEADER_BYTES], begin):  # or it may be weights
            return file.data[:begin] + plan + file.data[end:]
    with refusing_damage():
        return _Front(file).finish(plan, kept, orders or {})


class _Front:
    """New tables in front of the file, which point into it. Packing it again would misalign the weights."""

    def __init__(self, file: File) -> None:
        self._file = file
        self._builder = flatbuffers.Builder(len(file.data) + 16 * len(file.tensors) + 1024)
        self._builder.Prep(_KEPT_ALIGNMENT, len(file.data))
        # A builder counts from the end, and a vector's length comes first.
        self._start: int = self._builder.CreateByteVector(file.data) - 4

    def finish(self, plan: bytes, kept: Sequence[int], orders: Mapping[int, Sequence[int]]) -> bytes:
        file, builder, start = self._file, self._builder, self._start
        subgraphs = [self._subgraph(at, () if at else kept, orders.get(at)) for at in range(len(file.subgraphs))]
        builder.Prep(16, len(plan))
        contents = builder.CreateByteVector(plan)
        schema.BufferStart(builder)
        schema.BufferAddData(builder, contents)
        buffers = [*(start - table for table in file.buffer_tables), schema.BufferEnd(builder)]
        metadata = [start - entry.table for entry in file.metadata if entry.name != METADATA_NAME]
        metadata.append(schema.MetadataT(name=METADATA_NAME, buffer=len(buffers) - 1).Pack(builder))
        vectors = {_SUBGRAPHS: subgraphs, _BUFFERS: buffers, _METADATA: metadata}
        root = self._copy(Tables.root(file.data), _MODEL, {slot: self._vector(each) for slot, each in vectors.items()})
        builder.Finish(root, IDENTIFIER)
        return bytes(builder.Output())

    def _subgraph(self, graph: int, kept: Sequence[int], order: Sequence[int] | None) -> int:
        subgraph = self._file.subgraphs[graph]
        changes = {}
        if kept:
            changes[_OUTPUTS] = self._builder.CreateNumpyVector(np.array([*subgraph.outputs, *kept], np.int32))
        if order:
            changes[_OPERATORS] = self._vector([self._start - subgraph.operators[at].table for at in order])
        if not changes:
            return self._start - subgraph.table
        return self._copy(Tables(self._file.data, [subgraph.table]), _SUBGRAPH, changes)

    def _vector(self, tables: Sequence[int]) -> int:
        """All at once: each element is the distance from itself to its table."""
        self._builder.Prep(4, 0)
        elements = self._builder.Offset() + 4 * np.arange(len(tables), 0, -1)
        return int(self._builder.CreateNumpyVector((elements - tables).astype(np.uint32)))

    def _copy(self, old: Tables, slots: Sequence[int | None], changes: Mapping[int, int]) -> int:
        if old.has_slots_from(len(slots)):
            raise ModelError("the model has fields from a newer schema than Snugfit knows")
        builder = self._builder
        builder.StartObject(len(slots))
        for slot, default in enumerate(slots):
            if slot in changes:
                builder.PrependUOffsetTRelativeSlot(slot, changes[slot], 0)
            elif default is not None:
                builder.PrependInt32Slot(slot, old.numbers(slot, "i", default)[0], default)
            elif target := old.targets(slot)[0]:
                builder.PrependUOffsetTRelativeSlot(slot, self._start - target, 0)
        return int(builder.EndObject())

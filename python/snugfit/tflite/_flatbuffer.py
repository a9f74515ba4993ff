"""Reads a model, and embeds offsets in it without moving any of its own bytes relative to each other."""

from __future__ import annotations

import struct
from collections.abc import Sequence
from typing import Any

import flatbuffers
from tflite_micro.tensorflow.lite.micro.python import schema_py_generated as schema

from snugfit._adapter import ModelError

__all__ = ["LEFT_TO_RUNTIME", "METADATA_NAME", "builtin_code", "embed", "indices", "read_model", "schema"]

METADATA_NAME = b"OfflineMemoryAllocation"
LEFT_TO_RUNTIME = -1

_FORMAT_VERSION = 1
_HEADER_BYTES = 12
_IDENTIFIER = b"TFL3"
_KEPT_ALIGNMENT = 64
# The slots of the table Model. All but the version hold offsets.
_VERSION_SLOT, _BUFFERS_SLOT, _METADATA_SLOT, _KNOWN_SLOTS = 0, 4, 6, 10


def read_model(data: bytes) -> Any:  # noqa: ANN401
    if data[4:8] != _IDENTIFIER:
        raise ModelError("this is not a TensorFlow Lite model")
    try:
        model = schema.ModelT.InitFromPackedBuf(data, 0)
    except (struct.error, IndexError, TypeError, ValueError) as error:
        raise ModelError("the model is damaged or cut short") from error
    if not model.subgraphs or not model.buffers:
        raise ModelError("the model has no subgraph or no buffer")
    if any(entry.buffer >= len(model.buffers) for entry in model.metadata or []):
        raise ModelError("the model's metadata refers to a buffer that it lacks")
    if any(buffer.offset > 1 for buffer in model.buffers):
        raise ModelError("the weights lie outside the flatbuffer, where TFLite Micro does not look")
    return model


def indices(vector: Any) -> list[int]:  # noqa: ANN401
    """The schema gives None for a vector that is absent."""
    return [] if vector is None else [int(index) for index in vector]


def builtin_code(model: Any, operator: Any) -> int:  # noqa: ANN401
    code = model.operatorCodes[operator.opcodeIndex]
    return int(max(code.builtinCode, code.deprecatedBuiltinCode))


def embed(data: bytes, offsets: Sequence[int]) -> bytes:
    """Replaces any earlier plan. `offsets` has an entry for each tensor of each subgraph."""
    model = schema.Model.GetRootAs(data, 0)
    payload = struct.pack(f"<{3 + len(offsets)}i", _FORMAT_VERSION, model.SubgraphsLength(), len(offsets), *offsets)
    entries = [model.Metadata(at) for at in range(model.MetadataLength())]
    changed = bytearray(data)
    view = schema.Model.GetRootAs(changed, 0)
    earlier = [view.Buffers(entry.Buffer()) for entry in entries if entry.Name() == METADATA_NAME]
    if len(earlier) == 1 and earlier[0].DataLength() == len(payload):
        place = memoryview(earlier[0].DataAsNumpy())
        if place[:_HEADER_BYTES] == payload[:_HEADER_BYTES]:  # or it may be no plan, but weights
            place[:] = payload
            return bytes(changed)
    return _with_new_root(data, model, [entry for entry in entries if entry.Name() != METADATA_NAME], payload)


def _with_new_root(data: bytes, model: Any, kept_entries: list[Any], payload: bytes) -> bytes:  # noqa: ANN401
    """Writes a root table in front of the file, pointing into it. Packing it again would misalign the weights."""
    builder = flatbuffers.Builder(len(data) + len(payload) + 1024)
    builder.Prep(_KEPT_ALIGNMENT, len(data))
    file_start = builder.CreateByteVector(data) - 4  # a builder counts from the end, and a vector's length comes first

    def vector_of(old_tables: list[Any], new_table: int) -> int:
        builder.StartVector(4, len(old_tables) + 1, 4)
        for table in reversed([*(file_start - old._tab.Pos for old in old_tables), new_table]):
            builder.PrependUOffsetTRelative(table)
        return int(builder.EndVector())

    builder.Prep(16, len(payload))
    plan = builder.CreateByteVector(payload)
    schema.BufferStart(builder)
    schema.BufferAddData(builder, plan)
    buffers = vector_of([model.Buffers(at) for at in range(model.BuffersLength())], schema.BufferEnd(builder))
    metadata = vector_of(kept_entries, schema.MetadataT(name=METADATA_NAME, buffer=model.BuffersLength()).Pack(builder))

    root = model._tab
    if any(root.Offset(4 + 2 * slot) for slot in range(_KNOWN_SLOTS, 2 * _KNOWN_SLOTS)):
        raise ModelError("the model has fields from a newer schema than Snugfit knows")
    fields = {
        slot: file_start - root.Indirect(root.Pos + at)
        for slot in range(_VERSION_SLOT + 1, _KNOWN_SLOTS)
        if (at := root.Offset(4 + 2 * slot))
    }
    builder.StartObject(_KNOWN_SLOTS)
    builder.PrependUint32Slot(_VERSION_SLOT, model.Version(), 0)
    for slot, target in (fields | {_BUFFERS_SLOT: buffers, _METADATA_SLOT: metadata}).items():
        builder.PrependUOffsetTRelativeSlot(slot, target, 0)
    builder.Finish(builder.EndObject(), _IDENTIFIER)
    return bytes(builder.Output())

"""The history in a pickle from `torch.cuda.memory._dump_snapshot`."""

from __future__ import annotations

import io
import pickle
from collections import defaultdict
from typing import Any, NoReturn

from snugfit._adapter import ModelError
from snugfit.traces._history import History

_GROWTH = {"segment_alloc": 1, "segment_map": 1, "segment_free": -1, "segment_unmap": -1}


class _DataUnpickler(pickle.Unpickler):
    """A pickle can call only what it has looked up by name, and a snapshot is plain data."""

    def find_class(self, module: str, name: str) -> NoReturn:
        raise ModelError(f"this is not a memory snapshot: it asks to run {module}.{name}, which was not done")


def read_snapshot(data: bytes) -> dict[str, History]:
    try:
        snapshot = _DataUnpickler(io.BytesIO(data)).load()
    except ModelError:
        raise
    except (pickle.UnpicklingError, EOFError, ValueError, OverflowError) as error:
        raise ModelError("this is neither a whole memory snapshot nor a profiler trace") from error
    if not isinstance(snapshot, dict) or "segments" not in snapshot:
        raise ModelError("this pickle is not a memory snapshot: it has no segments")
    segments = defaultdict(list)
    for segment in snapshot["segments"]:
        segments[segment.get("device", 0)].append(segment)
    traces = {device: trace for device, trace in enumerate(snapshot.get("device_traces", ())) if trace}
    if not traces:
        raise ModelError("the snapshot has no history: call torch.cuda.memory._record_memory_history() before the run")
    return {f"cuda:{device}": _history_of(trace, segments[device]) for device, trace in traces.items()}


def _history_of(trace: list[dict[str, Any]], final_segments: list[dict[str, Any]]) -> History:
    history = History()
    grown = most_grown = 0
    for entry in trace:
        action = entry["action"]
        if action == "alloc":
            history.allocate(entry["addr"], entry["size"], _origin(entry.get("frames", ())))
            history.streams.add(entry.get("stream", 0))
        elif action == "free_completed":  # after free_requested, other streams may still use the block
            history.release(entry["addr"], entry["size"])
        elif action in _GROWTH:
            grown += _GROWTH[action] * entry["size"]
            most_grown = max(most_grown, grown)

    for segment in final_segments:
        address = segment["address"]
        for block in segment["blocks"]:
            if block["state"] != "inactive":
                history.hold_since_start(address, block.get("requested_size", block["size"]))
            address += block["size"]
    history.reserved = sum(segment["total_size"] for segment in final_segments) - grown + most_grown
    return history


def _origin(frames: list[dict[str, Any]]) -> str:
    """The innermost line of Python outside PyTorch."""
    for frame in frames:
        file = frame["filename"]
        if file.endswith(".py") and "/torch/" not in file:
            return f"{file.rpartition('/')[2]}:{frame['line']}"
    return "tensor"

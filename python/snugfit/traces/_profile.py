"""The memory events of a trace from `torch.profiler`."""

from __future__ import annotations

import json
from bisect import bisect_right
from collections import defaultdict
from math import inf
from operator import itemgetter
from typing import Any

from snugfit._adapter import ModelError
from snugfit.traces._history import History

# From c10's DeviceType.
_DEVICES = {0: "cpu", 1: "cuda", 6: "hip", 12: "xpu", 13: "mps"}


class _Calls:
    """The outermost ATen calls of one thread."""

    def __init__(self, events: list[dict[str, Any]]) -> None:
        self._starts, self._ends, self._names = [-inf], [-inf], [""]
        for event in sorted(events, key=itemgetter("ts")):
            if event["ts"] >= self._ends[-1]:
                self._starts.append(event["ts"])
                self._ends.append(event["ts"] + event.get("dur", 0))
                self._names.append(event["name"].removeprefix("aten::"))

    def name_at(self, time: float) -> str:
        at = bisect_right(self._starts, time) - 1
        return self._names[at] if time <= self._ends[at] else "tensor"


def read_profile(data: bytes) -> dict[str, History]:
    try:
        # Kernels' names come unescaped from the device.
        document = json.loads(data.decode("utf-8-sig", errors="replace"), strict=False)
    except ValueError as error:
        raise ModelError(f"this is not a whole profiler trace: {error}") from error
    if "traceEvents" not in document:
        raise ModelError("this is not a profiler trace: it has no traceEvents. If it is a problem, decompress it")
    memory_events, calls_by_thread = [], defaultdict(list)
    for event in document["traceEvents"]:
        name = event.get("name") or ""
        if name == "[memory]":
            memory_events.append(event)
        elif name.startswith("aten::") and event.get("ph") == "X":
            calls_by_thread[event.get("tid")].append(event)
    calls = defaultdict(lambda: _Calls([]), {thread: _Calls(events) for thread, events in calls_by_thread.items()})

    by_device = defaultdict(list)
    for event in sorted(memory_events, key=itemgetter("ts")):
        if event["args"]["Bytes"]:
            by_device[event["args"]["Device Type"], event["args"]["Device Id"]].append(event)
    if not by_device:
        raise ModelError("the trace has no memory events: record it with profile_memory=True")
    return {_device_name(*device): _history_of(events, calls) for device, events in by_device.items()}


def _device_name(kind: int, index: int) -> str:
    return _DEVICES.get(kind, f"device{kind}") + (f":{index}" if kind else "")


def _history_of(events: list[dict[str, Any]], calls: dict[object, _Calls]) -> History:
    history = History()
    for event in events:
        address, size = event["args"]["Addr"], event["args"]["Bytes"]
        if size > 0:
            history.allocate(address, size, calls[event.get("tid")].name_at(event["ts"]))
        else:
            history.release(address, -size)
    history.reserved = max(event["args"].get("Total Reserved", 0) for event in events)
    first = events[0]["args"]
    if "Total Allocated" in first:
        history.unseen = max(first["Total Allocated"] - first["Bytes"] - history.held_at_start, 0)
    return history

"""Plans the allocations that PyTorch recorded: a profiler trace, or a CUDA memory snapshot."""

from __future__ import annotations

import argparse
import gzip
import os
import zlib
from pathlib import Path
from typing import TYPE_CHECKING, Any

from snugfit._adapter import (
    Model,
    ModelError,
    Outcome,
    alignment_in,
    blaming_model,
    figures_of,
    headline_of,
    uncollected,
)
from snugfit._problem import Problem
from snugfit.traces._profile import read_profile
from snugfit.traces._snapshot import read_snapshot

if TYPE_CHECKING:
    from snugfit._result import Result
    from snugfit.traces._history import History

__all__ = ["ModelError", "open_model"]

# Those of PyTorch's own allocators.
_CPU_ALIGNMENT, _DEVICE_ALIGNMENT = 64, 512
_SIGNS_OF_DAMAGE = (AttributeError, EOFError, LookupError, RecursionError, TypeError, gzip.BadGzipFile, zlib.error)


class _Trace(Model):
    def __init__(self, histories: dict[str, History], memory: str | None, alignment: int | None) -> None:
        if memory is None:
            memory = max(histories, key=lambda name: (name != "cpu", histories[name].most_held))
            if others := sorted(histories.keys() - {memory}):
                self.notes = [f"this is the memory of {memory}; --memory chooses {' or '.join(others)}"]
        if memory not in histories:
            raise ModelError(f"nothing was allocated on {memory}, only on {' and '.join(sorted(histories))}")
        self._memory, self._history = memory, histories[memory]
        if len(self._history.streams) > 1:
            streams = f"{len(self._history.streams)} streams allocate here"
            self.notes = [*self.notes, f"{streams}; the plan holds only if they run in the order of the host's calls"]
        if alignment is None:
            alignment = _CPU_ALIGNMENT if memory == "cpu" else _DEVICE_ALIGNMENT
        self.problem: Problem = self._history.problem(alignment)

    def outcome(self, result: Result) -> Outcome:
        history = self._history
        lines = []
        if history.reserved:
            lines.append(("pytorch", f"its allocator reserved up to {history.reserved:,} bytes on {self._memory}"))
        if history.unseen:
            lines.append(("unseen", f"{history.unseen:,} more bytes were held throughout, and are not in the trace"))
        figures = {"memory": self._memory, "reserved": history.reserved or None, "unseen": history.unseen}
        return Outcome(headline_of(result), lines, figures_of(self.problem, result) | figures)


def open_model(path: str | os.PathLike[str], *, memory: str | None = None, alignment: int | None = None) -> Model:
    """`memory` is a device such as "cuda:0"; by default, the accelerator that holds the most. Raises `ModelError`."""
    data = Path(path).read_bytes()
    with blaming_model(*_SIGNS_OF_DAMAGE), uncollected():
        if data.startswith(b"\x1f\x8b"):
            data = gzip.decompress(data)
        is_json = data.removeprefix(b"\xef\xbb\xbf")[:64].lstrip().startswith(b"{")
        return _Trace(read_profile(data) if is_json else read_snapshot(data), memory, alignment)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--memory", metavar="DEVICE", help="cpu or cuda:0; default: the accelerator that holds most")
    parser.add_argument(
        "--alignment", type=alignment_in, metavar="BYTES", help="default: 64 on the CPU, and 512 elsewhere"
    )


def keywords_of(arguments: argparse.Namespace) -> dict[str, Any]:
    return {"memory": arguments.memory, "alignment": arguments.alignment}

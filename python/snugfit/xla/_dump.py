"""Finds the heaps in a dump's files."""

from __future__ import annotations

import re
from pathlib import Path

from snugfit._adapter import ModelError
from snugfit.xla._heaps import Heap
from snugfit.xla._text import LIVE_RANGES, read_text_heaps

_PROTO, _ASSIGNMENT, _RANGES = "after_optimizations.hlo.pb", "buffer-assignment.txt", "live-range.txt"
_TEXT_ENDING = re.compile(r"(buffer-assignment(-values)?|live-range|memory-usage-report)\.txt$")


def read_heaps(dump: bytes) -> list[Heap]:
    """Takes the contents of an `.hlo.pb` file. Raises `ModelError`."""
    from snugfit.xla._traces import read_proto_heaps  # noqa: PLC0415 - text needs no protobuf

    return read_proto_heaps(dump)


def modules_in(folder: Path) -> list[Path]:
    """A file for each module: its proto, which states every tie, or else its text."""
    modules = {path.name.removesuffix(f"-{_ASSIGNMENT}"): path for path in folder.glob(f"*{_ASSIGNMENT}")}
    modules |= {path.name.removesuffix(".hlo.pb"): path for path in folder.glob(f"*{_PROTO}")}
    if not modules:
        raise ModelError(f"no file here is named *{_ASSIGNMENT} or *{_PROTO}")
    return sorted(modules.values())


def files_of(path: Path) -> list[Path]:
    """A proto, or a buffer assignment and its live ranges, given any text file of the module."""
    if path.suffix != ".txt":
        return [path]
    stem = _TEXT_ENDING.sub("", path.name)
    if stem.endswith("after_optimizations.txt"):
        stem = f"{path.stem}-"
    elif stem == path.name:
        return [path]
    ranges = path.with_name(stem + _RANGES)
    return [path.with_name(stem + _ASSIGNMENT), *([ranges] if ranges.exists() else [])]


def heaps_in(path: Path) -> list[Heap]:
    contents = [each.read_bytes() for each in files_of(path)]
    if path.suffix != ".txt" and LIVE_RANGES.encode() not in contents[0]:
        return read_heaps(contents[0])
    texts = ["\n".join(map(str.rstrip, each.decode("utf-8-sig", errors="replace").splitlines())) for each in contents]
    return read_text_heaps(texts[0], texts[-1])  # earlier versions of XLA write both into one file

"""Writing what a command was asked for, without losing what was there."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from itertools import product
from pathlib import Path

from snugfit import _core
from snugfit._adapter import real_path


def printable(text: str) -> str:
    """Names from a model must not steer the terminal."""
    return re.sub(r"[\0-\t\x0b-\x1f\x7f-\x9f\ud800-\udfff]", lambda found: f"\\x{ord(found[0]) & 0xFF:02x}", text)


def is_standard_output(path: Path) -> bool:
    return str(path) in ("-", "/dev/stdout", "/dev/fd/1")


def protect(sources: Iterable[Path], targets: Iterable[Path]) -> None:
    """Compares the files and not their names, so links are seen through."""
    for source, target in product(sources, targets):
        written = real_path(Path("/dev/stdout") if is_standard_output(target) else target)
        if source.is_file() and written.exists() and written.samefile(source):
            raise ValueError(f"writing {target} would overwrite the input: name another file")


def require_writable(paths: Iterable[Path]) -> None:
    for path in paths:
        _core.require_writable(os.fsencode(path))


def write_whole(path: Path, data: bytes) -> None:
    """As the native command does: a failure leaves the old file, and "-" is standard output."""
    _core.write_file(os.fsencode(path), data)

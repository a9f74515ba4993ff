"""Writing what a command was asked for, without losing what was there."""

from __future__ import annotations

import re
import tempfile
from collections.abc import Iterable
from itertools import product
from pathlib import Path

from snugfit._adapter import real_path


def printable(text: str) -> str:
    """Names from a model must not steer the terminal."""
    return re.sub(r"[\0-\t\x0b-\x1f\x7f-\x9f\ud800-\udfff]", lambda found: f"\\x{ord(found[0]) & 0xFF:02x}", text)


def protect(sources: Iterable[Path], targets: Iterable[Path]) -> None:
    """Compares the files and not their names, so links are seen through."""
    for source, target in product(sources, targets):
        written = real_path(target)
        if source.is_file() and written.exists() and written.samefile(source):
            raise ValueError(f"writing {target} would overwrite the input: name another file")


def write_whole(path: Path, data: bytes) -> None:
    """A failure leaves the old file."""
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(data)
            return
        target = real_path(path)
        with tempfile.TemporaryDirectory(dir=target.parent) as folder:
            draft = Path(folder, target.name)
            draft.write_bytes(data)
            draft.replace(target)
    except OSError as error:
        raise ValueError(f"cannot write {path}: {error.strerror}") from error

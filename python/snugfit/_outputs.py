"""Writing what a command was asked for, without losing what was there."""

from __future__ import annotations

import tempfile
from collections.abc import Iterable
from itertools import product
from pathlib import Path

from snugfit._adapter import real_path, refuse_to_overwrite


def protect(sources: Iterable[Path], targets: Iterable[Path]) -> None:
    for source, target in product(sources, targets):
        refuse_to_overwrite(source, target)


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

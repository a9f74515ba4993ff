"""Where a model comes from: a file, which is mapped and not read, or a message."""

from __future__ import annotations

import mmap
import os
from copy import deepcopy
from pathlib import Path
from typing import Any

from google.protobuf.message import DecodeError
from onnx import ModelProto

from snugfit import _core
from snugfit._adapter import ModelError, real_path, refuse_lfs_pointer
from snugfit.onnx._functions import inlined
from snugfit.onnx._weights import drop_weights


class Source:
    def __init__(self, model: ModelProto | str | os.PathLike[str]) -> None:
        self._model: ModelProto | Path = model
        self.folders: list[Path] = []
        """Of its external weights. Where the model is a link, a runtime may look beside it or beside its target."""
        if isinstance(model, str | os.PathLike):
            refuse_lfs_pointer(path := Path(model))
            self.folders = list(dict.fromkeys([path.parent, real_path(path).parent]))
            # Neither a pipe nor an empty file can be mapped.
            self._model = path if path.is_file() and path.stat().st_size else _parsed(path)

    def index(self, *, constant_defaults: bool) -> tuple[Any, ...]:
        if isinstance(self._model, Path):
            with self._model.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
                if (index := _index_of(data, constant_defaults=constant_defaults)) is not None:
                    return index
        model = self._copy()
        drop_weights(model)
        index = _index_of(inlined(model).SerializeToString(), constant_defaults=constant_defaults)
        if index is None:
            raise ModelError("its local functions cannot be inlined")
        return index

    def whole(self) -> ModelProto:
        """A copy with the weights that are not external, and with the nodes that the index has."""
        return inlined(self._copy())

    def _copy(self) -> ModelProto:
        return _parsed(self._model) if isinstance(self._model, Path) else deepcopy(self._model)


def _parsed(path: Path) -> ModelProto:
    try:
        return ModelProto.FromString(path.read_bytes())
    except DecodeError as error:
        raise ModelError("this is not a whole ONNX model") from error


def _index_of(data: object, *, constant_defaults: bool) -> tuple[Any, ...] | None:
    try:
        return _core.index_onnx(data, constant_defaults)
    except ValueError as error:
        raise ModelError(str(error)) from None

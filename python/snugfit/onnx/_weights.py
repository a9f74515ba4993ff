"""Constants. Only the small ones are read, since shapes are computed from those."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import product
from math import prod
from pathlib import Path

import numpy as np
from onnx import AttributeProto, ModelProto, TensorProto, checker, external_data_helper, helper, numpy_helper

from snugfit._adapter import real_path
from snugfit.onnx._facts import SMALL, Fact
from snugfit.onnx._graphs import graphs_by_path

_ELEMENT_OF_ATTRIBUTE = {
    AttributeProto.FLOAT: TensorProto.FLOAT,
    AttributeProto.FLOATS: TensorProto.FLOAT,
    AttributeProto.INT: TensorProto.INT64,
    AttributeProto.INTS: TensorProto.INT64,
    AttributeProto.STRING: TensorProto.STRING,
    AttributeProto.STRINGS: TensorProto.STRING,
}


def fact_of_constant(attribute: AttributeProto, folders: Sequence[Path]) -> Fact:
    """Of a Constant's attribute. `folders` may hold its external data."""
    if attribute.HasField("t"):
        return _fact_of_tensor(attribute.t, folders)
    if attribute.HasField("sparse_tensor"):
        return Fact(attribute.sparse_tensor.values.data_type, _lengths(attribute.sparse_tensor.dims))
    value = helper.get_attribute_value(attribute)
    fact = Fact(_ELEMENT_OF_ATTRIBUTE[attribute.type], np.shape(value))
    is_data = fact.element == TensorProto.STRING or np.size(value) > SMALL
    return fact if is_data else Fact(fact.element, fact.dims, np.array(value, fact.dtype))


def _lengths(dims: Sequence[int]) -> tuple[int | None, ...]:
    return tuple(length if length >= 0 else None for length in dims)


def _fact_of_tensor(tensor: TensorProto, folders: Sequence[Path]) -> Fact:
    fact = Fact(tensor.data_type, _lengths(tensor.dims))
    if tensor.data_type == TensorProto.STRING:
        return fact
    if tensor.data_location != TensorProto.EXTERNAL:
        return Fact(fact.element, fact.dims, numpy_helper.to_array(tensor))
    # Most models can be planned without their files of weights, so those need not be there.
    if tensor.external_data and (home := follow_links([tensor], folders)):
        with suppress(OSError, ValueError, checker.ValidationError):
            return Fact(fact.element, fact.dims, numpy_helper.to_array(tensor, os.fspath(home)))
    return fact


def follow_links(tensors: Iterable[TensorProto], folders: Sequence[Path]) -> Path | None:
    """Names their external files from the one of `folders` that really holds them, and returns that.

    In Hugging Face's cache, a model and its weights are links into another folder.
    """
    entries = [entry for tensor in tensors for entry in tensor.external_data if entry.key == "location"]
    for folder, home in product(folders, map(real_path, folders)):
        files = {name: real_path(folder / os.fsdecode(name)) for name in {entry.value for entry in entries}}
        if all(file.is_relative_to(home) and file.is_file() for file in files.values()):
            for entry in entries:
                entry.value = os.fspath(files[entry.value].relative_to(home))
            return home
    return None


def tensors_in(model: ModelProto) -> Iterator[TensorProto]:
    for _, graph in graphs_by_path(model.graph):
        yield from graph.initializer
        yield from (each.t for node in graph.node for each in node.attribute if each.HasField("t"))


def load_small_tensors(model: ModelProto, home: Path) -> None:
    """ONNX Runtime takes no shape from an external file."""
    for tensor in tensors_in(model):
        if prod(tensor.dims) <= SMALL and tensor.data_location == TensorProto.EXTERNAL:
            external_data_helper.load_external_data_for_tensor(tensor, os.fspath(home))


def drop_weights(model: ModelProto) -> None:
    for tensor in tensors_in(model):
        if prod(tensor.dims) > SMALL and tensor.data_location != TensorProto.EXTERNAL:
            tensor.CopyFrom(TensorProto(name=tensor.name, data_type=tensor.data_type, dims=tensor.dims))
            tensor.data_location = TensorProto.EXTERNAL

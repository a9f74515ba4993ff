"""Runs a model once in ONNX Runtime, to see the shapes that inference cannot tell."""

from __future__ import annotations

import json
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeAlias
from zipfile import BadZipFile

import numpy as np
from numpy.typing import ArrayLike, NDArray
from onnx import GraphProto, ModelProto, TensorProto, helper

from snugfit._adapter import ModelError
from snugfit.onnx._declared import Given, dim_names
from snugfit.onnx._facts import Fact, either_fact
from snugfit.onnx._graphs import all_nodes, attribute_of, graphs_by_path, operator_of
from snugfit.onnx._index import Index
from snugfit.onnx._source import Source
from snugfit.onnx._spans import high
from snugfit.onnx._weights import follow_links, load_small_tensors, tensors_in

Inputs: TypeAlias = "Mapping[str, ArrayLike] | str | os.PathLike[str]"

# Made-up inputs can keep a loop going for ever.
_MOST_SECONDS = 300
_PROBE = "snugfit probe "
_RANDOM = ("Bernoulli", "Multinomial", "RandomNormal", "RandomNormalLike", "RandomUniform", "RandomUniformLike")


class RunError(Exception):
    """The run showed no shapes."""


class Sample:
    def __init__(self, source: Source, index: Index, inputs: Inputs) -> None:
        self._source, self._index = source, index
        self.file = None if isinstance(inputs, Mapping) else Path(inputs)
        arrays = inputs if isinstance(inputs, Mapping) else _load(inputs)
        tensors = {index.names[tensor]: tensor for tensor in index.graph.inputs}
        if unknown := arrays.keys() - tensors.keys():
            raise ModelError(f"the sample has {min(unknown)!r}, but the model's inputs are: {', '.join(tensors)}")
        self.arrays = {tensors[name]: np.asarray(array) for name, array in arrays.items()}

    @property
    def description(self) -> str:
        made_up = set(self._index.graph.inputs) - self.arrays.keys() - self._index.defaults.keys()
        if not made_up:
            return "the sample inputs"
        return "the sample inputs, with ones for the others" if self.arrays else "made-up inputs (all ones)"

    def with_input_shapes(self, given: Given) -> Given:
        """Its arrays fix the shapes of their inputs, unless those are given."""
        dims: dict[str, int] = {}
        exact: dict[str, Sequence[int]] = {}
        for tensor, array in self.arrays.items():
            if (name := self._index.names[tensor]) not in given.largest:
                exact[name] = array.shape
                dims |= zip(dim_names(self._index, tensor), array.shape, strict=False)
        dims = {name: length for name, length in dims.items() if name.isidentifier()}
        return Given({**dims, **given.dims}, given.largest, {**exact, **given.exact})

    def shapes_in_run(self, inputs: Sequence[Fact], tensors: Sequence[int]) -> dict[int, Fact]:
        """Of those of `tensors` that the run makes. Raises `RunError`."""
        if find_spec("onnxruntime") is None:
            raise RunError("it needs ONNX Runtime: pip install onnxruntime")
        with tempfile.TemporaryDirectory(prefix="snugfit-") as name, _runner(name) as process:
            folder = Path(name)
            feeds = self._feeds(inputs)
            np.savez(folder / "inputs.npz", *feeds.values())
            model = self._probed(set(tensors))
            if home := follow_links(tensors_in(model), self._source.folders):
                load_small_tensors(model, home)
            (folder / "model.onnx").write_bytes(model.SerializeToString())
            del model
            _run(process, {"inputs": list(feeds), "weights": os.fspath(home or folder)})
            (profile,) = folder.glob("profile*")
            return _shapes_in(json.loads(profile.read_bytes()))

    def _feeds(self, inputs: Sequence[Fact]) -> dict[str, NDArray[Any]]:
        feeds = {}
        for tensor, fact in zip(self._index.graph.inputs, inputs, strict=True):
            name = self._index.names[tensor]
            if (array := self.arrays.get(tensor)) is not None:
                if not np.can_cast(array.dtype, fact.dtype, "same_kind"):
                    raise ModelError(f"the sample's {name!r} holds {array.dtype}, but the model takes {fact.dtype}")
                feeds[name] = array.astype(fact.dtype)
            elif tensor not in self._index.defaults:
                try:
                    feeds[name] = np.ones([*map(high, fact.shape)], fact.dtype)
                except MemoryError:
                    raise RunError(f"there is no room for {name!r}") from None
        return feeds

    def _probed(self, tensors: set[int]) -> ModelProto:
        """With a Shape node on each of `tensors`. The profile lists what these read, in subgraphs too."""
        model = self._source.whole()
        for at, node in enumerate(all_nodes(model.graph.node)):
            node.name = f"{node.op_type} {at}"
            if operator_of(node) in _RANDOM and attribute_of(node, "seed") is None:
                node.attribute.append(helper.make_attribute("seed", float(at)))
        messages: dict[str, GraphProto] = dict(graphs_by_path(model.graph))
        for graph in self._index.graphs:
            for tensor in sorted(tensors.intersection(graph.tensors)):
                name = f"{_PROBE}{tensor}"
                messages[graph.path].node.add(
                    op_type="Shape", name=name, input=[self._index.bare_names[tensor]], output=[name]
                )
        return model


def _load(path: str | os.PathLike[str]) -> dict[str, NDArray[Any]]:
    try:
        with Path(path).open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as arrays:
            return dict(arrays)
    except (BadZipFile, EOFError, ValueError) as error:
        raise ModelError(f"the sample {path} is not an .npz file of numbers, as numpy.savez writes: {error}") from error


@contextmanager
def _runner(folder: str) -> Iterator[subprocess.Popen[bytes]]:
    """A process of its own, since ONNX Runtime can crash on a damaged model."""
    command = [sys.executable, os.fspath(Path(__file__).with_name("_sample_process.py")), folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        try:
            yield process
        finally:
            process.kill()


def _run(process: subprocess.Popen[bytes], task: Mapping[str, object]) -> None:
    try:
        _, complaint = process.communicate(json.dumps(task).encode(), _MOST_SECONDS)
    except subprocess.TimeoutExpired:
        raise RunError(f"it took over {_MOST_SECONDS} seconds") from None
    if process.returncode < 0:
        raise RunError(f"ONNX Runtime was stopped: {signal.strsignal(-process.returncode)}")
    if process.returncode != 0:
        raise RunError(complaint.decode(errors="replace").strip().rpartition("\n")[2])


def _shapes_in(events: Sequence[Mapping[str, Any]]) -> dict[int, Fact]:
    if not any(event["name"] == "model_run" for event in events):  # it comes last
        raise RunError("the run has more steps than ONNX Runtime records")
    facts: dict[int, Fact] = {}
    for event in events:
        if not (event["name"].startswith(_PROBE) and event["name"].endswith("_kernel_time")):
            continue
        tensor = int(event["name"].removeprefix(_PROBE).partition("_")[0])
        ((kind, shape),) = event["args"]["input_type_shape"][0].items()
        fact = Fact(TensorProto.DataType.Value(kind.upper().removesuffix("X2")), tuple(shape))
        facts[tensor] = either_fact(facts.get(tensor, fact), fact)
    return {tensor: fact for tensor, fact in facts.items() if fact.is_bounded}

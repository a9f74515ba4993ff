"""Writes a model with its nodes in another order, and nothing else changed."""

from __future__ import annotations

import filecmp
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from onnx import GraphProto

from snugfit._adapter import ModelError, real_path
from snugfit.onnx._graphs import graphs_by_path
from snugfit.onnx._index import Graph, Index
from snugfit.onnx._source import Source


def reordered(source: Source, index: Index, nodes: Iterable[tuple[Graph, int]], target: Path) -> bytes:
    """External weights are copied to the target's folder, where a runtime will look for them."""
    orders: defaultdict[str, list[int]] = defaultdict(list)
    for graph, node in nodes:
        orders[graph.path].append(graph.positions[node])
    model = source.whole()
    messages = dict(graphs_by_path(model.graph))
    for graph in reversed(index.graphs):  # a node is copied with its bodies, so those go first
        _permute(messages[graph.path], graph, orders[graph.path])
    copies = [_copy_for(name, source.folders, target) for name in index.weight_files]
    for weights, copy in filter(None, copies):
        copy.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=copy.parent) as folder:
            Path(shutil.copyfile(weights, Path(folder, "weights"))).replace(copy)
    data: bytes = model.SerializeToString()
    return data


def _permute(message: GraphProto, graph: Graph, order: Sequence[int]) -> None:
    """Constants go first, but stay behind a node with subgraphs: its position is in the names of their tensors."""
    fixed = {graph.positions[node] for node in graph.control if graph.was_sorted}
    rank = {position: at for at, position in enumerate(order)}
    keys, barrier = [], -1
    for position in range(len(message.node)):
        barrier = rank[position] if position in fixed else barrier
        keys.append((rank.get(position, barrier + 0.5), position))
    nodes = [message.node[position] for _, position in sorted(keys)]
    message.ClearField("node")
    message.node.extend(nodes)


def _copy_for(name: str, folders: Sequence[Path], target: Path) -> tuple[Path, Path] | None:
    """The file of weights and its copy, unless that is there already."""
    copy = target.parent / name
    if real_path(copy) == real_path(target):
        raise ModelError(f"the model's weights are in {name}, so it needs another name")
    if real_path(target.parent) in map(real_path, folders[:1]):
        return None
    weights = next((folder / name for folder in folders if (folder / name).is_file()), None)
    if weights is None or Path(name).is_absolute() or ".." in Path(name).parts:
        raise ModelError(f"the weights in {name!r} are not in the model's folder, so they cannot go with it")
    if not (copy.exists() or copy.is_symlink()):
        return weights, copy
    if not filecmp.cmp(weights, copy, shallow=False):
        raise ModelError(f"the model's weights would replace {copy}, which differs: choose another folder")
    return None

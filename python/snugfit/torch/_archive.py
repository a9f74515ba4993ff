"""The graph in a .pt2 file, which is JSON in a zip. Its weights and examples, some of them pickles, are not opened."""

from __future__ import annotations

import io
import json
import re
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from snugfit._adapter import ModelError
from snugfit.torch._dataflow import arranged
from snugfit.torch._program import Body, Call, Program, Symbolic, TensorType

_GRAPH_ENTRY = re.compile(r"(?:.*/)?(?:models/([^/]+)|serialized_exported_program)\.json")
_DEFAULT_PROGRAM = "model"
_ELEMENT_SIZES = {
    dtype: size
    for size, dtypes in {
        1: (1, 2, 12, 29, 30, 31, 32, 33),
        2: (3, 6, 13, 28),
        4: (4, 7, 9, 34),
        8: (5, 8, 10, 35),
        16: (11,),
    }.items()
    for dtype in dtypes
}
_COMPLEX = (9, 10, 11)
_STRIDED, _KEYWORD = 7, 2
_WEIGHT_PATHS = {"parameter": "parameter_name", "buffer": "buffer_name", "tensor_constant": "tensor_constant_name"}


class Archive:
    def __init__(self, path: Path, name: str | None) -> None:
        self._path = path
        with zipfile.ZipFile(path) as archive:
            matches = filter(None, map(_GRAPH_ENTRY.fullmatch, archive.namelist()))
            entries = {match[1] or _DEFAULT_PROGRAM: match[0] for match in matches}
            if not entries:
                raise ModelError("this archive holds no exported program; write one with torch.export.save")
            name = name or (next(iter(entries)) if len(entries) == 1 else _DEFAULT_PROGRAM)
            if name not in entries:
                raise ModelError(f"choose one of the archive's programs with --program: {', '.join(entries)}")
            self._entry = entries[name]
            self._document = json.loads(archive.read(self._entry))
        module = self._document["graph_module"]
        weights = {
            spec["arg"]["name"]: spec[_WEIGHT_PATHS[kind]]
            for each in module["signature"]["input_specs"]
            for kind, spec in each.items()
            if kind in _WEIGHT_PATHS
        }
        ranges = {
            name: (each["min_val"], each["max_val"]) for name, each in self._document["range_constraints"].items()
        }
        self.program = Program(_body(module["graph"]), weights, ranges)

    def reordered(self, operators: Sequence[Call], waits: Mapping[Call, Call]) -> bytes:
        """The same archive, with its nodes in another order."""
        calls, module = self.program.body.calls, self._document["graph_module"]
        nodes = dict(zip(calls, module["graph"]["nodes"], strict=True))
        makers = {name: call for call in calls for name in call.results}
        order = arranged(calls, lambda call: [makers[name] for name in call.needs if name in makers], operators, waits)
        graph = module["graph"] | {"nodes": [nodes[call] for call in order]}
        text = json.dumps(self._document | {"graph_module": module | {"graph": graph}})
        contents = io.BytesIO()
        with zipfile.ZipFile(self._path) as source, zipfile.ZipFile(contents, "w") as target:
            for entry in source.infolist():
                data = text if entry.filename == self._entry else source.read(entry)
                target.writestr(zipfile.ZipInfo(entry.filename), data)
        return contents.getvalue()


def _body(graph: dict[str, Any]) -> Body:
    types = {name: _type(name, meta) for name, meta in graph["tensor_values"].items()}
    calls = [_call(node, types) for node in graph["nodes"]]
    return Body([*_names(graph["inputs"])], calls, [*_names(graph["outputs"])], types)


def _type(name: str, meta: dict[str, Any]) -> TensorType:
    if meta["layout"] != _STRIDED or meta["dtype"] not in _ELEMENT_SIZES:
        raise ModelError(f"the size of {name} is not known, since it is sparse or of an unknown type")
    device = meta["device"]
    return TensorType(
        meta["dtype"],
        _ELEMENT_SIZES[meta["dtype"]],
        device["type"] if device.get("index") is None else f"{device['type']}:{device['index']}",
        [*map(_size, meta["sizes"])],
        [*map(_size, meta["strides"])],
        _size(meta["storage_offset"]),
        meta["dtype"] in _COMPLEX,
    )


def _size(size: dict[str, Any]) -> int | Symbolic:
    if "as_int" in size:
        return int(size["as_int"])
    return Symbolic(size["as_expr"]["expr_str"], (size["as_expr"].get("hint") or {}).get("as_int"))


def _names(argument: object) -> Iterator[str]:
    """Of the values in an argument, however they are nested."""
    if isinstance(argument, dict):
        if isinstance(name := argument.get("name") or argument.get("as_name"), str):
            yield name
        else:
            yield from _names(list(argument.values()))
    elif isinstance(argument, list):
        for each in argument:
            yield from _names(each)


def _call(node: dict[str, Any], types: dict[str, TensorType]) -> Call:
    target = re.sub(r"^torch\.(?=sym_|_sym_)", "symbolic.", node["target"]).removeprefix("torch.ops.")
    stack = node["metadata"].get("nn_module_stack")
    call = Call(target, stack.rpartition(";")[2].split(",")[1] if stack else None, results=[*_names(node["outputs"])])
    for position, each in enumerate(node["inputs"]):
        ((form, value),) = each["arg"].items()
        name = each["name"] or str(position)
        if form == "as_graph":
            call.bodies.append(_body(value["graph"]))
        elif form in ("as_bool", "as_int", "as_float", "as_string"):
            call.settings[name] = value
        elif form != "as_ints":
            names = [*_names(value)]
            call.needs += names
            if tensors := [each for each in names if each in types]:
                call.tensors[name] = tensors
                call.keywords += [name] * (each.get("kind") == _KEYWORD)
    return call

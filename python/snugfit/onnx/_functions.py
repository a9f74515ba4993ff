"""Inlines local functions. ONNX's inliner skips those of another operator set, and forgets their defaults."""

from __future__ import annotations

from collections.abc import Iterable
from copy import deepcopy

import onnx
import onnx.inliner
from onnx import FunctionProto, ModelProto, NodeProto

from snugfit._adapter import ModelError
from snugfit.onnx._graphs import all_nodes, domain_of


def inlined(model: ModelProto) -> ModelProto:
    """Consumes the model."""
    if not model.functions:
        return model
    defined = {(each.domain, each.name, each.overload): each for each in model.functions}
    variants: dict[tuple[str, str, str], FunctionProto] = {}

    def bind(nodes: Iterable[NodeProto], omitted: set[str]) -> None:
        """Each call gets a copy of its function that fits the attributes it omits."""
        for node in all_nodes(nodes):
            for each in [each for each in node.attribute if each.ref_attr_name in omitted]:
                node.attribute.remove(each)
            if (function := defined.get((node.domain, node.op_type, node.overload))) is None:
                continue
            passed = {each.name for each in node.attribute}
            node.attribute.extend(each for each in function.attribute_proto if each.name not in passed)
            missing = set(function.attribute) - passed
            node.overload += str(sorted(missing))
            if (key := (node.domain, node.op_type, node.overload)) not in variants:
                variant = variants[key] = deepcopy(function)
                variant.overload = node.overload
                _adopt_operator_sets(variant, model)
                bind(variant.node, missing)

    bind(model.graph.node, set())
    del model.functions[:]
    model.functions.extend(variants.values())
    return onnx.inliner.inline_local_functions(model)


def _adopt_operator_sets(function: FunctionProto, model: ModelProto) -> None:
    versions = {domain_of(each.domain): each.version for each in model.opset_import}
    for own in function.opset_import:
        domain = domain_of(own.domain)
        if domain not in versions:
            model.opset_import.append(own)
        version = versions.setdefault(domain, own.version)
        for name in (node.op_type for node in all_nodes(function.node) if domain_of(node.domain) == domain):
            if _revision(name, own.version, domain) != _revision(name, version, domain):
                raise ModelError(
                    f"the function {function.name!r} uses {name} from operator set {own.version}, "
                    f"which differs from that in the model's set {version}"
                )
    del function.opset_import[:]


def _revision(name: str, version: int, domain: str) -> int | None:
    return onnx.defs.get_schema(name, version, domain).since_version if onnx.defs.has(name, version, domain) else None

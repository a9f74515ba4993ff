"""An opened model: its problem, and its plan in the model's own terms."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from onnx import TensorProto

from snugfit._adapter import Model, Outcome
from snugfit._problem import Problem
from snugfit.onnx._facts import Fact
from snugfit.onnx._header import header_of
from snugfit.onnx._in_place import InPlace
from snugfit.onnx._operators import Operators
from snugfit.onnx._reordered import reordered
from snugfit.onnx._sizing import sizes_of
from snugfit.onnx._spans import high

if TYPE_CHECKING:
    from snugfit._result import Result
    from snugfit.onnx._declared import Given
    from snugfit.onnx._index import Index
    from snugfit.onnx._sample import Sample
    from snugfit.onnx._source import Source

_MOST_NAMED = 6


class OnnxModel(Model):
    endings = (".onnx", ".h")

    def __init__(  # noqa: PLR0913
        self, source: Source, index: Index, given: Given, sample: Sample | None, *, in_place: bool, alignment: int
    ) -> None:
        self._source, self._index, self._in_place, self._alignment = source, index, in_place, alignment
        self._sizes = sizes_of(index, given, sample)
        self.problem, self._operators = self._translate(in_place=in_place)
        self.sources = [folder / name for folder in source.folders for name in index.weight_files]
        if sample and sample.file:
            self.sources.append(sample.file)
        self.notes = list(self._notes(sample))

    def _translate(self, *, in_place: bool) -> tuple[Problem, Operators]:
        sharing = InPlace(self._index, self._sizes.findings) if in_place else None
        operators = Operators(self._index.graph, sharing)
        problem = Problem(
            size=self._sizes.of_tensors,
            names=self._index.names,
            alignment=self._alignment,
            operators=operators.all,
            outputs=sorted({tensor for tensor in self._index.graph.outputs if tensor >= 0}),
            aliases=sharing.aliases if sharing else (),
        )
        return problem, operators

    def _notes(self, sample: Sample | None) -> Iterator[str]:
        if sample and (shapes := self._sampled_shapes()):
            listed = [f"{name}={'x'.join(map(str, shape))}" for name, shape in shapes.items()]
            more = f" and {len(listed) - _MOST_NAMED:,} more that --json lists" if listed[_MOST_NAMED:] else ""
            yield (
                f"the plan holds only for these shapes, which a run in ONNX Runtime on {sample.description} gave: "
                f"{', '.join(listed[:_MOST_NAMED])}{more}. "
                "Give real inputs with --sample, or the largest shapes with --shape."
            )
        for path, fault in self._sizes.findings.faults.items():
            if fault:
                yield f"the plan holds only if {path.removesuffix('/')} is not taken, since {fault}"
        if not all(graph.was_sorted for graph in self._index.graphs):
            yield "the file has nodes before those that they need; the plan is for the order that --json lists"

    def _sampled_shapes(self) -> dict[str, list[int]]:
        return {self._index.names[tensor]: _lengths(fact) for tensor, fact in self._sizes.sampled.items()}

    def remedies(self) -> Mapping[str, Problem]:
        return {} if self._in_place else {"--in-place": self._translate(in_place=True)[0]}

    def outcome(self, result: Result) -> Outcome:
        assert result.offsets is not None
        names, listed = self._index.names, range(len(self._operators.all))
        offsets = result.offsets.tolist()
        order = listed if result.order is None else result.order.tolist()
        nodes = list(self._operators.nodes_in(order))
        figures = {
            "status": result.status,
            "peak": result.peak,
            "lower_bound": result.lower_bound,
            "alignment": self._alignment,
            "in_place": self._in_place,
            "sampled_shapes": self._sampled_shapes(),
            "notes": self.notes,
            "offsets": dict(zip(names, offsets, strict=True)),
            "tensors": self._tensors(offsets),
            "node_order": [names[tensor] for graph, node in nodes for tensor in graph.writes[node][:1]],
        }
        headline = (
            f"{result.status}: {len(names):,} tensors in {result.peak:,} bytes "
            f"(lower bound {result.lower_bound:,}; {sum(self.problem.size):,} with no reuse)"
        )
        return Outcome(
            headline,
            list(self._lines(offsets, is_reordered=list(order) != list(listed))),
            figures,
            {
                ".onnx": lambda path: reordered(self._source, self._index, nodes, path),
                ".h": lambda path: header_of(figures, path.stem),
            },
        )

    def _tensors(self, offsets: list[int]) -> dict[str, dict[str, Any]]:
        names, findings = self._index.names, self._sizes.findings
        described = {
            fact: {"size": fact.size or 0, "type": TensorProto.DataType.Name(fact.element), "shape": _lengths(fact)}
            | ({"varies": True} if fact.shape_varies else {})
            for fact in set(findings.facts)
        }
        tensors = [{"offset": offset, **described[fact]} for offset, fact in zip(offsets, findings.facts, strict=True)]
        for tensor in findings.unsteady:
            tensors[tensor]["varies"] = True
        for view, base, _ in self.problem.aliases:
            tensors[view]["view_of"] = names[base]
        return dict(zip(names, tensors, strict=True))

    def _lines(self, offsets: list[int], *, is_reordered: bool) -> Iterator[tuple[str, str]]:
        if self._in_place:
            entries: Any = (each.in_place for each in self._operators.all)
            shared = (any(offsets[row.buffer] == offsets[row.other] for row in rows) for rows in entries)
            yield "in place", f"{len(self.problem.aliases):,} views, and {sum(shared):,} results over an operand"
        if self._sizes.sampled:
            yield "shapes", "the plan holds only for those of one sample run"
        if is_reordered:
            yield "nodes", "the plan holds only in the new order, which a model written with --output has"


def _lengths(fact: Fact) -> list[int]:
    return [*map(high, fact.shape)]

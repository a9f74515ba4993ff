"""A plan as a C header."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any

from onnx import TensorProto

# Any other byte could end a string, splice a line or start a trigraph.
_NOT_PLAIN = re.compile(rb"[^A-Za-z0-9 _.,:;#/()\[\]+=-]")

_TEMPLATE = """\
/* A memory plan, written by Snugfit. */
#ifndef {PREFIX}_PLAN_H
#define {PREFIX}_PLAN_H

#include <stdint.h>

#define {PREFIX}_ARENA_SIZE {peak}
#define {PREFIX}_ARENA_ALIGNMENT {alignment}
#define {PREFIX}_TENSOR_COUNT {tensor_count}
#define {PREFIX}_NODE_COUNT {node_count}
/* If 1, an element-wise operator may get the same address for its result as for an operand. */
#define {PREFIX}_IN_PLACE {in_place}
/* Unless 0, the plan holds only for runs in which the tensors marked as sampled have the shapes below. */
#define {PREFIX}_SAMPLED_COUNT {sampled_count}

struct {prefix}_tensor {{
  const char *name; /* in UTF-8 */
  uint64_t offset;
  uint64_t size;
  int32_t type; /* as in ONNX's TensorProto.DataType; 0 if no run makes the tensor */
  int32_t rank;
  const int64_t *shape; /* the largest */
  int32_t view_of;      /* the tensor whose bytes it is, or -1 */
  int32_t sampled;
}};

/* Each table ends with an entry that does not count. */
static const int64_t {prefix}_lengths[] = {{
{lengths}  0}};

static const struct {prefix}_tensor {prefix}_tensors[] = {{
{tensors}  {{0, 0, 0, 0, 0, 0, -1, 0}}}};

/* The first result of each node but the Constants, in the order in which the nodes must run. */
static const int32_t {prefix}_node_order[] = {{
{order}  -1}};

#endif
"""


def header_of(plan: Mapping[str, Any], stem: str) -> bytes:
    """Of the figures that --json prints. The names in it start with `stem`, as far as C allows."""
    prefix = re.sub(r"[^a-z0-9]+", "_", stem.lower()).strip("_")
    prefix = prefix if prefix[:1].isalpha() else f"model_{prefix}".rstrip("_")
    tensors = plan["tensors"]
    position = {name: at for at, name in enumerate(tensors)}
    shapes = list(dict.fromkeys(tuple(each["shape"]) for each in tensors.values()))
    start = dict(zip(shapes, accumulate(map(len, shapes), initial=0), strict=False))
    rows = [
        [
            _literal(name),
            each["offset"],
            each["size"],
            TensorProto.DataType.Value(each["type"]),
            len(each["shape"]),
            f"{prefix}_lengths + {start[tuple(each['shape'])]}",
            position.get(each.get("view_of"), -1),
            int(name in plan["sampled_shapes"]),
        ]
        for name, each in tensors.items()
    ]
    text = _TEMPLATE.format(
        PREFIX=prefix.upper(),
        prefix=prefix,
        peak=plan["peak"],
        alignment=plan["alignment"],
        tensor_count=len(tensors),
        node_count=len(plan["node_order"]),
        in_place=int(plan["in_place"]),
        sampled_count=len(plan["sampled_shapes"]),
        lengths="".join(f"  {_joined(shape)},\n" for shape in shapes if shape),
        tensors="".join(f"  {{{_joined(row)}}},\n" for row in rows),
        order="".join(f"  {position[name]},\n" for name in plan["node_order"]),
    )
    return text.encode()


def _joined(values: Sequence[object]) -> str:
    return ", ".join(map(str, values))


def _literal(text: str) -> str:
    escaped = _NOT_PLAIN.sub(lambda found: b"\\%03o" % found[0][0], text.encode())
    return f'"{escaped.decode()}"'

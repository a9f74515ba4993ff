"""The adapter's own flags."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import Any

from snugfit._adapter import alignment_in

DEFAULT_ALIGNMENT = 64


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--dim", type=_dim, action="append", default=[], metavar="NAME=N", help="bind a dimension")
    for flag, meaning in (("--shape", "the largest shape that it takes"), ("--exact-shape", "the only one")):
        parser.add_argument(flag, type=_shape, action="append", default=[], metavar="TENSOR=NxM", help=meaning)
    runs = parser.add_mutually_exclusive_group()
    runs.add_argument("--sample", type=Path, metavar="FILE.npz", help="inputs, for their shapes and for any run")
    runs.add_argument("--no-sample", action="store_true", help="refuse to take any shape from a run")
    parser.add_argument("--constant-defaults", action="store_true", help="no caller overrides an initializer")
    parser.add_argument("--in-place", action="store_true", help="views and element-wise results share their operands")
    parser.add_argument(
        "--alignment", type=alignment_in, default=DEFAULT_ALIGNMENT, metavar="BYTES", help="default: %(default)s"
    )


def keywords_of(arguments: argparse.Namespace) -> dict[str, Any]:
    return {
        "dims": dict(arguments.dim),
        "shapes": dict(arguments.shape),
        "exact_shapes": dict(arguments.exact_shape),
        "sample": arguments.sample or not arguments.no_sample,
        "constant_defaults": arguments.constant_defaults,
        "in_place": arguments.in_place,
        "alignment": arguments.alignment,
    }


def _shape(text: str) -> tuple[str, list[int]]:
    name, _, lengths = text.rpartition("=")
    parts = lengths.lower().replace(",", "x").split("x") if lengths else []
    if not name or not all(part.strip().isdecimal() for part in parts):
        raise argparse.ArgumentTypeError(f"expected a name, '=' and whole numbers, not {text!r}")
    return name.strip(), [int(part) for part in parts]


def _dim(text: str) -> tuple[str, int]:
    name, lengths = _shape(text)
    if len(lengths) != 1:
        raise argparse.ArgumentTypeError(f"expected one length, not {text!r}")
    return name, lengths[0]

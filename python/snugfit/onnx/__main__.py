"""Plans one arena for the activations of an ONNX model."""

from __future__ import annotations

import argparse
from pathlib import Path

from snugfit import Options, dump
from snugfit._adapter import lay_out, refuse_to_overwrite, run_command
from snugfit.onnx import DEFAULT_ALIGNMENT, problem
from snugfit.onnx._weights import external_files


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


def _command(arguments: argparse.Namespace, options: Options) -> tuple[str, dict[str, object]]:
    tensors = problem(
        arguments.input,
        dims=dict(arguments.dim),
        shapes=dict(arguments.shape),
        exact_shapes=dict(arguments.exact_shape),
        constant_defaults=arguments.constant_defaults,
        alignment=arguments.alignment,
    )
    if arguments.dump:
        for weights in external_files(arguments.input) if arguments.input.is_file() else ():
            refuse_to_overwrite(weights, arguments.dump)
        dump(arguments.dump, tensors)
    layout = lay_out(tensors, options)
    result = layout.result
    summary = (
        f"{result.status}: {len(layout.offsets):,} tensors in {layout.peak:,} bytes "
        f"(lower bound {result.lower_bound:,}; {sum(tensors.size):,} with no reuse)"
    )
    offsets = dict(zip(tensors.names or (), layout.offsets, strict=True))
    return summary, {
        "status": result.status,
        "peak": layout.peak,
        "lower_bound": result.lower_bound,
        "offsets": offsets,
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m snugfit.onnx", description=__doc__)
    parser.add_argument("input", type=Path, help="an .onnx model")
    parser.add_argument("--dim", type=_dim, action="append", default=[], metavar="NAME=N", help="bind a dimension")
    for flag, meaning in (("--shape", "the largest shape that it takes"), ("--exact-shape", "the only one")):
        parser.add_argument(flag, type=_shape, action="append", default=[], metavar="TENSOR=NxM", help=meaning)
    parser.add_argument("--constant-defaults", action="store_true", help="no caller overrides an initializer")
    parser.add_argument(
        "--alignment", type=int, default=DEFAULT_ALIGNMENT, metavar="BYTES", help="default: %(default)s"
    )
    parser.add_argument("--dump", type=Path, metavar="FILE", help="write the problem for `snugfit solve`")
    run_command(parser, _command)

"""Prints a row of the table in docs/onnx.md: ONNX Runtime's arena for a model, and Snugfit's with each flag.

Usage: python -m bench.onnx_arenas MODEL [--dim NAME=N ...]
"""

import argparse
import os
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from onnx import TensorProto, helper

import snugfit
import snugfit.onnx
from bench.report import count, row

INFO, ERRORS = 1, 3
SAME_AS_REQUESTED = 1


def memory_pattern(model: Path, inputs: Mapping[str, Mapping[str, Any]], given: Path | None, saved: Path | None) -> int:
    """ONNX Runtime plans one block in a first run, and allocates it as the second starts. Only its log says so."""
    options = onnxruntime.SessionOptions()
    options.add_session_config_entry("session.use_env_allocators", "1")
    options.log_severity_level = ERRORS
    if saved:
        options.optimized_model_filepath = os.fspath(saved)
    session = onnxruntime.InferenceSession(model, options)
    feeds = dict(np.load(given)) if given else {}
    for name in {each.name for each in session.get_inputs()} - feeds.keys():
        kind = helper.tensor_dtype_to_np_dtype(TensorProto.DataType.Value(inputs[name]["type"]))
        feeds[name] = np.ones(inputs[name]["shape"], kind)
    emptying = onnxruntime.RunOptions()
    emptying.add_run_config_entry("memory.enable_memory_arena_shrinkage", "cpu:0")
    session.run(None, feeds, emptying)
    with tempfile.TemporaryFile() as log:
        standard_error = os.dup(2)
        os.dup2(log.fileno(), 2)
        onnxruntime.set_default_logger_severity(INFO)
        session.run(None, feeds, emptying)
        onnxruntime.set_default_logger_severity(ERRORS)
        os.dup2(standard_error, 2)
        log.seek(0)
        return int(re.findall(rb"\(requested\) num_bytes: (\d+)", log.read())[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("--save", type=Path, metavar="FILE", help="write the model as ONNX Runtime optimises it")
    snugfit.onnx.add_arguments(parser)
    arguments = parser.parse_args()
    keywords = snugfit.onnx.keywords_of(arguments)

    plain = snugfit.onnx.open_model(arguments.model, **keywords)
    shared = plain.remedies()["--in-place"]
    results = [snugfit.solve(plain.problem), *(snugfit.solve(shared, reorder=on) for on in (False, True))]
    tensors: Any = plain.outcome(results[0]).figures["tensors"]

    # An arena that keeps nothing between runs, so that it logs the block.
    onnxruntime.disable_telemetry_events()
    memory = onnxruntime.OrtMemoryInfo(
        "Cpu", onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR, 0, onnxruntime.OrtMemType.DEFAULT
    )
    onnxruntime.create_and_register_allocator(
        memory, onnxruntime.OrtArenaCfg({"arena_extend_strategy": SAME_AS_REQUESTED})
    )
    theirs = memory_pattern(arguments.model, tensors, arguments.sample, arguments.save)
    ours = (f"{count(each.peak or 0)} ({each.status}, {each.seconds:.2f} s)" for each in results)
    row(arguments.model.stem, count(theirs), *ours)


if __name__ == "__main__":
    main()

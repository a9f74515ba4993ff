"""A script that runs the model in the folder that it is given, and leaves ONNX Runtime's profile there.

It waits for its task on standard input, so that it can be started before the model is ready.
"""

import json
import os
import sys
from pathlib import Path

import numpy as np
import onnxruntime

_FATAL_ONLY = 4


def _run(folder: Path) -> None:
    task = json.load(sys.stdin)
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    # This order runs each probe at once, so that its tensor can be freed.
    options.execution_order = onnxruntime.ExecutionOrder.PRIORITY_BASED
    options.enable_profiling, options.profile_file_prefix = True, str(folder / "profile")
    options.log_severity_level = _FATAL_ONLY
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.add_session_config_entry("session.disable_prepacking", "1")
    options.add_session_config_entry("session.model_external_initializers_file_folder_path", task["weights"])
    model = (folder / "model.onnx").read_bytes()
    session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"], enable_fallback=0)
    with np.load(folder / "inputs.npz") as arrays:
        session.run(None, dict(zip(task["inputs"], arrays.values(), strict=True)))
    session.end_profiling()
    os._exit(0)  # taking the session apart is slow


if __name__ == "__main__":
    try:
        _run(Path(sys.argv[1]))
    except Exception as error:
        sys.exit(" ".join(str(error).split()))

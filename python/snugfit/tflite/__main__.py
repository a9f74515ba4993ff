"""Embeds a memory plan in a TensorFlow Lite model, and measures its arena in TFLite Micro."""

from __future__ import annotations

import argparse
import sys
import tempfile
from pathlib import Path

from snugfit import Options
from snugfit._adapter import real_path, run_command
from snugfit.tflite import plan


def _write_whole(path: Path, data: bytes) -> None:
    """A failure leaves the old file."""
    if path.exists() and not path.is_file():
        path.write_bytes(data)
        return
    path = real_path(path)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        draft.write_bytes(data)
        draft.replace(path)


def _command(arguments: argparse.Namespace, options: Options) -> tuple[str, dict[str, object]]:
    planned = plan(arguments.input.read_bytes(), **options)
    try:
        _write_whole(arguments.output, planned.model)
    except OSError as error:
        raise ValueError(f"cannot write {arguments.output}: {error.strerror}") from error
    count = sum(offset >= 0 for offset in planned.offsets)
    summary = f"{count:,} tensors planned in {planned.peak:,} bytes (lower bound {planned.lower_bound:,})"
    if planned.not_measured:
        summary += "\nThese figures count stored shapes. The runtime places any tensor whose size is not certain."
        print(f"warning: the arena was not measured, since {planned.not_measured}", file=sys.stderr)
    else:
        summary += f"\narena: {planned.arena:,} bytes; with the runtime's own planner, {planned.runtime_arena:,}"
    return summary, {name: value for name, value in vars(planned).items() if name != "model"}


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m snugfit.tflite", description=__doc__)
    parser.add_argument("input", type=Path, help="a .tflite model")
    parser.add_argument("output", type=Path, help="where to write it with the plan")
    run_command(parser, _command)

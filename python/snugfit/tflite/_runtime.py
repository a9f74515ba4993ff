"""Asks the real runtime about models. It runs in a child process, since it reports on standard error and may abort."""

from __future__ import annotations

import json
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

from snugfit._adapter import ModelError


class NotLoadedError(ModelError):
    """The runtime refused the model in an orderly way, as it does one with a custom operator."""


class Runtime:
    def __init__(self, probe: subprocess.Popen[bytes], log: IO[bytes]) -> None:
        self._probe = probe
        self._log = log

    def ask(self, question: str, model: bytes, arena: int) -> Any:  # noqa: ANN401
        """The questions are the functions of `_probe`."""
        questions, answers = self._probe.stdin, self._probe.stdout
        assert questions and answers
        self._log.seek(0)
        self._log.truncate()
        with suppress(BrokenPipeError):
            questions.write(pickle.dumps((question, model, arena)))
            questions.flush()
        line = answers.readline()
        reply = json.loads(line) if line.endswith(b"\n") else {}
        if "answer" in reply:
            return reply["answer"]
        self._log.seek(0)
        said = self._log.read().decode(errors="replace").strip().splitlines()
        if reply:
            raise NotLoadedError(f"TFLite Micro does not load it: {(said or [reply['refusal']])[0].strip()}")
        cause = said[-1].strip() if said else f"exit status {self._probe.wait()}"
        raise ModelError(f"the model crashes TFLite Micro, so it is probably damaged: {cause}")


@contextmanager
def started_runtime() -> Iterator[Runtime]:
    """It starts up while the caller works."""
    command = [sys.executable, "-m", "snugfit.tflite._probe"]
    with tempfile.TemporaryFile(buffering=0) as log:
        probe = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log)
        try:
            yield Runtime(probe, log)
        finally:
            probe.kill()
            with suppress(BrokenPipeError):
                probe.communicate()

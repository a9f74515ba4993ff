"""Asks the real runtime about models. It runs in a child process, since it reports on standard error and may abort."""

from __future__ import annotations

import faulthandler
import gc
import os
import pickle
import signal
import tempfile
import traceback
from collections.abc import Callable
from typing import IO, NoReturn, TypeVar

from snugfit._adapter import ModelError

_Answer = TypeVar("_Answer")


class NotLoadedError(ModelError):
    """The runtime refused the model in an orderly way, as it does one with a custom operator."""


def in_child(question: Callable[[], _Answer]) -> _Answer:
    """A fork has the modules and the model already. A new interpreter would take a hundred times as long."""
    with tempfile.TemporaryFile() as log, tempfile.TemporaryFile() as reply:
        if (child := os.fork()) == 0:
            _answer(question, log, reply)
        try:
            status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        except KeyboardInterrupt:
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
            raise
        reply.seek(0)
        answer: _Answer | RuntimeError | None = None if status else pickle.load(reply)
        if answer is not None and not isinstance(answer, RuntimeError):
            return answer
        log.seek(0)
        said = [line.strip() for line in log.read().decode(errors="replace").strip().splitlines()]
    if answer:
        raise NotLoadedError(f"TFLite Micro does not load it: {said[0] if said else answer}")
    cause = said[-1] if said else f"exit status {status}"
    raise ModelError(f"the model crashes TFLite Micro, so it is probably damaged: {cause}")


def _answer(question: Callable[[], object], log: IO[bytes], reply: IO[bytes]) -> NoReturn:
    """Nothing of the parent's may run here: no handler, no finaliser, and none of its callers."""
    try:
        gc.disable()
        faulthandler.disable()
        os.dup2(log.fileno(), 2)
        try:
            answer = question()
        except RuntimeError as error:
            answer = error
        pickle.dump(answer, reply)
        reply.flush()
        os._exit(0)
    except BaseException as error:
        os.write(2, traceback.format_exception_only(error)[-1].encode())
    finally:
        os._exit(1)

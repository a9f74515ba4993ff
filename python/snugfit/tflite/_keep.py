"""Finds the tensor that a user asks to keep."""

from __future__ import annotations

import difflib

from snugfit._adapter import ModelError
from snugfit.tflite._file import File


def tensor_named(file: File, name: str | int) -> int:
    """Takes a tensor's index, its stored name, or its id in the problem."""
    main = file.subgraphs[0]
    names = {at: file.tensors[at].short_name for at in main.tensors}
    found = [at for at in main.tensors if name in (file.tensors[at].name, f"{names[at]}#{at}")]
    found = found or [at for at in main.tensors if str(name) == str(at) or name == names[at]]
    filled = {*main.inputs, *main.outputs, *(at for operator in main.operators for at in operator.outputs)}
    usable = [at for at in found if at in filled]
    if len(usable) == 1:
        return usable[0]
    if usable:
        raise ModelError(f"cannot keep {name!r}: it names the tensors {', '.join(map(str, usable[:9]))}; give an index")
    if found:
        raise ModelError(f"cannot keep {name!r}: it is no input, and no operator writes it")
    close = difflib.get_close_matches(str(name), [names[at] for at in filled if at >= 0], n=1)
    advice = f"; did you mean {close[0]!r}?" if close else ""
    raise ModelError(f"cannot keep {name!r}: the main subgraph has no such tensor{advice}")

"""`snugfit solve model.onnx` and its like.

The native command hands its command line to `main`, which reads the model and runs that command again on the problem.
Only the flags that a model changes are read here.
"""

from __future__ import annotations

import argparse
import json
import os
import signal
import subprocess
import sys
import tempfile
from array import array
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

from snugfit import _core
from snugfit._adapter import Model, blaming_model
from snugfit._files import dump
from snugfit._outputs import is_standard_output, printable, protect, require_writable, write_whole
from snugfit._problem import Problem
from snugfit._remedies import advice, is_too_large, remedies_that_fit
from snugfit._result import Result

_ERROR, _UNKNOWN = 2, 3
_WITHOUT_PLAN = (1, _UNKNOWN)
_INTERRUPTS = (signal.SIGINT, signal.SIGTERM)


class _Terminated(KeyboardInterrupt):
    """Unwinding removes the temporary files, and ends the adapter's child processes."""


def _terminate(*_: object) -> NoReturn:
    raise _Terminated


def main(native: str, adapter: str, command: str, source: str, *words: str) -> NoReturn:
    try:
        signal.signal(signal.SIGTERM, _terminate)
        with tempfile.TemporaryDirectory(prefix="snugfit-") as scratch:
            status = _run([native, command], adapter, Path(source), words, Path(scratch))
            sys.stdout.flush()
    except (OSError, ValueError, OverflowError, ImportError, MemoryError) as error:
        if isinstance(error, OSError) and error.filename:
            _say("error", f"{error.filename}: {error.strerror}")
        else:
            _say("error", f"{source}: {str(error) or 'out of memory'}")
        status = _ERROR
    except KeyboardInterrupt as interrupt:
        status = -(signal.SIGTERM if isinstance(interrupt, _Terminated) else signal.SIGINT)
    for each in _INTERRUPTS:
        signal.signal(each, signal.SIG_DFL)
    if status < 0:
        signal.raise_signal(-status)
    # Taking an adapter's libraries apart can take longer than the planning did.
    os._exit(status)


def _say(kind: str, text: str) -> None:
    print(f"snugfit: {kind}: {printable(text)}", file=sys.stderr, flush=True)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ValueError(f"{message} (see --help)")


def _run(native: list[str], adapter_name: str, source: Path, words: Sequence[str], scratch: Path) -> int:
    adapter = import_module(f"snugfit.{adapter_name}")
    parser = _Parser(usage=argparse.SUPPRESS, add_help=False, allow_abbrev=False)
    adapter.add_arguments(parser.add_argument_group("For this kind of model"))
    for names in (["-h", "--help"], ["--json"], ["--reorder"], ["--no-explain"]):
        parser.add_argument(*names, action="store_true", help=argparse.SUPPRESS)
    for names in (["-o", "--output"], ["--over-capacity"], ["--summary"]):
        parser.add_argument(*names, type=Path, action="append", default=[], help=argparse.SUPPRESS)
    for names in (["-c", "--capacity"], ["--title"], ["--note"], ["--hints"]):
        parser.add_argument(*names, help=argparse.SUPPRESS)
    parser.set_defaults(input=source, dump=None)
    arguments, others = parser.parse_known_args(words)
    if arguments.help:
        status = subprocess.call([*native, "--help"])
        print(parser.format_help(), end="")
        return status
    if arguments.capacity is not None:
        try:
            arguments.capacity = _core.parse_capacity(os.fsencode(arguments.capacity))
        except ValueError as error:
            parser.error(f"--capacity: {error}")
    if arguments.summary and native[1] != "solve":
        parser.error("only solve takes --summary")

    model = _open(adapter, arguments, others)
    for note in model.notes:
        _say("note", note)
    problem_file = scratch / f"{printable(source.absolute().stem)}.json"
    with blaming_model():
        dump(problem_file, model.problem)

    arguments.reorder &= native[1] != "check"  # a plan states its own order
    line = [*native, str(problem_file), *_passed_on(arguments, model), *(word for word in others if word != "--")]
    if native[1] == "solve":
        return _solve(line, model, arguments, scratch)
    if native[1] == "report" and arguments.title is None:
        line.append(f"--title={source.absolute().name}")
    notes = _notes_on_capacity(model, arguments, with_advice=native[1] == "report")
    shown = [printable(note[:1].upper() + note[1:].rstrip(".") + ".") for note in (*model.notes, *notes)]
    shown += [arguments.note] if arguments.note else []
    if arguments.note or (shown and native[1] == "report"):
        line.append("--note=" + "\n".join(shown))
    status, _ = _call([*line, *(f"--output={path}" for path in arguments.output)])
    for note in notes:
        _say("note", note)
    return status


def _open(adapter: ModuleType, arguments: argparse.Namespace, others: Sequence[str]) -> Model:
    """With the checks of files that the native command cannot make, since it sees only copies."""
    for word in filter(None, [*others, arguments.hints]):
        if _core.model_adapter(os.fsencode(word)):
            raise ValueError(f"{word} is a second model; a plan is the .json file that solve --output writes")
    targets = [*arguments.output, *arguments.over_capacity, *arguments.summary]
    require_writable(targets)
    model: Model = adapter.open_model(arguments.input, **adapter.keywords_of(arguments))
    protect([arguments.input, *model.sources], targets)
    if arguments.hints:  # only a plan may replace the one that it started from
        own_files = [path for path in arguments.output if path.suffix.lower() in model.endings]
        protect([Path(arguments.hints)], [*own_files, *arguments.summary])
    return model


def _notes_on_capacity(model: Model, arguments: argparse.Namespace, *, with_advice: bool) -> list[str]:
    """They are worked out ahead of the command, so that a report can show them."""
    if arguments.capacity is None:
        beside = f"the runtime needs {model.overhead:,} bytes for itself, beside the tensors"
        return [beside] if model.overhead else []
    notes = [_overhead_sentence(model, arguments.capacity)] if model.overhead else []
    if with_advice and is_too_large(model, arguments.capacity, reordered=arguments.reorder):
        fitting = remedies_that_fit(model, arguments.capacity, reordered=arguments.reorder)
        notes += [f"the model fits {advice(fitting)}"] if fitting else []
    return notes


def _passed_on(arguments: argparse.Namespace, model: Model) -> list[str]:
    """The native flags that were read here, but for --output."""
    switches = {"--json": arguments.json, "--reorder": arguments.reorder, "--no-explain": arguments.no_explain}
    words = [name for name, given in switches.items() if given]
    words += [f"--over-capacity={path}" for path in arguments.over_capacity]
    texts = {"--title": arguments.title, "--hints": arguments.hints}
    words += [f"{name}={text}" for name, text in texts.items() if text is not None]
    if arguments.capacity is not None:
        words.append(f"--capacity={max(arguments.capacity - model.overhead, 0)}")
    return words


def _call(line: list[str], stdout: int | None = None) -> tuple[int, bytes]:
    """The native command answers Ctrl-C with its best plan, which must then still be written."""
    early: list[int] = []
    handlers = [signal.signal(each, lambda number, _: early.append(number)) for each in _INTERRUPTS]
    with subprocess.Popen(line, stdout=stdout, close_fds=False) as child:
        for each in _INTERRUPTS:
            signal.signal(each, lambda number, _: child.send_signal(number))
        for number in early:
            child.send_signal(number)
        printed, _ = child.communicate()
    for each, handler in zip(_INTERRUPTS, handlers, strict=True):
        signal.signal(each, handler)
    return child.returncode, printed


def _solve(line: list[str], model: Model, arguments: argparse.Namespace, scratch: Path) -> int:
    for path in arguments.output:
        if path.suffix.lower() not in (*model.endings, ".json", ""):
            raise ValueError(f"the name of the output must end in {' or '.join(sorted({*model.endings, '.json'}))}")
    plan_file, summary_file = scratch / "plan", scratch / "summary"
    status, printed = _call([*line, f"--output={plan_file}", f"--summary={summary_file}"], subprocess.PIPE)
    if not summary_file.exists():
        return status
    if any(map(is_standard_output, arguments.over_capacity)):
        sys.stdout.buffer.write(printed)
        printed = b""
    figures = json.loads(summary_file.read_bytes())
    rows = printed.decode(errors="replace").splitlines()
    capacity = arguments.capacity
    lines = [("overhead", _overhead_sentence(model, capacity))] if capacity is not None and model.overhead else []
    figures |= {"capacity": capacity, "overhead": model.overhead}

    if plan_file.exists():
        plan = plan_file.read_bytes()
        outcome = model.outcome(_result_of(model.problem, json.loads(plan), figures))
        figures = {**figures, **{key: value for key, value in outcome.figures.items() if key not in figures}}
        lines += outcome.lines
        for warning in outcome.warnings:
            _say("warning", warning)
        if capacity is not None and (outcome.measured or 0) > capacity:
            status, figures["status"] = _UNKNOWN, "unknown"
            rows[:1] = [_row("status", f"unknown (with this plan, the runtime needs {outcome.measured:,} bytes)")]
        else:
            for path in arguments.output:
                own = outcome.files.get(path.suffix.lower())
                write_whole(path, own(path) if own else plan)
    if status in _WITHOUT_PLAN and capacity is not None and not arguments.no_explain and figures["stop"] != "cancelled":
        figures["fits_with"] = fitting = remedies_that_fit(model, capacity, reordered=arguments.reorder)
        lines += [("fits", advice(fitting))] if fitting else []
        rows = [row for row in rows if not (row.startswith("reorder ") and "--reorder" in fitting)]

    as_json = json.dumps(figures, separators=(",", ":")) if arguments.json or arguments.summary else ""
    for path in arguments.summary:
        write_whole(path, f"{as_json}\n".encode())
    # They go above the time, which ends the summary but for the table of --stats.
    end = next((at for at, row in enumerate(rows) if row.startswith("time ")), len(rows))
    rows[end:end] = [_row(*each) for each in lines]
    takes_stdout = any(map(is_standard_output, (*arguments.output, *arguments.over_capacity, *arguments.summary)))
    print(as_json if arguments.json else "\n".join(rows), file=sys.stderr if takes_stdout else sys.stdout)
    return status


def _row(label: str, sentence: str) -> str:
    return f"{label:<8} {printable(sentence)}"


def _overhead_sentence(model: Model, capacity: int) -> str:
    left = max(capacity - model.overhead, 0)
    return f"the runtime needs {model.overhead:,} bytes for itself, which leaves {left:,} of the {capacity:,}"


def _result_of(problem: Problem, plan: dict[str, Any], figures: dict[str, Any]) -> Result:
    offsets = _integers([placement["offset"] for placement in plan["placements"]])
    result = Result(figures["status"], offsets, figures["peak"], figures["lower_bound"], figures["load"])
    result.problem = problem
    if "order" in plan:
        positions = {operator.name: at for at, operator in enumerate(problem.operators)}
        result.order = _integers([positions[name] for name in plan["order"]])
    return result


def _integers(values: list[int]) -> Any:  # noqa: ANN401
    """Stands in for NumPy's array, whose import would take as long as all the rest."""
    return array("q", values)

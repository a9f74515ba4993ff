"""`python -m snugfit.onnx` and its like."""

from __future__ import annotations

import argparse
import json
import sys
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from snugfit._adapter import Model, ModelError, blaming_model
from snugfit._files import dump
from snugfit._outputs import is_standard_output, protect, require_writable, write_whole
from snugfit._problem import Options
from snugfit._solve import solve


def run_adapter(name: str, description: str | None, input_help: str, output_help: str | None = None) -> NoReturn:
    """With `output_help`, a second argument names a file of the model's first ending, whatever it is called."""
    adapter = import_module(f"snugfit.{name}")
    parser = argparse.ArgumentParser(f"python -m snugfit.{name}", description=description)
    parser.add_argument("input", type=Path, help=input_help)
    if output_help:
        parser.add_argument("planned", type=Path, metavar="output", help=output_help)
    adapter.add_arguments(parser)
    parser.add_argument("--reorder", action="store_true", help="choose the order of the operators too")
    parser.add_argument("-o", "--output", type=Path, action="append", default=[], metavar="FILE", help="by its ending")
    parser.add_argument("--dump", type=Path, metavar="FILE", help="write the problem for `snugfit solve`")
    parser.add_argument("--time-limit", type=float, metavar="SECONDS")
    parser.add_argument("--work-limit", type=int, metavar="N", help="in about microseconds")
    parser.add_argument("--json", action="store_true", help="print one JSON object, with the offsets")
    parser.set_defaults(planned=None, capacity=None)
    arguments = parser.parse_args()
    try:
        _plan(adapter.open_model(arguments.input, **adapter.keywords_of(arguments)), arguments)
    except (OSError, ValueError, OverflowError) as error:
        parser.exit(2, f"{parser.prog}: {arguments.input}: {error}\n")
    except KeyboardInterrupt:
        sys.exit(130)
    sys.exit(0)


def _plan(model: Model, arguments: argparse.Namespace) -> None:
    endings = {path: path.suffix.lower() for path in arguments.output}
    if not set(endings.values()) <= set(model.endings):
        raise ValueError(f"--output takes {' or '.join(model.endings) or 'no'} files here; see `snugfit solve`")
    if arguments.planned:
        endings[arguments.planned] = model.endings[0]
    protect([arguments.input, *model.sources], filter(None, [*endings, arguments.dump]))
    require_writable(endings)
    for note in model.notes:
        print(f"note: {note}", file=sys.stderr)
    if arguments.dump:
        dump(arguments.dump, model.problem)

    options = Options(time_limit=arguments.time_limit, work_limit=arguments.work_limit)
    if arguments.reorder:
        options["reorder"] = True
    with blaming_model():
        result = solve(model.problem, **options)
    if not result.has_plan:
        raise ModelError(f"no plan was found: the verdict is {result.status}")
    outcome = model.outcome(result)
    for path, ending in endings.items():
        write_whole(path, outcome.files[ending](path))
    for warning in outcome.warnings:
        print(f"warning: {warning}", file=sys.stderr)
    lines = [outcome.headline, *(f"{label}: {sentence}" for label, sentence in outcome.lines)]
    summary = json.dumps(outcome.figures) if arguments.json else "\n".join(lines)
    print(summary, file=sys.stderr if any(map(is_standard_output, endings)) else sys.stdout)

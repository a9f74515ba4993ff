"""Each kind of model, small and large, against merely loading it with its own library.

In Python, both libraries are already imported. The command is set against a new process that imports and loads.
"""

import os
import sys
import warnings
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import snugfit
from bench.models import FILES, LOADERS, PASSES, ModelFile
from bench.process import measure
from bench.report import count, duration, ratio, row, table
from bench.setting import Setting
from snugfit._core import model_adapter

LAYERS = (30, 300, 3000)


class Timing(NamedTuple):
    loading: float
    planning: float

    def cells(self) -> list[str]:
        return [duration(self.loading), duration(self.planning), ratio(self.planning / self.loading)]


def time_file(setting: Setting, model: ModelFile) -> tuple[Timing, Timing]:
    seconds, loader = setting.product.median_seconds, LOADERS[model.path.suffix]
    scope: dict[str, Any] = {"path": str(model.path)}
    exec(loader.imports, scope)
    adapter, parser = import_module(f"snugfit.{model_adapter(bytes(model.path))}"), ArgumentParser()
    adapter.add_arguments(parser)
    keywords = adapter.keywords_of(parser.parse_args(model.flags))
    script = f"import sys; path = sys.argv[1]; {loader.imports}; {loader.call}"
    return (
        Timing(
            seconds(lambda: exec(loader.call, scope)),
            seconds(lambda: snugfit.solve(snugfit.load(model.path, **keywords))),
        ),
        Timing(
            seconds(lambda: measure(sys.executable, "-c", script, model.path)),
            seconds(lambda: measure(setting.product.binary, "solve", model.path, *model.flags)),
        ),
    )


@contextmanager
def if_installed(name: str) -> Iterator[None]:
    try:
        yield
    except (ModuleNotFoundError, FileNotFoundError) as error:
        print(f"{name} is left out: {error}", file=sys.stderr)


def run(setting: Setting, given: list[list[str]]) -> None:
    warnings.simplefilter("ignore")
    os.environ["SNUGFIT_PYTHON"] = sys.executable
    table("Files", "Model", "Loading", "Planning", "Ratio", "A process that loads", "The command", "Ratio")
    timings: dict[str, tuple[Timing, Timing]] = {}
    planning: dict[str, list[float]] = {name: [] for name in (*FILES, *PASSES)}

    def add(label: str, model: ModelFile) -> float:
        in_python, as_command = timings[label] = time_file(setting, model)
        row(label, *in_python.cells(), *as_command.cells())
        return in_python.planning

    for path, *flags in given:
        add(" ".join([Path(path).name, *flags]), ModelFile(Path(path), flags))
    for name, write in {} if given else FILES.items():
        with if_installed(name):
            planning[name] = [add(f"{name}, {count(each)} layers", write(each, setting.scratch)) for each in LAYERS]
    most = setting.targets["against_loading"]
    for side, way in enumerate(("Python", "The command")):
        verdicts = [(label, each[side].planning <= most * each[side].loading) for label, each in timings.items()]
        setting.scorecard.judge_files(f"{way} plans in at most {most}x the time of loading", [*verdicts])
    if given:
        return

    table("Passes", "Adapter", "Layers", "Without Snugfit", "With it", "Ratio")
    for name, make in PASSES.items():
        with if_installed(name):
            for layers in LAYERS:
                calls = make(layers, setting.scratch, setting.product.binary.parent.parent)
                timing = Timing(*map(setting.product.median_seconds, calls))
                planning[name].append(timing.planning)
                row(name, count(layers), *timing.cells())
    most = setting.targets["time"]
    linear = [(name, times[-1] <= most * times[-2] if times else None) for name, times in planning.items()]
    setting.scorecard.judge_files(f"Ten times the layers take at most {most}x the time", linear)

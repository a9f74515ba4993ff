"""Each adapter on a small and a large generated model, against merely reading that model."""

import sys

from bench.models import MODELS
from bench.report import count, duration, ratio, row, table
from bench.setting import Setting

LAYERS = (30, 300, 3000)


def run(setting: Setting) -> None:
    table("Adapters", "Adapter", "Layers", "Reading", "Planning", "Against reading")
    most = setting.targets["time"]
    linear: list[tuple[str, bool | None]] = []
    for name, make in MODELS.items():
        planning = []
        try:
            for layers in LAYERS:
                model = make(layers, setting.scratch / "model", setting.product.binary.parent.parent)
                reading, seconds = map(setting.product.median_seconds, model)
                planning.append(seconds)
                row(name, count(layers), duration(reading), duration(seconds), ratio(seconds / reading))
        except (ModuleNotFoundError, FileNotFoundError) as error:
            print(f"{name} is left out: {error}", file=sys.stderr)
        linear.append((name, planning[-1] <= most * planning[-2] if planning else None))
    setting.scorecard.judge_files(f"Ten times the layers take at most {most}x the time", linear)

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest


@pytest.fixture
def command():
    """Runs `python -m snugfit.ADAPTER`."""

    def run(adapter, *arguments):
        line = [sys.executable, "-m", f"snugfit.{adapter}", *map(str, arguments)]
        return subprocess.run(line, capture_output=True, text=True, check=False, timeout=300)

    return run


@pytest.fixture
def spoil_plans(monkeypatch):
    """Gives an adapter valid, unproved plans that reuse nothing."""

    def spoil(adapter):
        lay_out = adapter.lay_out

        def end_to_end(problem, options):
            layout = lay_out(replace(problem, exclusive=range(len(problem.size))), options)
            layout.result.status = "feasible"
            return layout

        monkeypatch.setattr(adapter, "lay_out", end_to_end)

    return spoil


@pytest.fixture
def damage():
    """Runs damage.py, which calls the test module's `samples_to_damage` and `plan_damaged`."""

    def run(adapter, cases):
        line = [sys.executable, Path(__file__).with_name("damage.py"), adapter, str(cases)]
        done = subprocess.run(line, capture_output=True, text=True, check=False, timeout=300)
        assert done.returncode == 0, done.stderr
        assert "refused" in done.stdout and "confirmed" in done.stdout

    return run

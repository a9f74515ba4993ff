"""Benchmarks Snugfit, and prints Markdown tables."""

import argparse
import importlib
import json
import os
import platform
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from bench import cliffs, generated, hard, methods, spills
from bench.instances import VARIANTS, csv_files
from bench.peer import Peer
from bench.product import Product
from bench.report import Scorecard
from bench.setting import Setting
from bench.shapes import SHAPES
from bench.structured import problem_files

FOLDER = Path(__file__).parent


class Suite(NamedTuple):
    """Its module is imported only to run it, since some need the Python package, and NumPy would swell every child."""

    summary: str
    files_of: Callable[[list[Path]], list[Path]] | None = csv_files
    """None if it makes all of its own problems."""
    with_peer: bool = False


SUITES = {
    "tight": Suite("the time to a proved optimum, beside SuperMalloc", with_peer=True),
    "hard": Suite("gaps, memory and parallelism on scratchpads of the given graphs, and on other hard problems"),
    "greedy": Suite("every loss of the default solve to a baseline or to omni, mirrored too", with_peer=True),
    "methods": Suite("the gap and the work with each method or rule switched off"),
    "graphs": Suite("the peak beside omni's, and the time to reach omni's", with_peer=True),
    "waste": Suite("waste, wall time and memory"),
    "threads": Suite("one thread against two"),
    "scale": Suite("the solver's growth from each file to the next, and how well it keeps time limits"),
    "constrained": Suite("each problem again, with alignments and pins from its best plan"),
    "cliffs": Suite("each problem again, with every kind of constraint, alone and in pairs"),
    "streams": Suite("vector clocks, beside omni", None, with_peer=True),
    "structured": Suite("verdicts, times and reuse costs on JSON problems", problem_files),
    "dataflow": Suite("graphs of operators in their given order, in three list schedules and reordered", problem_files),
    "spills": Suite("the spill beside its bound, with an SRAM and a DRAM", spills.files_of),
    "devices": Suite("a GPU against the cores"),
    "growth": Suite("every command at one size and at ten times that, on awkward shapes", None),
    "interfaces": Suite("each feature from the command, C++, C and Python, beside OmniMalloc", with_peer=True),
    "adapters": Suite("each kind of model, from Python and the command, against merely loading it", None),
    "latency": Suite("the cost of one call, on tiny problems and on a huge one", None),
    "batches": Suite("problems per second from Python, beside omni", None),
    "warm": Suite("solving again after a small change, with hints and without"),
    "page": Suite("the time that a report's page takes to open and to draw a frame"),
}


def solver_flags(given: argparse.Namespace, *names: str) -> list[object]:
    """Those of the named flags that were given, to pass on to `snugfit solve`."""
    values = {name: getattr(given, name.replace("-", "_")) for name in names}
    return [f"--{name}={value}" for name, value in values.items() if value is not None]


def add_hard_flags(flags: argparse.ArgumentParser) -> None:
    flags.add_argument("--row", action="append", default=[], help="of the targets; repeatable (default: all)")
    flags.add_argument("--tight", action="append", default=[], type=Path, metavar="PATH", help="for the row tight")
    flags.add_argument("--time-limit", help="as for snugfit solve (default: each row's own)")
    for name in ("threads", "device"):
        flags.add_argument(f"--{name}", help="as for snugfit solve")
    flags.set_defaults(
        more=lambda given: [
            hard.Choices(given.row, given.tight, given.time_limit, solver_flags(given, "threads", "device"))
        ]
    )


def add_methods_flags(flags: argparse.ArgumentParser) -> None:
    passed_on = ("work-limit", "time-limit", "threads", "device")
    flags.add_argument("--disable", action="append", default=[], metavar="NAME,...", help="repeatable (default: each)")
    flags.add_argument("--seeds", type=int, default=1, help="default: %(default)s")
    flags.add_argument("--mirrored", action="store_true", help="also solve each problem's mirror image")
    flags.add_argument(
        "--above-load", type=int, default=0, metavar="N", help="add N problems with optima above the load"
    )
    for name in passed_on:
        flags.add_argument(f"--{name}", help="as for snugfit solve")
    flags.set_defaults(
        more=lambda given: [
            methods.Choices(
                given.disable, given.seeds, given.mirrored, given.above_load, solver_flags(given, *passed_on)
            )
        ]
    )


def add_cliffs_flags(flags: argparse.ArgumentParser) -> None:
    flags.add_argument("--kind", action="append", default=[], choices=cliffs.all_kinds(), metavar="KIND[+KIND]")
    flags.add_argument("--flipped", action="store_true", help="turn each witness upside down")
    flags.add_argument("--work-limit", help="as for snugfit solve")
    flags.set_defaults(
        more=lambda given: [cliffs.Choices(given.kind, given.flipped, solver_flags(given, "work-limit"))]
    )


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python3 -m bench", description=__doc__)
    parser.set_defaults(paths=[], peer=False, peer_timeout=0)
    subparsers = parser.add_subparsers(dest="suite", required=True)
    own = {name: subparsers.add_parser(name, help=suite.summary) for name, suite in SUITES.items()}
    for name, flags in own.items():
        if SUITES[name].files_of:
            flags.add_argument("paths", nargs="*", type=Path, metavar="PATH", help="files or folders")
        flags.add_argument("--snugfit", type=Path, default=FOLDER.parent / "build/bin/snugfit", help="what to time")
        flags.add_argument("--repetitions", type=int, default=5, help="runs behind each median (default: %(default)s)")
        flags.add_argument("--targets", type=Path, default=FOLDER / "targets.json", help="the figures to judge by")
        if SUITES[name].with_peer:
            flags.add_argument("--no-peer", dest="peer", action="store_false", help="skip OmniMalloc")
            flags.add_argument("--peer-timeout", type=float, default=120, metavar="SECONDS", help="for each file")

    # A suite's own flags follow the setting in the call of its `run`.
    own["tight"].add_argument("--variant", action="append", choices=VARIANTS, help="repeatable (default: all)")
    own["tight"].set_defaults(more=lambda given: [given.variant or list(VARIANTS)])
    add_hard_flags(own["hard"])
    add_cliffs_flags(own["cliffs"])
    add_methods_flags(own["methods"])
    own["threads"].add_argument("--work-limit", type=int, default=3_000_000, help="default: %(default)s")
    own["threads"].set_defaults(more=lambda given: [given.work_limit])
    own["waste"].add_argument("--time-limit", help="as for snugfit solve (default: the target's, or none)")
    own["waste"].set_defaults(more=lambda given: [given.time_limit])
    own["structured"].add_argument("--best-known", type=Path, metavar="FILE", help="a CSV file of file and reuse_cost")
    own["structured"].set_defaults(more=lambda given: [given.best_known])
    own["dataflow"].add_argument("--best-known", type=Path, metavar="FILE", help="a CSV file of graph and best_known")
    own["dataflow"].set_defaults(more=lambda given: [given.best_known])
    own["spills"].add_argument("--threads", help="as for snugfit solve")
    own["spills"].add_argument("--costs", action="store_true", help="give CSV buffers 2 to 6 times their sizes")
    own["spills"].set_defaults(more=lambda given: [spills.Choices(given.costs, solver_flags(given, "threads"))])
    own["adapters"].add_argument(
        "--model",
        action="append",
        default=[],
        type=shlex.split,
        metavar="'FILE FLAG...'",
        help="repeatable (default: generated ones)",
    )
    own["adapters"].set_defaults(more=lambda given: [given.model])
    own["growth"].add_argument("--buffers", type=int, default=10_000, help="the smaller size (default: %(default)s)")
    own["growth"].add_argument("--shape", action="append", choices=SHAPES, help="repeatable (default: all)")
    own["growth"].set_defaults(more=lambda given: [given.buffers, given.shape or list(SHAPES)])
    return parser


def main(scratch: Path) -> None:
    parser = make_parser()
    given = parser.parse_args()
    product = Product(given.snugfit, given.repetitions)
    files = []
    if files_of := SUITES[given.suite].files_of:
        files = files_of(given.paths or generated.problems_for(given.suite, product, scratch))
        if not files:
            parser.error("no problem files in the given folders")
    setting = Setting(
        files=files,
        product=product,
        peer=Peer(given.peer, given.repetitions, given.peer_timeout),
        targets=json.loads(given.targets.read_text(encoding="utf-8")).get(given.suite, {}),
        scorecard=Scorecard(),
        scratch=scratch,
    )
    print(f"{platform.system()} {platform.machine()}, {len(os.sched_getaffinity(0))} cores.")
    importlib.import_module(f"bench.{given.suite}").run(setting, *(given.more(given) if "more" in given else []))
    setting.scorecard.show()


if __name__ == "__main__":
    try:
        with tempfile.TemporaryDirectory() as folder:
            main(Path(folder))
    except ModuleNotFoundError as error:
        sys.exit(f"bench: {error}; run pip install . -r bench/requirements.txt")
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        sys.exit(f"bench: {error}")

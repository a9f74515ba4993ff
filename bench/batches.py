"""Problems a second from Python, beside OmniMalloc's omni at no higher mean waste."""

import statistics
import time
from collections import deque

import omnimalloc

import snugfit
from bench.kinds import KINDS, rows_of
from bench.peer_child import peak_of, pool_of
from bench.report import count, percent, ratio, row, table
from bench.setting import Setting

PROBLEMS = 300
ROUNDS = 10
TURNS = 9
WORK_LIMITS = (0, 30, 100, 300, 1000, 3000, 10_000, 30_000)


def run_omni(problems: list[snugfit.Problem]) -> tuple[list[int], float]:
    """The peaks, and the seconds in its allocate calls alone."""
    pools = [pool_of(rows_of(problem)) for problem in problems]
    start = time.perf_counter()
    placed = [omnimalloc.allocate(pool, allocator="omni") for pool in pools]
    seconds = time.perf_counter() - start
    return [peak_of(pool.allocations) for pool in placed], seconds


def rate_of(problems: list[snugfit.Problem], work_limit: int, threads: int) -> float:
    start = time.perf_counter()
    deque(snugfit.solve_many(problems, work_limit=work_limit, threads=threads), maxlen=0)
    return len(problems) / (time.perf_counter() - start)


def run(setting: Setting) -> None:
    columns = ("omni's waste", "Its problems a second", "Work limit", "Our waste", "One thread", "Two threads")
    table("Batches of 50 to 500 buffers", "Kind", *columns)
    for kind, make in KINDS.items():
        problems = [make(50 + 450 * seed // (PROBLEMS - 1), seed) for seed in range(PROBLEMS)]
        peaks, peer_seconds = min((run_omni(problems) for _ in range(3)), key=lambda run: run[1])
        for work_limit in WORK_LIMITS:
            results = list(snugfit.solve_many(problems, work_limit=work_limit))
            ours = statistics.mean((result.peak or 0) / result.load - 1 for result in results)
            theirs = statistics.mean(peak / result.load - 1 for peak, result in zip(peaks, results, strict=True))
            if ours <= theirs:
                break
        peer = PROBLEMS / peer_seconds
        # In turns, so that a drift in the machine's speed falls on both.
        turns = [[rate_of(ROUNDS * problems, work_limit, threads) for threads in (1, 2)] for _ in range(TURNS)]
        one, two = map(statistics.median, zip(*turns, strict=True))
        rates = (count(round(one)), count(round(two)))
        row(kind, percent(theirs), count(round(peer)), count(work_limit), percent(ours), *rates)
        for name, gain, against in (("speedup", two / peer, "omni"), ("scaling", two / one, "one")):
            least = setting.targets[name]
            target = f"Batches, {kind}: two threads {least}x {against}"
            setting.scorecard.judge(target, ratio(gain), met=ours <= theirs and gain >= least)

"""Seeded problems of 10 to 40 buffers, with a nearly level load and capacities at the edge of what fits."""

import random
from collections.abc import Callable
from copy import deepcopy
from itertools import pairwise

from oracle.problem import Buffer, Pool, Problem
from oracle.product import Snugfit

TERMS = ["capacity_overflow", "total_peak", "max_peak", "reuse_cost", "spill"]


def level_buffers(rng: random.Random) -> dict[int, Buffer]:
    """What ends at one time is shared out among what starts, wherever it lay. Such a load seldom packs perfectly."""
    count, crowd = rng.randint(10, 40), rng.randint(3, 8)
    load = crowd * rng.choice([2, 3, 5, 12, 40])
    buffers: list[Buffer] = []
    time = 0
    while len(buffers) < count:
        live = [buffer.size for buffer in buffers if buffer.holds(time)]
        room = load - sum(live) - rng.choice([0, 0, 0, 1])
        starting = min(max(crowd - len(live) + rng.randint(-1, 1), 1), room)
        cuts = [0, *sorted(rng.sample(range(1, room), starting - 1)), room] if room > 0 else []
        for low, high in pairwise(cuts):
            buffers.append(Buffer([(time, time + rng.randint(1, rng.choice([2, 4, 9])))], high - low))
        time += 1
    return dict(enumerate(buffers[:count]))


def some(problem: Problem, rng: random.Random, most: int) -> list[Buffer]:
    return rng.sample(list(problem.buffers.values()), rng.randint(1, most))


def pairs(problem: Problem, rng: random.Random, most: int, reach: int) -> list[tuple[int, int]]:
    """Of buffers that start at most `reach` places apart."""
    firsts = rng.choices(range(len(problem.buffers) - 1), k=rng.randint(1, most))
    return [(first, rng.randint(first + 1, min(first + reach, len(problem.buffers) - 1))) for first in firsts]


def add_pools(problem: Problem, rng: random.Random) -> None:
    problem.pools = [Pool() for _ in range(rng.choice([2, 2, 3]))]
    for buffer in problem.buffers.values():
        buffer.pool = [rng.choice([0, rng.randrange(len(problem.pools))])]


def add_flexible(problem: Problem, rng: random.Random) -> None:
    problem.pools += [Pool()] * (len(problem.pools) == 1)
    pools = list(range(len(problem.pools)))
    for buffer in some(problem, rng, len(problem.buffers)):
        buffer.pool = rng.choice([pools, pools, pools, rng.sample(pools, 2)])


def add_intervals(problem: Problem, rng: random.Random) -> None:
    for buffer in some(problem, rng, 4):
        lower = buffer.live[-1][1] + rng.randint(1, 4)
        buffer.live.append((lower, lower + rng.randint(1, 2)))


def add_gaps(problem: Problem, rng: random.Random) -> None:
    for buffer in some(problem, rng, 8):
        time, low = rng.randrange(*buffer.live[0]), rng.randrange(buffer.size)
        buffer.gaps = [((time, rng.randint(time + 1, buffer.live[0][1])), (low, rng.randint(low, buffer.size)))]


def add_alignments(problem: Problem, rng: random.Random) -> None:
    choices = rng.choice([[2], [4], [2, 4, 8], [2, 3, 4, 5]])
    for buffer in some(problem, rng, len(problem.buffers)):
        buffer.alignment = rng.choice(choices)


def add_bases(problem: Problem, rng: random.Random) -> None:
    for pool in problem.pools:
        pool.base, pool.alignment = rng.randrange(16), rng.choice([1, 1, 2, 3, 4])


def add_reserved(problem: Problem, rng: random.Random) -> None:
    largest = max(buffer.size for buffer in problem.buffers.values())
    for pool in rng.choices(problem.pools, k=rng.randint(1, 2)):
        begin = rng.randint(0, largest)
        pool.reserved.append((begin, begin + rng.randint(1, 3)))


def add_pins(problem: Problem, rng: random.Random) -> None:
    largest = max(buffer.size for buffer in problem.buffers.values())
    for buffer in some(problem, rng, 4):
        buffer.pool = buffer.pool[:1]
        pool = problem.pools[buffer.pool[0]]
        pin = rng.randint(0, largest)
        buffer.pin = pin + -(pool.base + pin) % (buffer.alignment * pool.alignment)


def add_exclusive(problem: Problem, rng: random.Random) -> None:
    for buffer in some(problem, rng, 2):
        buffer.exclusive = True


def add_aliases(problem: Problem, rng: random.Random) -> None:
    for pair in pairs(problem, rng, 4, 8):
        view, base = sorted(pair, key=lambda name: problem.buffers[name].size)
        room = problem.buffers[base].size - problem.buffers[view].size
        by = rng.randrange(0, room + 1, problem.buffers[view].alignment)
        problem.aliases.append(rng.choice([(view, base, by), (view, base, by), (base, view, 0)]))
        if problem.buffers[view].pin is None:
            problem.buffers[view].pool = problem.buffers[base].pool


def add_separations(problem: Problem, rng: random.Random) -> None:
    problem.separations = pairs(problem, rng, len(problem.buffers), 20)


def add_exclusions(problem: Problem, rng: random.Random) -> None:
    problem.exclusions = pairs(problem, rng, len(problem.buffers) // 2, 5)


def add_may_share(problem: Problem, rng: random.Random) -> None:
    """Mostly an output with the inputs that end as it starts."""
    live = {name: buffer.live[0] for name, buffer in problem.buffers.items()}
    handovers = [(a, b) for a in live for b in live if a != b and live[a][0] == live[b][1] - 1]
    chosen = rng.sample(handovers, rng.randint(0, len(handovers)) // 2) + pairs(problem, rng, 4, 5)
    for a, b in chosen:
        problem.may_share.append((a, b, rng.choice([None, rng.randint(0, problem.buffers[a].size)])))


def add_branches(problem: Problem, rng: random.Random) -> None:
    """Some lie within an arm of the one before. The others overlap as they happen to."""
    for _ in range(rng.randint(1, 4)):
        first = rng.randrange(len(problem.buffers) - 2)
        members = list(problem.buffers)[first : first + rng.randint(2, 14)]
        if problem.branches and rng.randrange(2):
            members = max(problem.branches[-1], key=len)
        arms = rng.choice([2, 2, 3])
        arm_of = {name: rng.randrange(arms) for name in members}
        problem.branches.append([[name for name in members if arm_of[name] == arm] for arm in range(arms)])


def add_spill_costs(problem: Problem, rng: random.Random) -> None:
    """Nearly all may spill, so that a small first pool still leaves a plan."""
    problem.pools += [Pool()] * (len(problem.pools) == 1)
    for buffer in problem.buffers.values():
        if rng.randrange(20) > 0:
            buffer.pool = list(range(len(problem.pools)))
        buffer.spill_cost = rng.choice([None, 0, rng.randint(1, 20), buffer.size * rng.randint(2, 5)])


def add_clocks(problem: Problem, rng: random.Random) -> None:
    """Each buffer is on one stream, and sees the others' times a little late."""
    streams, lag = rng.randint(2, 4), rng.randint(1, 3)
    for buffer in problem.buffers.values():
        (start, end), own = buffer.live[0], rng.randrange(streams)
        lower = [max(0, start - (stream != own) * rng.randint(0, lag)) for stream in range(streams)]
        upper = [end if stream == own else max(low, end - rng.randint(0, lag)) for stream, low in enumerate(lower)]
        idle = buffer.holds(start) is None
        buffer.clocks, buffer.live, buffer.gaps = (lower, lower if idle else upper), [], []


def add_penalties(problem: Problem, rng: random.Random) -> None:
    problem.penalties = [(a, b, rng.randint(0, 5)) for a, b in pairs(problem, rng, 2 * len(problem.buffers), 14)]


def add_objective(problem: Problem, rng: random.Random) -> None:
    problem.objective = rng.sample(TERMS, rng.randint(1, 3))


def add_hints(problem: Problem, rng: random.Random) -> None:
    for buffer in some(problem, rng, len(problem.buffers)):
        buffer.hint = rng.randint(0, 3 * buffer.size)


def add_idle_buffers(problem: Problem, rng: random.Random) -> None:
    """One with no bytes, or one that never holds any."""
    aliased = {name for alias in problem.aliases for name in alias[:2]}
    buffer = problem.buffers[rng.choice([name for name in problem.buffers if name not in aliased])]
    buffer.size, buffer.gaps = rng.choice([(0, []), (buffer.size, [(span, (0, 0)) for span in buffer.live])])


# Each sees what those before it added.
FEATURES: dict[str, Callable[[Problem, random.Random], None]] = {
    "pools": add_pools,
    "flexible": add_flexible,
    "spill costs": add_spill_costs,
    "intervals": add_intervals,
    "gaps": add_gaps,
    "alignments": add_alignments,
    "bases": add_bases,
    "reserved": add_reserved,
    "pins": add_pins,
    "exclusive": add_exclusive,
    "aliases": add_aliases,
    "separations": add_separations,
    "exclusions": add_exclusions,
    "may_share": add_may_share,
    "branches": add_branches,
    "penalties": add_penalties,
    "objective": add_objective,
    "hints": add_hints,
    "idle": add_idle_buffers,
    "clocks": add_clocks,
}


def set_capacities(problem: Problem, peaks: list[int], rng: random.Random) -> None:
    """Just about what each pool needs, or a good deal less where buffers can go elsewhere."""
    for index, (pool, peak) in enumerate(zip(problem.pools, peaks, strict=True)):
        if any(index in buffer.pool[:-1] for buffer in problem.buffers.values()):
            capacity = peak * rng.randint(50, 100) // 100
        elif any(index in buffer.pool[1:] for buffer in problem.buffers.values()):
            capacity = peak + sum(peaks) * rng.randint(10, 70) // 100
        else:
            capacity = peak + rng.choice([-1, 0, 0, 1, peak // 8])
        pool.capacity = max([capacity, 0, *(end for _, end in pool.reserved)])


def draw(rng: random.Random, snugfit: Snugfit) -> tuple[Problem, list[str]]:
    """A problem and its features. Constraints that contradict one another outright are mostly drawn again."""
    chosen = rng.sample(list(FEATURES), rng.choice([1, 2, 2, 3, 4, 5, 7, 12]))
    features = [name for name in FEATURES if name in chosen]
    while True:
        problem = Problem(level_buffers(rng), [Pool()])
        for name in features:
            FEATURES[name](problem, rng)
        unlimited = deepcopy(problem)
        unlimited.penalties, unlimited.objective = [], ["spill", "total_peak"]
        answer = snugfit.solve(unlimited)
        if answer.plan or rng.randrange(20) == 0:
            break
    if answer.plan and rng.randrange(4 if {"flexible", "spill costs"} & set(features) else 2) > 0:
        set_capacities(problem, answer.pool_peaks, rng)
    return problem, features

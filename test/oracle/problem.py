"""A problem in the terms of docs/model.md, and the same problem said in other ways."""

import json
import random
from copy import deepcopy
from dataclasses import asdict, dataclass, field

Span = tuple[int, int]
Clock = list[int]


@dataclass
class Pool:
    capacity: int | None = None
    base: int = 0
    alignment: int = 1
    reserved: list[Span] = field(default_factory=list)


@dataclass
class Buffer:
    live: list[Span]
    size: int
    pool: list[int] = field(default_factory=lambda: [0])
    alignment: int = 1
    pin: int | None = None
    hint: int | None = None
    exclusive: bool = False
    gaps: list[tuple[Span, Span]] = field(default_factory=list)  # when, and the bytes held then
    spill_cost: int | None = None
    clocks: tuple[Clock, Clock] | None = None  # in place of `live`

    def over_before(self, other: "Buffer") -> bool:
        assert self.clocks
        assert other.clocks
        return all(end <= start for end, start in zip(self.clocks[1], other.clocks[0], strict=True))

    def spans(self) -> list[Span]:
        return [(sum(self.clocks[0]), sum(self.clocks[1]))] if self.clocks else self.live

    def holds(self, time: int) -> Span | None:
        """With clocks, in the run that adds up their entries."""
        if not any(lower <= time < upper for lower, upper in self.spans()):
            return None
        low, high = next((held for (lower, upper), held in self.gaps if lower <= time < upper), (0, self.size))
        return (low, high) if low < high else None


@dataclass
class Problem:
    buffers: dict[int, Buffer]
    pools: list[Pool]
    aliases: list[tuple[int, int, int]] = field(default_factory=list)  # buffer, base and displacement
    separations: list[tuple[int, int]] = field(default_factory=list)
    exclusions: list[tuple[int, int]] = field(default_factory=list)
    penalties: list[tuple[int, int, int]] = field(default_factory=list)
    may_share: list[tuple[int, int, int | None]] = field(default_factory=list)  # buffer, other and distance
    branches: list[list[list[int]]] = field(default_factory=list)
    objective: list[str] = field(default_factory=list)

    def end_of_time(self) -> int:
        return max(upper for buffer in self.buffers.values() for _, upper in buffer.spans())

    def as_json(self) -> str:
        buffers = [
            vars(buffer)
            | {
                "id": name,
                "pool": [f"p{pool}" for pool in buffer.pool],
                "gaps": [{"during": during, "holds": held} for during, held in buffer.gaps] or None,
                "live": buffer.live or None,
                "clocks": buffer.clocks and {"lower": buffer.clocks[0], "upper": buffer.clocks[1]},
            }
            for name, buffer in self.buffers.items()
        ]
        pools = [asdict(pool) | {"name": f"p{index}"} for index, pool in enumerate(self.pools)]
        aliases = [{"buffer": view, "base": base, "displacement": by} for view, base, by in self.aliases]
        parts = {"buffers": buffers, "pools": pools, "aliases": aliases, "objective": self.objective or None}
        shares = [[entry for entry in share if entry is not None] for share in self.may_share]
        return json.dumps({"snugfit": 1} | vars(self) | parts | {"may_share": shares})


def shuffled(problem: Problem, rng: random.Random) -> Problem:
    other = deepcopy(problem)
    other.buffers = dict(rng.sample(list(other.buffers.items()), len(other.buffers)))
    rng.shuffle(other.aliases)
    rng.shuffle(other.penalties)
    rng.shuffle(other.may_share)
    other.branches = [rng.sample(arms, len(arms)) for arms in rng.sample(other.branches, len(other.branches))]
    for pairs in (other.separations, other.exclusions):
        pairs[:] = [(b, a) for a, b in rng.sample(pairs, len(pairs))]
    return other


def mirrored(problem: Problem) -> Problem:
    """Time runs backwards."""
    other = deepcopy(problem)
    for buffer in other.buffers.values():
        buffer.live = [(-upper, -lower) for lower, upper in reversed(buffer.live)]
        buffer.gaps = [((-upper, -lower), held) for (lower, upper), held in reversed(buffer.gaps)]
        if buffer.clocks:
            buffer.clocks = [-time for time in buffer.clocks[1]], [-time for time in buffer.clocks[0]]
    return other


def rescaled(problem: Problem, factor: int) -> Problem:
    """Every lifetime, byte and cost is multiplied, and so is every term of the optimum."""

    def span(pair: Span) -> Span:
        return pair[0] * factor, pair[1] * factor

    def optional(value: int | None) -> int | None:
        return None if value is None else value * factor

    def alignment(value: int) -> int:
        return value * factor if value > 1 else 1

    other = deepcopy(problem)
    for pool in other.pools:
        pool.capacity, pool.base, pool.alignment = (
            optional(pool.capacity),
            pool.base * factor,
            alignment(pool.alignment),
        )
        pool.reserved = list(map(span, pool.reserved))
    for buffer in other.buffers.values():
        buffer.size, buffer.alignment = buffer.size * factor, alignment(buffer.alignment)
        buffer.pin, buffer.hint = optional(buffer.pin), optional(buffer.hint)
        buffer.spill_cost = optional(buffer.spill_cost)
        buffer.live = list(map(span, buffer.live))
        buffer.gaps = [(span(during), span(held)) for during, held in buffer.gaps]
    other.aliases = [(view, base, by * factor) for view, base, by in other.aliases]
    other.may_share = [(a, b, optional(distance)) for a, b, distance in other.may_share]
    other.penalties = [(a, b, cost * factor) for a, b, cost in other.penalties]
    return other

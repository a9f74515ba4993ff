"""What compilers add to a plain problem. Each kind is added so that a given plan, the witness, still holds."""

import random
from collections.abc import Callable
from typing import Any, NamedTuple

Json = dict[str, Any]

PINS = 50
SEPARATIONS = 100
EXCLUSIONS = 10
ARM = 300
SHORTEST_CUT = 4  # a lifetime that can take a gap or views
POOL_MARGIN_PERCENT = 5


class Placed(NamedTuple):
    lower: int
    upper: int
    size: int
    offset: int


class Constrained:
    """A problem in Snugfit's JSON, and its witness."""

    def __init__(self, plan: list[Placed], seed: int) -> None:
        self.plain = plan
        self.chance = random.Random(seed)
        self.buffers: list[Json] = []
        self.offsets: list[int] = []
        self.document: Json = {"snugfit": 1, "buffers": self.buffers}
        self.spill: int | None = None
        """The witness's, if there are two pools."""
        self.moved: dict[int, Json] = {}
        for each in plan:
            self._add(each)
        self.by_start = sorted(range(len(plan)), key=lambda buffer: plan[buffer].lower)

    def witness(self) -> Json:
        placements = [{"id": at, "offset": offset, **self.moved.get(at, {})} for at, offset in enumerate(self.offsets)]
        return {"snugfit_plan": 1, "placements": placements}

    def _add(self, buffer: Placed) -> int:
        self.buffers.append({"id": len(self.buffers), "live": [buffer.lower, buffer.upper], "size": buffer.size})
        self.offsets.append(buffer.offset)
        return len(self.buffers) - 1

    def _some(self, count: int, among: list[int] | range) -> list[int]:
        return self.chance.sample(among, min(count, len(among)))

    def _uncut(self, one_in: int) -> list[int]:
        long = [at for at, each in enumerate(self.plain) if each.upper - each.lower >= SHORTEST_CUT and each.size // 3]
        chosen = self._some(len(long) // one_in, long)
        return [
            at
            for at in chosen
            if "gaps" not in self.buffers[at] and self.buffers[at]["live"][1] == self.plain[at].upper
        ]

    def align(self) -> None:
        for buffer, offset in zip(self.buffers, self.offsets, strict=True):
            bits = offset | self.chance.choice([16, 64, 256, 4096])
            buffer["alignment"] = bits & -bits

    def pins(self) -> None:
        for buffer in self._some(PINS, range(len(self.plain))):
            self.buffers[buffer]["pin"] = self.offsets[buffer]

    def gaps(self) -> None:
        for buffer in self._uncut(10):
            lower, upper, _, _ = self.plain[buffer]
            self.buffers[buffer]["gaps"] = [{"during": sorted(self.chance.sample(range(lower + 1, upper), 2))}]

    def split(self) -> None:
        """Three views outlive their base, and the middle one dies first."""
        aliases = self.document.setdefault("aliases", [])
        for base in self._uncut(5):
            lower, upper, size, offset = self.plain[base]
            self.buffers[base]["live"] = [lower, lower + 2]
            for third, end in enumerate([upper, lower + 3, upper]):
                displacement = third * (size // 3)
                view = self._add(Placed(lower + 1, end, size // 3, offset + displacement))
                aliases.append({"buffer": view, "base": base, "displacement": displacement})

    def far(self) -> None:
        pairs = [self._some(2, range(len(self.plain))) for _ in range(20 * SEPARATIONS)]
        below = [[a, b] for a, b in pairs if self.offsets[a] + self.plain[a].size <= self.offsets[b]]
        self.document["separations"] = below[:SEPARATIONS]

    def exclude(self) -> None:
        pairs = [self.by_start[at : at + 2] for at in self._some(EXCLUSIONS, range(len(self.plain) - 1))]
        self.document.setdefault("exclusions", []).extend(pairs)

    def _arms(self) -> tuple[list[int], list[int]]:
        length = min(ARM, len(self.plain) // 2)
        first = self.chance.randrange(len(self.plain) - length)
        arm = self.by_start[first : first + length]
        copy = [self._add(self.plain[buffer]) for buffer in arm]
        return arm + [alias["buffer"] for alias in self.document.get("aliases", []) if alias["base"] in arm], copy

    def branch(self) -> None:
        """A stretch of the graph, and a copy of it as the other arm, said by exclusions."""
        arm, copy = self._arms()
        self.document.setdefault("exclusions", []).extend([a, b] for a in arm for b in copy)

    def arms(self) -> None:
        """The same, said by `branches`."""
        self.document["branches"] = [self._arms()]

    def pools(self) -> None:
        """Two capped pools, which the witness is cut into at a quarter of its peak. Comes last."""
        ends = [offset + buffer["size"] for buffer, offset in zip(self.buffers, self.offsets, strict=True)]
        leader = {alias["buffer"]: alias["base"] for alias in self.document.get("aliases", [])}
        cut = max(ends) // 4
        high = [self.offsets[leader.get(at, at)] >= cut for at in range(len(ends))]
        base = min((offset for offset, spilled in zip(self.offsets, high, strict=True) if spilled), default=0)
        base -= base % 4096
        needs = {"sram": 0, "dram": 0}
        self.spill = 0
        for buffer, end, spilled in zip(self.buffers, ends, high, strict=True):
            pool, start = ("dram", base) if spilled else ("sram", 0)
            self.moved[buffer["id"]] = {"pool": pool, "offset": self.offsets[buffer["id"]] - start}
            needs[pool] = max(needs[pool], end - start)
            buffer["pool"] = pool if "pin" in buffer else list(needs)
            if "pin" in buffer:
                buffer["pin"] -= start
            elif spilled:
                self.spill += buffer["size"]
        self.document["pools"] = [
            {"name": name, "capacity": need * (100 + POOL_MARGIN_PERCENT) // 100} for name, need in needs.items()
        ]


# In the order in which they are added.
KINDS: dict[str, Callable[[Constrained], None]] = {
    kind.__name__: kind
    for kind in (
        Constrained.align,
        Constrained.pins,
        Constrained.gaps,
        Constrained.split,
        Constrained.far,
        Constrained.exclude,
        Constrained.branch,
        Constrained.arms,
        Constrained.pools,
    )
}

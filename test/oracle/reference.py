"""docs/model.md, rule by rule, as a CP-SAT model. It shares nothing with Snugfit."""

import math
from itertools import combinations, product

from ortools.sat.python import cp_model

from oracle.problem import Problem, Span

Piece = tuple[int, Span]  # a buffer, and bytes within it


class Reference:
    def __init__(self, problem: Problem, effort: float) -> None:
        self._problem = problem
        self._effort = effort
        self._model = cp_model.CpModel()
        self._group = {name: name for name in problem.buffers}
        for view, base, _ in problem.aliases:
            old, new = self._group[view], self._group[base]
            self._group = {name: new if group == old else group for name, group in self._group.items()}
        self._excluded = {frozenset(pair) for pair in problem.exclusions} | {
            frozenset(pair) for arms in problem.branches for two in combinations(arms, 2) for pair in product(*two)
        }
        self._moments = [
            [(name, held) for name, buffer in problem.buffers.items() if (held := buffer.holds(time))]
            for time in range(problem.end_of_time())
        ]
        self._together = {pair for moment in self._moments for pair in combinations(moment, 2)} | self._concurrent()
        self._place_buffers()
        self._keep_apart()
        self._add_loads()
        spill = sum(
            rank * (buffer.size if buffer.spill_cost is None else buffer.spill_cost) * self._in_pool[name][pool]
            for name, buffer in problem.buffers.items()
            for rank, pool in enumerate(buffer.pool)
        )
        max_peak = self._model.new_int_var(0, self._sky, "")
        self._model.add_max_equality(max_peak, self._peaks)
        # Each may stand above the plan's true value, but never below it.
        self._terms: dict[str, cp_model.LinearExprT] = {
            "capacity_overflow": 0,
            "total_peak": sum(self._peaks),
            "max_peak": max_peak,
            "reuse_cost": self._reuse_cost(),
            "spill": spill,
        } | {f"peak of pool {index}": peak for index, peak in enumerate(self._peaks)}

    def has_plan(self, at_most: dict[str, int], plan: dict[int, tuple[int, int]] | None = None) -> bool | None:
        """Whether some plan, or this one, is valid and keeps within these values. None if CP-SAT cannot tell."""
        model = self._model.clone()
        for term, value in at_most.items():
            model.add(self._terms[term] <= value)
        for name, (pool, offset) in (plan or {}).items():
            model.add(self._in_pool[name].get(pool, 0) == 1)
            model.add(self._offset[name] == offset)
        solver = cp_model.CpSolver()
        solver.parameters.num_workers = 1
        solver.parameters.max_deterministic_time = self._effort
        solver.parameters.linearization_level = 0
        solver.parameters.cp_model_probing_level = 0
        solver.parameters.symmetry_level = 0
        solver.parameters.max_presolve_iterations = 1
        return {"OPTIMAL": True, "INFEASIBLE": False, "UNKNOWN": None}[solver.status_name(solver.solve(model))]

    def _place_buffers(self) -> None:
        problem, model = self._problem, self._model
        buffers, pools = problem.buffers.values(), problem.pools
        # Room to stack everything over all that is fixed, or hinted.
        step = math.lcm(*(buffer.alignment for buffer in buffers), *(pool.alignment for pool in pools))
        fixed = [end for pool in pools for _, end in pool.reserved] + [(b.pin or 0) + (b.hint or 0) for b in buffers]
        self._sky = max(fixed) + 2 * sum(buffer.size + step for buffer in buffers)
        self._peaks = [model.new_int_var(0, self._sky, "") for _ in pools]
        for pool, peak in zip(pools, self._peaks, strict=True):
            model.add(peak >= max((end for _, end in pool.reserved), default=0))
            if pool.capacity is not None:
                model.add(peak <= pool.capacity)
        self._offset = {name: model.new_int_var(0, self._sky, "") for name in problem.buffers}
        self._in_pool = {name: {pool: model.new_bool_var("") for pool in b.pool} for name, b in problem.buffers.items()}
        for name, buffer in problem.buffers.items():
            offset = self._offset[name]
            model.add_exactly_one(self._in_pool[name].values())
            if buffer.pin is not None:
                model.add(offset == buffer.pin)
            for index, here in self._in_pool[name].items():
                pool = pools[index]
                model.add(offset + buffer.size <= self._peaks[index]).only_enforce_if(here)
                if (alignment := math.lcm(buffer.alignment, pool.alignment)) > 1:
                    multiple = model.new_int_var(0, self._sky + pool.base, "")
                    model.add(pool.base + offset == alignment * multiple).only_enforce_if(here)
                for begin, end in pool.reserved if buffer.size > 0 else []:
                    clear = cp_model.Domain(begin - buffer.size + 1, end - 1).complement()
                    model.add_linear_expression_in_domain(offset, clear).only_enforce_if(here)
        for view, base, displacement in problem.aliases:
            model.add(self._offset[view] == self._offset[base] + displacement)
            for index in range(len(pools)):
                model.add(self._in_pool[view].get(index, 0) == self._in_pool[base].get(index, 0))

    def _whole(self, name: int) -> Piece:
        return name, (0, self._problem.buffers[name].size)

    def _concurrent(self) -> set[tuple[Piece, Piece]]:
        """The pairs that their clocks do not order."""
        live = [(name, b) for name, b in self._problem.buffers.items() if b.clocks and b.size and not b.over_before(b)]
        return {
            (self._whole(a), self._whole(b))
            for (a, first), (b, second) in combinations(live, 2)
            if not first.over_before(second) and not second.over_before(first)
        }

    def _shares(self, a: int, b: int) -> list[tuple[int, int, int | None]]:
        return [share for share in self._problem.may_share if {share[0], share[1]} == {a, b}]

    def _ways_to_share(self, a: int, b: int) -> list[cp_model.IntVar]:
        ways = []
        for buffer, other, distance in self._shares(a, b):
            ways.append(self._model.new_bool_var(""))
            below = self._offset[other] - self._offset[buffer]
            self._model.add(below == 0 if distance is None else below >= distance).only_enforce_if(ways[-1])
        return ways

    def _conflict(self, a: int, b: int) -> bool:
        """Whether the two must be apart while both are live, unless may_share excuses them."""
        return self._group[a] != self._group[b] and frozenset((a, b)) not in self._excluded

    def _separate(self, first: Piece, second: Piece, *excuses: cp_model.IntVar) -> None:
        (a, (a_low, a_high)), (b, (b_low, b_high)) = first, second
        pools = [pool for pool in self._in_pool[a] if pool in self._in_pool[b]]
        if not pools or a_low == a_high or b_low == b_high:
            return
        model = self._model
        below, above = model.new_bool_var(""), model.new_bool_var("")
        model.add(self._offset[a] + a_high <= self._offset[b] + b_low).only_enforce_if(below)
        model.add(self._offset[b] + b_high <= self._offset[a] + a_low).only_enforce_if(above)
        for pool in pools:
            model.add_bool_or(below, above, ~self._in_pool[a][pool], ~self._in_pool[b][pool], *excuses)

    def _keep_apart(self) -> None:
        problem = self._problem
        for first, second in sorted(self._together):
            if self._conflict(first[0], second[0]):
                self._separate(first, second, *self._ways_to_share(first[0], second[0]))
        whole = set(problem.separations) | {
            (a, b)
            for a, b in combinations(problem.buffers, 2)
            if self._group[a] != self._group[b] and (problem.buffers[a].exclusive or problem.buffers[b].exclusive)
        }
        for a, b in sorted(whole):
            self._separate(self._whole(a), self._whole(b))

    def _add_loads(self) -> None:
        """These follow from the rest, but without them CP-SAT could not count."""
        for moment in self._moments:
            clique: list[Piece] = []
            for piece in sorted(moment, key=lambda piece: piece[1][0] - piece[1][1]):
                if all(self._conflict(piece[0], other) and not self._shares(piece[0], other) for other, _ in clique):
                    clique.append(piece)
            for pool, peak in enumerate(self._peaks):
                load = sum((high - low) * self._in_pool[name].get(pool, 0) for name, (low, high) in clique)
                self._model.add(load <= peak)

    def _reuse_cost(self) -> cp_model.LinearExprT:
        together = {frozenset((p[0], q[0])) for p, q in self._together}
        costs = []
        for a, b, cost in self._problem.penalties:
            if self._group[a] != self._group[b] and frozenset((a, b)) not in together - self._excluded:
                paid = self._model.new_bool_var("")
                self._separate(self._whole(a), self._whole(b), paid)
                costs.append(cost * paid)
        return sum(costs)

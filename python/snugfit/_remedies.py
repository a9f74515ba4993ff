"""Which flags would make a model fit."""

from __future__ import annotations

from collections.abc import Mapping

from snugfit._adapter import Model
from snugfit._problem import Problem
from snugfit._solve import solve

# For each attempt: advice must not cost much more than the verdict did.
_WORK_LIMIT = 300_000


def is_too_large(model: Model, capacity: int, *, reordered: bool) -> bool:
    """Whether a short search finds no plan that fits."""
    room, reorder = max(capacity - model.overhead, 0), reordered and bool(model.problem.operators)
    return not solve(model.problem, capacity=room, reorder=reorder, work_limit=_WORK_LIMIT).has_plan


def remedies_that_fit(model: Model, capacity: int, *, reordered: bool) -> dict[str, int]:
    """The peak of a plan that was found with each flag. Two flags are tried only if neither is enough alone."""
    if (least := model.least_memory()) > capacity:
        return {}

    def fitting(problems: Mapping[str, Problem], *, reorder: bool) -> dict[str, int]:
        room = max(capacity - model.overhead, 0)
        results = {
            flags: solve(problem, capacity=room, reorder=reorder and bool(problem.operators), work_limit=_WORK_LIMIT)
            for flags, problem in problems.items()
        }
        peaks = {flags: result.peak for flags, result in results.items() if result.peak is not None}
        return {flags: max(peak + model.overhead, least) for flags, peak in peaks.items()}

    remedies = model.remedies()
    found = fitting(remedies, reorder=reordered)
    if reordered or not model.problem.operators:
        return found
    found |= fitting({"--reorder": model.problem}, reorder=True)
    return found or fitting({f"{flag} --reorder": problem for flag, problem in remedies.items()}, reorder=True)


def advice(peaks: Mapping[str, int]) -> str:
    return "; or ".join(f"with {flags}, in {peak:,} bytes" for flags, peak in peaks.items())

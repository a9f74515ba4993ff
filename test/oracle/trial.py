"""One problem: everything that Snugfit claims about it, put to CP-SAT and to Snugfit itself in other words."""

import random
from dataclasses import dataclass, field

from oracle.problem import Problem, mirrored, rescaled, shuffled
from oracle.product import Answer, Snugfit
from oracle.reference import Reference


@dataclass
class Findings:
    reference_decided: bool = True
    restatements_proved: int = 0
    disagreements: list[str] = field(default_factory=list)


def better_than(values: dict[str, int], limits: dict[str, int]) -> list[dict[str, int]]:
    """The ways for a plan to be as good as `values` in the first terms, and under `limits` in the next."""
    ways = [dict(list(values.items())[:at]) | {term: limits[term] - 1} for at, term in enumerate(values)]
    return [way for way in ways if min(way.values()) >= 0]


def impossibilities(answer: Answer) -> list[dict[str, int]]:
    """What the answer says that no plan can keep within."""
    if answer.status == "infeasible":
        return [{}]
    claims = better_than(answer.values, answer.bounds)
    peaks = {"total_peak": answer.lower_bound}
    if len(answer.pool_bounds) > 1:
        peaks |= {f"peak of pool {index}": bound for index, bound in enumerate(answer.pool_bounds)}
    return claims + [claim for term, bound in peaks.items() if bound > 0 and (claim := {term: bound - 1}) not in claims]


def ask_reference(problem: Problem, answer: Answer, effort: float) -> Findings:
    reference, findings = Reference(problem, effort), Findings()
    if answer.plan and reference.has_plan(answer.values, answer.plan) is not True:
        findings.disagreements.append("CP-SAT rejects the plan or its values")
    for claim in impossibilities(answer):
        found = reference.has_plan(claim)
        findings.reference_decided &= found is not None
        if found:
            findings.disagreements.append(f"CP-SAT has a plan within {claim}")
    if not answer.decided and answer.plan:
        ways = better_than(answer.values, answer.values)
        findings.reference_decided = all(reference.has_plan(way) is False for way in ways)
    elif not answer.decided:
        findings.reference_decided = reference.has_plan({}) is not None
    return findings


def restate(problem: Problem, answer: Answer, snugfit: Snugfit, rng: random.Random, findings: Findings) -> None:
    scale = rng.choice([3, 1000, 4096, 2**31 + 1])
    restatements = [
        ("shuffled", shuffled(problem, rng), 1),
        ("mirrored", mirrored(problem), 1),
        (f"rescaled by {scale}", rescaled(problem, scale), scale),
    ]
    for name, other, factor in restatements:
        again = snugfit.solve(other)
        findings.restatements_proved += again.proved
        optimum, values = [value * factor for value in answer.values.values()], list(again.values.values())
        agrees = values == optimum if again.proved else not again.plan or (bool(optimum) and values >= optimum)
        if not agrees:
            findings.disagreements.append(f"{name}, it is {again.status} with {again.values}")

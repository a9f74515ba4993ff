"""Runs the trials and tallies them. Exits with 1 after any disagreement."""

import argparse
import random
import sys
from collections import Counter
from contextlib import closing
from pathlib import Path

from oracle.instances import FEATURES, draw
from oracle.product import Snugfit
from oracle.trial import ask_reference, restate

DECIDED_BY = {
    (True, True): "both",
    (True, False): "Snugfit alone",
    (False, True): "CP-SAT alone",
    (False, False): "neither",
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("scripts/test-oracle", formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--count", type=int, default=10_000, help="how many problems")
    parser.add_argument("--seed", type=int, default=0, help="of the first problem; the others count up from it")
    parser.add_argument("--binary", type=Path, default=Path("build/bin/snugfit"), help="the command to test")
    parser.add_argument("--work-limit", type=int, default=300_000, help="Snugfit's limit")
    parser.add_argument("--effort", type=float, default=0.1, help="CP-SAT's deterministic seconds for each question")
    parser.add_argument("--keep", type=Path, help="a folder for the problems that are disputed or left open")
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    tally: Counter[str] = Counter()
    with (
        closing(Snugfit(arguments.binary, arguments.work_limit)) as snugfit,
        closing(Snugfit(arguments.binary, 5000)) as hasty,
    ):
        for seed in range(arguments.seed, arguments.seed + arguments.count):
            rng = random.Random(seed)
            problem, features = draw(rng, hasty)
            answer = snugfit.solve(problem)
            findings = ask_reference(problem, answer, arguments.effort)
            if answer.proved:
                restate(problem, answer, snugfit, rng, findings)
            deciders = DECIDED_BY[answer.decided, findings.reference_decided]
            tally.update([answer.status, f"decided by {deciders}", *(f"with {name}" for name in features)])
            tally["optimal above the load"] += answer.status == "optimal" and answer.lower_bound > answer.load
            tally["restatements proved"] += findings.restatements_proved
            tally["disagreements"] += len(findings.disagreements)
            for disagreement in findings.disagreements:
                print(f"seed {seed}: {answer.status} with {answer.values}, but {disagreement}", flush=True)
            if arguments.keep and (findings.disagreements or not answer.decided):
                kind = "disputed" if findings.disagreements else deciders.replace(" ", "-")
                arguments.keep.mkdir(parents=True, exist_ok=True)
                (arguments.keep / f"{kind}_{seed}_{'+'.join(features)}.json").write_text(problem.as_json())
    rows = [f"with {name}" for name in FEATURES] + ["optimal", "optimal above the load", "feasible", "infeasible"]
    rows += ["unknown", *(f"decided by {name}" for name in DECIDED_BY.values()), "restatements proved", "disagreements"]
    print("\n".join(f"{tally[row]:8} {row}" for row in rows))
    return int(tally["disagreements"] > 0)


sys.exit(main())

"""Snugfit, as one `snugfit batch` that answers a line at a time."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

from oracle.problem import Problem


@dataclass
class Answer:
    status: str
    stop: str
    work: int
    values: dict[str, int]  # of the objective's terms, in order
    bounds: dict[str, int]
    lower_bound: int
    load: int
    pool_peaks: list[int]
    pool_bounds: list[int]
    plan: dict[int, tuple[int, int]]  # each buffer's pool and offset

    @property
    def proved(self) -> bool:
        return self.status in {"optimal", "infeasible"}

    @property
    def decided(self) -> bool:
        """Proved, or a plan where any would do."""
        return self.proved or self.stop == "finished"


class Snugfit:
    def __init__(self, binary: Path, work_limit: int) -> None:
        command = [str(binary), "batch", "--threads=1", f"--work-limit={work_limit}"]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def close(self) -> None:
        self._process.communicate()

    def solve(self, problem: Problem) -> Answer:
        assert self._process.stdin
        assert self._process.stdout
        text = problem.as_json()
        print(text, file=self._process.stdin, flush=True)
        line = self._process.stdout.readline()
        if not line or (reply := json.loads(line))["status"] == "error":
            raise RuntimeError(f"Snugfit gave {line or 'no answer'} for {text}")
        pools = reply.get("buffer_pools") or [0] * len(problem.buffers)
        return Answer(
            status=reply["status"],
            stop=reply["stop"],
            work=reply["work"],
            values=reply["objective"] or {},
            bounds=reply["objective_bounds"] or {},
            lower_bound=reply["lower_bound"],
            load=reply["load"],
            pool_peaks=[pool["peak"] or 0 for pool in reply["pools"]],
            pool_bounds=[pool["lower_bound"] for pool in reply["pools"]],
            plan=dict(zip(problem.buffers, zip(pools, reply.get("offsets") or [], strict=False), strict=False)),
        )

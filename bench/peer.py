"""Runs OmniMalloc in a child process, where it can be stopped and its memory is its own."""

import importlib.util
import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class PeerRun:
    peak: int
    seconds: float


@dataclass(frozen=True)
class Peer:
    enabled: bool
    repetitions: int
    timeout_seconds: float

    def __post_init__(self) -> None:
        if self.enabled and importlib.util.find_spec("omnimalloc") is None:
            raise ValueError("OmniMalloc is missing: pip install -r bench/requirements.txt, or pass --no-peer")

    def allocate(self, problem: Path, allocator: str) -> PeerRun | None:
        """`allocator` is one of the tasks of `peer_child`. None if the peer is skipped, fails or takes too long."""
        if not self.enabled:
            return None
        command = [sys.executable, "-m", "bench.peer_child", str(problem.resolve()), allocator, str(self.repetitions)]
        try:
            output = subprocess.check_output(command, cwd=Path(__file__).parent.parent, timeout=self.timeout_seconds)
        except subprocess.SubprocessError as error:
            print(f"no result from {allocator} on {problem.name}: {error}", file=sys.stderr)
            return None
        return PeerRun(**json.loads(output))

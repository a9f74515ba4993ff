"""The time of a call, and the time and memory of a command."""

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Container
from dataclasses import dataclass

# Longer runs vary little, and repeating them would take most of the benchmark's time.
REPEAT_BELOW_SECONDS = 5
WARM_SECONDS = 0.01


def median_seconds(call: Callable[[], object], calls: int) -> float:
    """A quick call is repeated further, until it has run for long enough to be warm."""
    timings: list[float] = []
    warm = time.perf_counter() + WARM_SECONDS
    while not timings or time.perf_counter() < warm or (len(timings) < calls and timings[0] < REPEAT_BELOW_SECONDS):
        start = time.perf_counter()
        call()
        timings.append(time.perf_counter() - start)
    return statistics.median(timings)


@dataclass(frozen=True)
class Cost:
    exit_status: int
    printed: bytes
    wall_seconds: float
    cpu_seconds: float
    peak_rss_mib: float
    """Never below that of this process, which the child starts as."""


def measure(*words: object, accept: Container[int] | None = (0,)) -> Cost:
    """Raises unless the exit status is in `accept`. None accepts any."""
    command = [str(word) for word in words]
    with tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors) as process:
            printed = process.stdout.read() if process.stdout else b""
            # Only wait4 gives the usage of this child alone.
            _, wait_status, usage = os.wait4(process.pid, 0)
            status = process.returncode = os.waitstatus_to_exitcode(wait_status)
        wall_seconds = time.perf_counter() - start
        errors.seek(0)
        complaint = errors.read().decode(errors="replace").strip()
    if accept is not None and status not in accept:
        raise ChildProcessError(f"{' '.join(command)} exited with {status}: {complaint}")
    return Cost(status, printed, wall_seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def capped(seconds: float, mib: int) -> tuple[object, ...]:
    """Goes in front of a command. The cap is on the memory that it may write to."""
    return ("timeout", "--foreground", "--signal=KILL", seconds, "prlimit", f"--data={mib << 20}")

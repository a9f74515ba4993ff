"""Fails or kills each command that writes at each of its file system calls in turn, then starves it of memory.

Each output must be left as it was or be whole, and only a run whose outputs are all whole may exit with 0.
Usage: fault_sweep.py BIN_FOLDER [WORD]   (WORD picks the commands that contain it)
"""

import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from itertools import dropwhile
from pathlib import Path

COMMANDS = [
    "snugfit solve in.csv --work-limit 1 -o out/plan.csv",
    "snugfit solve in.csv --work-limit 1 --hints out/own.csv -o out/own.csv",
    "snugfit solve in.json --work-limit 1 -o out/plan.json",
    "snugfit solve in.dsa.json --work-limit 1 -o out/plan.json",
    "snugfit convert in.json -o out/plan.csv",
    "snugfit convert in.csv --to dsa -o out/plan.json",
    "snugfit report in.csv --work-limit 1 -o out/page.html",
    "snugfit generate training -n 6000 -o out/plan.csv",
    "snugfit batch in.csv in.json --work-limit 1 --threads 1 -o out",
    "snugfit bench in.csv --algorithms snugfit --work-limit 1 -o out",
    "minimalloc --input in.csv --capacity 1P --output out/plan.csv",
]
ERRORS = {"openat": "EMFILE", "read": "EIO", "close": "EIO"} | dict.fromkeys(
    ["write", "fsync", "linkat", "rename", "mkdir"], "ENOSPC"
)
OUT = Path("out")


def outputs() -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in OUT.iterdir() if path.is_file()}


def reset() -> dict[Path, bytes]:
    shutil.rmtree(OUT, ignore_errors=True)
    OUT.mkdir()
    (OUT / "own.csv").write_text("id,offset\n")
    for name in ("plan.csv", "plan.json", "page.html"):
        (OUT / name).write_text("old")
    return outputs()


def run(command: str) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(command.split(), capture_output=True, check=False, timeout=60)


# Times differ between runs, and an interrupt may change the offsets.
def shape(contents: bytes) -> tuple[int, bytes]:
    return contents.count(b"\n"), contents[-1:]


def prefixes(command: str) -> Iterator[tuple[str, str]]:
    """Yields each kind of fault, and the words before the command that cause it."""
    reset()
    run(f"strace -o trace {command}").check_returncode()
    calls = Counter(line.partition("(")[0] for line in Path("trace").read_text().splitlines())
    for call, error in ERRORS.items():
        for turn in range(1, calls[call] + 1):
            for kind, effect in (("error", f"error={error}"), ("TERM", "signal=TERM"), ("KILL", "signal=KILL")):
                yield kind, f"strace -o trace -e inject={call}:{effect}:when={turn}"
    caps = (f"prlimit --as={cap}" for cap in range(4 << 20, 48 << 20, 512 << 10))
    for cap in dropwhile(lambda cap: run(f"{cap} snugfit --version").returncode != 0, caps):
        yield "memory", cap


def broken_promises(kind: str, prefix: str, command: str, whole: dict[Path, bytes]) -> Iterator[str]:
    old = reset()
    result = run(f"{prefix} {command}")
    now = outputs()
    killed = kind in {"TERM", "KILL"}
    if killed and result.returncode == 0:
        yield "exits with 0"
    if not killed and result.returncode != 0 and (result.returncode < 0 or not result.stderr):
        yield f"ends with {result.returncode} and says {result.stderr[-200:]!r}"
    for path in now.keys() - whole.keys():
        # A kill between naming a finished file and renaming it leaves it under its hidden name.
        if not killed or shape(now[path]) not in map(shape, whole.values()):
            yield f"leaves {path}"
    for path, contents in whole.items():
        untouched = now.get(path) == old.get(path)
        if untouched and result.returncode == 0 and contents != old.get(path):
            yield f"exits with 0 without writing {path}"
        if not untouched and shape(now.get(path, b"")) != shape(contents):
            yield f"leaves part of {path}"


def main() -> int:
    os.environ["PATH"] = f"{Path(sys.argv[1]).resolve()}:{os.environ['PATH']}"
    faults: Counter[str] = Counter()
    broken = 0
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        run("snugfit generate training -n 6000 -o in.csv").check_returncode()
        for name in ("in.json", "in.dsa.json"):
            run(f"snugfit convert in.csv -o {name}").check_returncode()
        for command in (command for command in COMMANDS if "".join(sys.argv[2:]) in command):
            reset()
            run(command).check_returncode()
            whole = outputs()
            for kind, prefix in prefixes(command):
                faults[kind] += 1
                for promise in broken_promises(kind, prefix, command, whole):
                    broken += 1
                    print(f"{prefix} {command}: {promise}")
    print(f"{faults.total()} faults ({dict(faults)}), {broken} broken promises")
    return 1 if broken else 0


if __name__ == "__main__":
    sys.exit(main())

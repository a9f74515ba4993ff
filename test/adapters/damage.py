"""Damages models at random, and requires of each a ModelError or a plan that holds up.

Usage: python test/adapters/damage.py onnx|tflite|xla CASES [FIRST_SEED [MODEL...]]
Each case runs in a child process, so that a crash, a hang or a flood of memory is seen as one.
"""

import importlib
import os
import random
import resource
import signal
import sys
import traceback
import warnings
from collections import Counter
from pathlib import Path

from snugfit._adapter import ModelError

SECONDS = 20
MEMORY = 4 << 30
NUMBERS = (0, 1, -1, 2, 3, 7, 16, 99, 255, 1 << 20, (1 << 31) - 1, 1 << 40, 1 << 62, -(1 << 63))
OUTCOMES = {0: "planned", 10: "refused", 11: "confirmed"}


def damage_bytes(data, choose):
    data = bytearray(data)
    at, length = choose.randrange(len(data)), choose.choice((1, 1, 1, 2, 4, 40))
    match choose.randrange(8):
        case 0:
            del data[at:]
        case 1:
            del data[at : at + length]
        case 2:
            data[at:at] = choose.randbytes(length)
        case 3:
            data[at : at + length] = choose.choice((b"\0", b"\xff")) * length
        case 4:
            data[at : at + length] = choose.randbytes(length)
        case _:
            data[at] ^= 1 << choose.randrange(8)
    return bytes(data)


def fields_of(message):
    for field, value in message.ListFields():
        yield message, field
        if field.message_type:
            for inner in value if field.is_repeated else [value]:
                yield from fields_of(inner)


def damage_message(data, kind, choose):
    """Changes whole fields, so that the result still parses."""
    root = kind.FromString(data)
    for _ in range(choose.randint(1, 3)):
        if not (fields := list(fields_of(root))):
            break
        message, field = choose.choice(fields)
        value = getattr(message, field.name)
        # A value that some field of this type holds.
        other = choose.choice(
            [getattr(m, f.name) for m, f in fields if f.type == field.type and not f.is_repeated] or [value]
        )
        try:
            if choose.random() < 0.2:
                message.ClearField(field.name)
            elif not field.is_repeated:
                setattr(message, field.name, choose.choice((other, choose.choice(NUMBERS))))
            elif choose.random() < 0.4:
                del value[choose.randrange(len(value))]
            elif field.message_type or choose.random() < 0.3:
                value.append(choose.choice(value))
            else:
                names = [
                    name for m, f in fields if f.type == field.type and f.is_repeated for name in getattr(m, f.name)
                ]
                value[choose.randrange(len(value))] = choose.choice([choose.choice(names), choose.choice(NUMBERS)])
        except (AttributeError, TypeError, ValueError):
            continue
    return root.SerializeToString()


def run_case(tests, data):
    signal.alarm(SECONDS)
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    warnings.simplefilter("error")
    try:
        return 11 if tests.plan_damaged(data) else 0
    except ModelError:
        return 10
    except Exception:
        traceback.print_exc(limit=-3, chain=False)
        return 1


def main(adapter, cases, first_seed=0, *models):
    tests = importlib.import_module(f"test_{adapter}")
    samples = [Path(model).read_bytes() for model in models] or tests.samples_to_damage()
    for sample in samples:
        assert tests.plan_damaged(sample), "an undamaged sample must be confirmed"
    outcomes = Counter()
    for seed in range(int(first_seed), int(first_seed) + int(cases)):
        choose = random.Random(seed)
        data = choose.choice(samples)
        by_field = tests.MESSAGE and choose.random() < 0.6
        data = damage_message(data, tests.MESSAGE, choose) if by_field else damage_bytes(data, choose)
        if (child := os.fork()) == 0:
            os._exit(run_case(tests, data))
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        outcomes[OUTCOMES.get(status, "FAILED")] += 1
        if status not in OUTCOMES:
            print(f"seed {seed} failed with the status {status}", file=sys.stderr, flush=True)
    print(dict(outcomes))
    return "FAILED" in outcomes


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

"""Threads, signals and forks."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading

import pytest
from samples import SMALL, endless_problem, random_problem

import snugfit

FOREVER = 3600


def test_other_threads_run_meanwhile_and_can_cancel():
    cancel = snugfit.Cancel()
    threading.Timer(0.05, cancel.set).start()
    result = snugfit.solve(endless_problem(), time_limit=FOREVER, cancel=cancel)
    assert (result.status, result.stop) == ("feasible", "cancelled")


@pytest.mark.parametrize(
    "run",
    [
        lambda: snugfit.solve(endless_problem(), time_limit=FOREVER),
        lambda: list(snugfit.solve_many([endless_problem()] * 5, time_limit=FOREVER)),
        lambda: list(snugfit.solve_many([endless_problem()] * 5, time_limit=FOREVER, threads=1)),
    ],
)
def test_ctrl_c_raises_keyboard_interrupt(run):
    # A shell starts its background jobs with the signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        run()
    assert snugfit.solve(**SMALL).stop == "finished"


def test_an_error_in_the_progress_callback_ends_the_solve():
    def give_up(peak, lower_bound, seconds):
        assert peak > lower_bound
        if seconds > 0.05:
            raise TimeoutError

    with pytest.raises(TimeoutError):
        snugfit.solve(endless_problem(), time_limit=FOREVER, on_progress=give_up)


def test_python_exits_cleanly_while_a_daemon_thread_solves():
    script = f"""
import threading, snugfit
solved = threading.Event()
def loop():
    while True:
        snugfit.solve(**{SMALL})
        list(snugfit.solve_many([{SMALL}] * 4))
        solved.set()
threading.Thread(target=loop, daemon=True).start()
solved.wait()
"""
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, check=False)
    assert (ended.returncode, ended.stderr) == (0, b"")


@pytest.mark.parametrize("threads", [1, 2])
def test_python_exits_cleanly_while_a_daemon_thread_reports_progress(threads):
    script = f"""
import threading, time, snugfit
called = threading.Event()
def report(*now):
    called.set()
    while True:
        time.sleep(0.0001)
keywords = {SMALL} | {{"on_progress": report, "threads": {threads}}}
threading.Thread(target=snugfit.solve, kwargs=keywords, daemon=True).start()
called.wait()
"""
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, check=False)
    assert (ended.returncode, ended.stderr) == (0, b"")


def solve_both_ways():
    return [
        snugfit.solve(endless_problem(), work_limit=50_000),
        *snugfit.solve_many([random_problem(100), random_problem(200)], work_limit=5000),
    ]


def test_a_child_forked_during_a_batch_gives_the_same_plans():
    expected = solve_both_ways()
    running = snugfit.solve_many([random_problem(5), *[endless_problem()] * 3], time_limit=FOREVER)
    assert next(running).has_plan

    def child():
        running.close()
        assert solve_both_ways() == expected

    process = multiprocessing.get_context("fork").Process(target=child, daemon=True)
    process.start()
    running.close()
    process.join(120)
    assert process.exitcode == 0

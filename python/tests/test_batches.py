import itertools
import os
import signal
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import nullcontext

import distributed
import numpy as np
import pytest
from samples import SMALL, random_problem

import snugfit

WORK = 2000


@pytest.fixture(params=[nullcontext, ThreadPoolExecutor, ProcessPoolExecutor])
def executor(request):
    with request.param() as made:
        yield made


def test_results_are_those_of_solve_and_errors_stay_apart(executor):
    problems = [random_problem(20 + 3 * seed, seed) for seed in range(60)]
    bad = [SMALL | {"size": [1, -1, 1]}, SMALL | {"size": "abc"}, SMALL | {"capasity": 1}, 7, SMALL | {"size": id}]
    unpicklable = SMALL | {"size": lambda: 0}
    items = [*problems[:40], *bad, unpicklable, SMALL | {"capacity": 1}, *problems[40:]]
    results = list(snugfit.solve_many(items, executor=executor, work_limit=WORK))
    assert [result.status for result in results[40:47]] == ["error"] * 6 + ["infeasible"]
    assert isinstance(results[40].error, snugfit.InvalidProblemError)
    assert results[:40] + results[47:] == [snugfit.solve(problem, work_limit=WORK) for problem in problems]
    assert results[-1].problem is problems[-1]


def test_an_endless_source_streams(executor):
    problems = ({"lower": [0], "upper": [1], "size": [size]} for size in itertools.count())
    results = snugfit.solve_many(problems, executor=executor)
    assert [result.peak for result in itertools.islice(results, 2000)] == list(range(2000))
    results.close()


def test_a_failing_source_loses_no_earlier_result(executor):
    def source():
        yield from [SMALL] * 20
        raise OSError

    results = snugfit.solve_many(source(), executor=executor)
    assert [next(results).peak for _ in range(20)] == [96] * 20
    with pytest.raises(OSError):
        next(results)


def test_a_source_may_refill_its_arrays(executor):
    def source():
        size = np.zeros(2, int)
        for value in range(300):
            size[:] = value
            yield {"lower": [0, 0], "upper": [1, 1], "size": size}

    assert [result.peak for result in snugfit.solve_many(source(), executor=executor)] == list(range(0, 600, 2))


def test_the_lower_of_two_capacities_holds():
    problems = [SMALL | {"capacity": 95}, SMALL | {"capacity": 200}, SMALL]
    assert [result.has_plan for result in snugfit.solve_many(problems, capacity=100)] == [False, True, True]
    assert not any(result.has_plan for result in snugfit.solve_many(problems, capacity=95))


def test_equal_chunks_are_distinct_calls():
    """Dask makes one task of equal calls, so closing one batch would cancel the other's."""
    calls = []

    class Recorder(ThreadPoolExecutor):
        def submit(self, *call):
            calls.append(call)
            return super().submit(*call)

    with Recorder(1) as executor:
        for _ in range(2):
            assert [result.peak for result in snugfit.solve_many([SMALL] * 2, executor=executor)] == [96] * 2
    assert len(set(calls)) == len(calls) == 4


def test_a_bad_option_is_refused_at_once():
    with pytest.raises(ValueError, match="capacity"):
        snugfit.solve_many([SMALL], capacity=-1)


def test_the_progress_bar_counts(capsys):
    assert len(list(snugfit.solve_many([SMALL] * 7, progress=True))) == 7
    assert "7/7" in capsys.readouterr().err


def test_dask_gives_the_local_plans_though_a_worker_is_killed():
    problems = [random_problem(300, seed) for seed in range(400)]
    local = list(snugfit.solve_many(problems, work_limit=WORK))
    with (
        distributed.LocalCluster(
            host="127.0.0.1",
            n_workers=2,
            threads_per_worker=1,
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        victim = min(client.run(os.getpid).values())

        def kill_halfway():
            yield from problems[:200]
            os.kill(victim, signal.SIGKILL)
            yield from problems[200:]

        remote = list(snugfit.solve_many(kill_halfway(), executor=client.get_executor(), work_limit=WORK))
        assert victim not in client.run(os.getpid).values()
    assert [result.offsets.tobytes() for result in remote] == [result.offsets.tobytes() for result in local]
    assert remote == local

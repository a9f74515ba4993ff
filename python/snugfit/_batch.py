"""Solving many problems."""

from __future__ import annotations

from collections.abc import Generator, Iterable, Mapping
from contextlib import closing
from operator import length_hint
from typing import TYPE_CHECKING, Any

from snugfit import _core
from snugfit._cluster import solve_there
from snugfit._problem import Options, Problem, options_for, require_options, split_keywords
from snugfit._result import Result
from snugfit._stream import Task, solve_here

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from typing_extensions import Unpack


def solve_many(
    problems: Iterable[Problem | Mapping[str, Any]],
    *,
    executor: Executor | None = None,
    chunk_size: int = 64,
    progress: bool = False,
    cancel: _core.Cancel | None = None,
    **options: Unpack[Options],
) -> Generator[Result, None, None]:
    """Yields, in order, the result that `solve` would give each problem, reading ahead only a bounded way.

    Each problem is a `Problem` or a dictionary of `solve`'s keywords. The limits apply to each, and the threads to all
    of them together. One that has a lower capacity of its own keeps it. Each is read as it is drawn, so its arrays
    may then be refilled. A problem that fails gives a result with the status "error", and the others go on.
    With an `executor`, chunks of at most `chunk_size` are solved there, each on one thread unless `threads` is given.
    `progress` shows a bar on standard error.
    """
    require_options(options)
    _core.read_options(options)
    failure: list[Exception] = []
    tasks = until_failure((task_of(item, options) for item in problems), failure)
    if executor is None:
        results = solve_here(tasks, options, cancel)
    elif chunk_size < 1 or cancel:
        raise ValueError("an executor needs a chunk_size of 1 or more, and takes no cancel: close the generator")
    else:
        results = solve_there(tasks, executor, chunk_size, options.get("threads", 1))
    results = deliver(results, failure)
    return with_progress_bar(results, length_hint(problems)) if progress else results


def task_of(item: Problem | Mapping[str, Any], options: Options) -> Task:
    try:
        if not isinstance(item, Problem):
            if not isinstance(item, Mapping):
                return TypeError(f"expected a snugfit.Problem or a dictionary; got {type(item).__name__}")
            item, own = split_keywords(None, item)
            item.options = options_for(item, own)
        return item, batch_options_for(item, options)
    except TypeError as error:
        return error


def batch_options_for(problem: Problem, given: Options) -> Options:
    """A capacity for a whole batch is not meant to raise any one problem's."""
    options = options_for(problem, given)
    own, shared = problem.options.get("capacity"), given.get("capacity")
    if own is not None and shared is not None:
        options["capacity"] = min(own, shared)
    return options


def until_failure(tasks: Iterable[Task], failure: list[Exception]) -> Generator[Task, None, None]:
    """Holds back an error of the source, so that the problems before it still get their results."""
    try:
        yield from tasks
    except Exception as error:
        failure.append(error)


def deliver(results: Generator[Result, None, None], failure: list[Exception]) -> Generator[Result, None, None]:
    yield from results
    if failure:
        raise failure[0]


def with_progress_bar(results: Generator[Result, None, None], total: int) -> Generator[Result, None, None]:
    from tqdm.auto import tqdm  # noqa: PLC0415 (slow to import)

    with closing(results):
        yield from tqdm(results, total=total or None, unit=" problems")

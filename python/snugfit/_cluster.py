"""Sends problems to an executor in chunks."""

from __future__ import annotations

import pickle
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sized
from typing import TYPE_CHECKING, NamedTuple
from uuid import uuid4

from snugfit._result import Result
from snugfit._stream import Task, solve_here

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

    Sent = tuple[list["Parcel"], Future[bytes] | Exception]

MOST_CHUNKS = 1024
MOST_BUFFERS_A_CHUNK = 100_000
MOST_BUFFERS = 20_000_000
# Chunks grow by one for every so many problems sent, so that a short batch still spreads over the workers.
GROWTH = 8


class Parcel(NamedTuple):
    """A task, and how it stood when it was drawn: the source may refill its arrays for the next."""

    task: Task
    pickled: bytes
    buffers: int


def pack(task: Task) -> Parcel:
    try:
        size = task[0].size if isinstance(task, tuple) else ()
        return Parcel(task, pickle.dumps(task), len(size) if isinstance(size, Sized) else 0)
    except Exception as error:
        return Parcel(task, pickle.dumps(pickle.PicklingError(f"the problem cannot be sent: {error}")), 0)


def solve_there(
    tasks: Iterable[Task], executor: Executor, chunk_size: int, threads: int
) -> Generator[Result, None, None]:
    pending: deque[Sent] = deque()
    buffers = 0

    def send(chunk: list[Parcel]) -> Sent:
        try:
            # As bytes, because some executors search their arguments for futures, item by item.
            pickled = pickle.dumps([parcel.pickled for parcel in chunk])
            return chunk, executor.submit(solve_chunk, pickled, threads, uuid4().hex)
        except Exception as error:
            return chunk, error

    def receive() -> list[Result]:
        nonlocal buffers
        chunk, future = pending[0]
        outcome = outcome_of(future)
        pending.popleft()
        if isinstance(outcome, Exception) and len(chunk) > 1:
            # One problem may be what broke the chunk, so each gets a try of its own.
            pending.extendleft(reversed([send([parcel]) for parcel in chunk]))
            return []
        buffers -= sum(parcel.buffers for parcel in chunk)
        results = [Result("error", error=outcome)] if isinstance(outcome, Exception) else outcome
        for result, (task, _, _) in zip(results, chunk, strict=True):
            if isinstance(task, tuple):
                result.problem, result.options = task
        return results

    try:
        for chunk in chunks_of(map(pack, tasks), chunk_size):
            pending.append(send(chunk))
            buffers += sum(parcel.buffers for parcel in chunk)
            while pending and (len(pending) >= MOST_CHUNKS or buffers >= MOST_BUFFERS or is_done(pending[0][1])):
                yield from receive()
        while pending:
            yield from receive()
    finally:
        for _, future in pending:
            if not isinstance(future, Exception):
                future.cancel()


def is_done(future: Future[bytes] | Exception) -> bool:
    return isinstance(future, Exception) or future.done()


def outcome_of(future: Future[bytes] | Exception) -> list[Result] | Exception:
    if isinstance(future, Exception):
        return future
    error = future.exception()
    if isinstance(error, Exception):
        return error
    results: list[Result] = pickle.loads(future.result())
    return results


def chunks_of(parcels: Iterable[Parcel], chunk_size: int) -> Iterator[list[Parcel]]:
    chunk: list[Parcel] = []
    buffers = 0
    for seen, parcel in enumerate(parcels):
        chunk.append(parcel)
        buffers += parcel.buffers
        if len(chunk) >= min(chunk_size, 1 + seen // GROWTH) or buffers >= MOST_BUFFERS_A_CHUNK:
            yield chunk
            chunk, buffers = [], 0
    if chunk:
        yield chunk


def solve_chunk(chunk: bytes, threads: int, _token: str) -> bytes:
    """Runs on a worker. The problems stay behind, since the caller has them.

    Dask takes calls with equal arguments for one task, and cancels them together. The token keeps them apart.
    """
    results = list(solve_here(map(pickle.loads, pickle.loads(chunk)), {"threads": threads}, None))
    for result in results:
        result.problem = None
    return pickle.dumps(results)

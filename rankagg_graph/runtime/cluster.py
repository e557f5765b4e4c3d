"""The same tasks on a Dask cluster as on threads, with the results in the same order."""

import operator
import pickle
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import islice
from typing import Any, TypeVar

from rankagg_graph.errors import InputError
from rankagg_graph.runtime.extras import needs_extra
from rankagg_graph.runtime.parallel import in_threads, thread_count, with_progress

T = TypeVar("T")
R = TypeVar("R")

_TASKS_AHEAD = 3  # for each thread of the cluster
_CONNECT_SECONDS = 10

_client: ContextVar[Any] = ContextVar("client", default=None)


@contextmanager
def on_cluster(scheduler: str) -> Iterator[None]:
    """Inside the block, shortest paths and Kendall distances run on the Dask cluster at this address."""
    with needs_extra("cluster", "--scheduler"):
        from distributed import Client
    try:
        client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {scheduler}. Check --scheduler.") from error
    token = _client.set(client)
    try:
        if not worker_count():
            raise InputError(
                f"The Dask cluster at {scheduler} has no workers. Start one with: dask worker {scheduler}"
            )
        yield
    finally:
        _client.reset(token)
        client.close()


def worker_count() -> int:
    """How many tasks of `spread` run at once."""
    client = _client.get()
    return thread_count() if client is None else int(sum(client.nthreads().values()))


def spread(work: Callable[[T], R], tasks: Sequence[T], *, label: str) -> Iterator[R]:
    """Like `in_threads`, for `work` that changes nothing outside itself and so may run anywhere."""
    if _client.get() is None:
        return in_threads(work, tasks, label=label)
    return with_progress(_on_workers(_client.get(), work, tasks), label, len(tasks))


def spread_into(
    use: Callable[[T, R], None], work: Callable[[T], R], tasks: Sequence[T], *, label: str
) -> None:
    """Hand each task's result to `use`, on this machine, in any order and from any thread."""
    if _client.get() is None:
        list(in_threads(lambda task: use(task, work(task)), tasks, label=label))
    else:
        for task, result in zip(tasks, spread(work, tasks, label=label), strict=True):
            use(task, result)


def _on_workers(client: Any, work: Callable[[T], R], tasks: Sequence[T]) -> Iterator[R]:
    import cloudpickle

    # `work` holds the network's arrays. As a task's result it reaches each worker once, and the
    # scheduler can make it again if a worker dies, which it cannot do for scattered data.
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # Dask warns of its size.
        shared = client.submit(pickle.loads, cloudpickle.dumps(work), pure=False)
    waiting = (client.submit(operator.call, shared, task, pure=False) for task in tasks)
    running = deque(islice(waiting, _TASKS_AHEAD * max(worker_count(), 1)))
    while running:
        yield running.popleft().result()
        running.extend(islice(waiting, 1))

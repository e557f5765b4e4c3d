"""Work spread over threads, with a progress bar, that Ctrl-C can stop."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextvars import copy_context
from multiprocessing.pool import ThreadPool
from typing import TypeVar

from tqdm import tqdm

from rankagg_graph.errors import InputError

T = TypeVar("T")
R = TypeVar("R")


def thread_count() -> int:
    """`RANKAGG_THREADS`, or every core that this process may use."""
    chosen = os.environ.get("RANKAGG_THREADS")
    if not chosen:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if not chosen.isdecimal() or int(chosen) < 1:
        raise InputError(f"RANKAGG_THREADS is {chosen!r}. Set it to a whole number from 1.")
    return int(chosen)


def in_threads(
    work: Callable[[T], R], tasks: Sequence[T], *, label: str, threads: int | None = None
) -> Iterator[R]:
    """Yield `work(task)` for each task, in the tasks' order.

    Callers cut tasks by the size of the input alone, so that a sum over the results is
    the same, to the bit, on any number of threads.
    """
    if not tasks:
        return
    # This pool's threads are daemons: Ctrl-C does not wait for a kernel to return.
    with ThreadPool(min(threads or thread_count(), len(tasks))) as pool:
        yield from with_progress(pool.imap(work, tasks), label, len(tasks))


def side_by_side(one: Callable[[], T], other: Callable[[], R]) -> tuple[T, R]:
    """Do two things at once, unless only one thread may work. `other` runs on the caller's thread."""
    if thread_count() == 1:
        return one(), other()
    first, second = in_background(one), other()
    return first.result(), second


def with_progress(results: Iterator[R], label: str, count: int) -> Iterator[R]:
    """A bar appears on a terminal once the work has taken a second."""
    yield from tqdm(results, label, total=count, delay=1, leave=False, disable=None, unit="part")


def interruptible(work: Callable[[], R]) -> R:
    """Run one long native call off the main thread, which stays free to take Ctrl-C."""
    return in_background(work).result()


def in_background(call: Callable[[], R]) -> Future[R]:
    """Start `call` on a daemon thread. An executor's threads would keep Python from exiting."""
    outcome: Future[R] = Future()

    def run() -> None:
        try:
            outcome.set_result(call())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=copy_context().run, args=[run], daemon=True).start()
    return outcome

"""How long a job takes, by a trial of a small part of it."""

from collections.abc import Callable
from functools import partial
from time import perf_counter
from typing import NamedTuple, TypeVar

import numpy as np

from rankagg_graph.model.arrays import Ints
from rankagg_graph.runtime.parallel import interruptible

R = TypeVar("R")


class Work(NamedTuple):
    """Core-seconds. The `counted` ones are the same on every machine, so they decide on sampling.

    The `clocked` ones are this machine's, and are what the user is told.
    """

    counted: float
    clocked: float


def clocked(run: Callable[[Ints], R], sources: Ints) -> tuple[R, float]:
    """Time a run from these sources. A first run from none compiles or loads the kernel."""
    sources = np.ascontiguousarray(sources)  # For a strided array, Numba would compile the kernel again.
    interruptible(partial(run, sources[:0]))
    started = perf_counter()
    return interruptible(partial(run, sources)), perf_counter() - started

"""Repeatable results from igraph's random methods."""

import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import igraph

_ONE_AT_A_TIME = threading.RLock()


@contextmanager
def seeded_igraph(seed: int) -> Iterator[None]:
    """igraph has one generator for the whole process: borrow it, and hand back its default."""
    with _ONE_AT_A_TIME:
        igraph.set_random_number_generator(random.Random(seed))
        try:
            yield
        finally:
            igraph.set_random_number_generator(random)

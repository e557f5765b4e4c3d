"""Consensus from the votes on each pair of items: Copeland and the Markov chain MC4."""

import numpy as np

from rankagg_graph.errors import InputError
from rankagg_graph.model.arrays import Floats
from rankagg_graph.model.lists import RankedLists
from rankagg_graph.runtime.memory import require_memory

MOST_ITEMS = 10_000

_RESTART = 0.15


def preferences(lists: RankedLists) -> Floats:
    """[u, v] is the number of lists that put item u strictly above item v."""
    size = len(lists.items)
    require_few_items(size)
    votes = np.zeros((size, size))
    for index, count in enumerate(lists.counts):
        held, ranks = lists.item_ids[lists.span(index)], lists.ranks[lists.span(index)]
        row = np.full(size, np.inf if lists.absent == "below" else np.nan)
        row[held] = ranks
        votes[held] += count * (ranks[:, None] < row)
    return votes


def copeland(lists: RankedLists) -> Floats:
    """The items that an item beats by majority, plus half of those that it draws with. Higher is better."""
    votes = preferences(lists)
    points: Floats = (votes > votes.T).sum(axis=1) + ((votes == votes.T).sum(axis=1) - 1) / 2
    return points


def markov_chain(lists: RankedLists) -> Floats:
    """The time that a walk spends at each item. Higher is better.

    It draws an item at random and moves there if a majority prefers it. Now and then it restarts anywhere.
    """
    votes = preferences(lists)
    size = len(votes)
    arrivals = (votes > votes.T) / size
    np.fill_diagonal(arrivals, 1 - arrivals.sum(axis=0))
    return np.linalg.solve(np.eye(size) - (1 - _RESTART) * arrivals, np.full(size, _RESTART / size))


def require_few_items(size: int) -> None:
    if size > MOST_ITEMS:
        raise InputError(
            f"This method compares every two items, and takes {MOST_ITEMS:,} at most, not {size:,}. "
            "Use borda, rrf or rra."
        )
    require_memory(40 * size**2, f"Comparing every two of {size:,} items")

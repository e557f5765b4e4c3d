"""Distances between lists, as shares from 0 (equal) to 1 (reversed)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from rankagg_graph.errors import InputError
from rankagg_graph.list_selection.pairs import PairCounts, for_each_block
from rankagg_graph.model.arrays import Floats
from rankagg_graph.model.lists import RankedLists
from rankagg_graph.runtime.memory import require_memory
from rankagg_graph.runtime.parallel import in_threads


def kendall_matrix(lists: RankedLists, penalty: float = 0.5) -> Floats:
    """The share of item pairs that each two lists mismatch. A pair tied in just one costs `penalty`."""
    check_penalty(penalty)
    require_memory(8 * len(lists) ** 2, f"The distance matrix of {len(lists):,} lists")
    matrix = np.empty((len(lists), len(lists)))

    def store(rows: slice, columns: slice, counts: PairCounts) -> None:
        mirror(matrix, rows, columns, counts.mismatch_share(penalty))

    for_each_block(lists, store)
    np.fill_diagonal(matrix, 0)
    return matrix


def footrule_matrix(lists: RankedLists) -> Floats:
    """The sum of rank differences between each two lists, over that of a list and its reverse."""
    if lists.absent == "unassessed" and not lists.complete:
        raise InputError(
            "The footrule needs a rank for every item. Use Kendall's distance, or --absent below."
        )
    require_memory(8 * len(lists) ** 2, f"The distance matrix of {len(lists):,} lists")
    absent = lists.absent_ranks()
    # Items that no list holds all differ alike, so one scaled column stands for them.
    ranks = np.column_stack([lists.spread(lists.ranks, absent), absent * (lists.universe - len(lists.items))])
    matrix = np.empty((len(lists), len(lists)))
    height = max(1, 200_000_000 // ranks.size)

    def store(first: int) -> None:
        rows, columns = slice(first, first + height), slice(0, first + height)
        sums = cdist(ranks[rows], ranks[columns], "cityblock")
        mirror(matrix, rows, columns, sums / max(1, lists.universe**2 // 2))

    list(in_threads(store, range(0, len(lists), height), label="Comparing lists"))
    return matrix


def mirror(matrix: NDArray[Any], rows: slice, columns: slice, block: Floats) -> None:
    """Write a block of a symmetric matrix on both sides of the diagonal."""
    block = block.astype(matrix.dtype, copy=False)
    matrix[rows, columns] = block
    matrix[columns, rows] = block.T


def check_penalty(penalty: float) -> None:
    if not 0 <= penalty <= 1:
        raise InputError(f"--penalty is {penalty}. Give a number from 0 to 1.")

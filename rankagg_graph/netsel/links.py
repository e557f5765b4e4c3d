"""Which lists are linked in the similarity network."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import special

from rankagg_graph.model.arrays import Flags, Floats, Ints
from rankagg_graph.model.lists import require_memory
from rankagg_graph.netsel.evidence import Comparison, discovery_bar, family_wise_bar

NEIGHBOURS = 10
_JUMP = 1.3  # A list's neighbours end where the next is this much farther than the last.
_REACH = 3.0  # A list does not link to one whose own neighbours are all this much nearer.
_STRIP = 256
_BYTES_A_LINK = 200  # In igraph, with Walktrap's own records.


@dataclass(frozen=True)
class Links:
    """An undirected network of `size` lists. `ends` has a row for each link."""

    size: int
    ends: Ints
    weights: Floats


def significant_links(comparison: Comparison, alpha: float) -> Links:
    """The paper's network: every pair that passes the edge test, unweighted."""
    passes = np.triu(comparison.evidence >= discovery_bar(comparison.evidence, alpha), 1)
    count = int(np.count_nonzero(passes))
    require_memory(_BYTES_A_LINK * count, f"The paper's network of {count:,} links")
    return Links(len(passes), np.argwhere(passes), np.ones(count))


def strongest_links(comparison: Comparison, alpha: float) -> Links:
    """Each list's nearest significant neighbours, among lists whose best link is beyond all doubt."""
    size = len(comparison.tau)
    best = np.array([np.delete(row, own).max(initial=0) for own, row in enumerate(_codes(comparison))])
    sure = best.astype(np.uint16).view(np.float16) >= family_wise_bar(size, alpha)
    neighbours, gaps = nearest(comparison, sure, discovery_bar(comparison.evidence, alpha))
    kept = np.isfinite(gaps)
    kept[:, 1:] &= np.logical_and.accumulate(gaps[:, 1:] <= _JUMP * gaps[:, :-1], axis=1)
    reach = np.max(gaps, axis=1, where=kept, initial=0)
    kept &= gaps <= _REACH * reach[neighbours]
    return links_to(neighbours, kept, comparison)


def repeated_beyond_chance(comparison: Comparison, counts: Ints, alpha: float) -> Flags:
    """Lists that were given more often than chance explains, and so are a community by themselves."""
    chance = special.log_ndtr(-comparison.evidence.diagonal().astype(np.float64)) * (counts - 1)
    repeated: Flags = chance < special.log_ndtr(-family_wise_bar(int(counts.sum()), alpha))
    return repeated


def nearest(comparison: Comparison, eligible: Flags, bar: float) -> tuple[Ints, Floats]:
    """Each list's nearest neighbours and 1 - tau to them, nearest first; infinite where there are too few."""
    size = len(eligible)
    count = min(NEIGHBOURS, max(1, size // 3))
    neighbours, gaps = np.empty((size, count), np.int64), np.empty((size, count))
    for first in range(0, size, _STRIP):
        rows = slice(first, first + _STRIP)
        allowed = (
            (_codes(comparison)[rows] >= np.float16(bar).view(np.uint16)) & eligible & eligible[rows, None]
        )
        np.fill_diagonal(allowed[:, first:], False)
        gap = np.where(allowed, 1 - comparison.tau[rows], np.inf)
        # Packing the column under the gap's bits breaks ties the same way on every processor.
        keys = np.abs(gap).view(np.uint32).astype(np.int64) << 32 | np.arange(size)
        keys.partition(count - 1, axis=1)
        neighbours[rows] = np.sort(keys[:, :count], axis=1) & 0xFFFFFFFF
        gaps[rows] = np.take_along_axis(gap, neighbours[rows], axis=1)
    return neighbours, gaps


def links_to(neighbours: Ints, kept: Flags, comparison: Comparison) -> Links:
    """Link each list to its kept neighbours, once for each pair, with tau as the weight."""
    ends = np.unique(np.sort(np.column_stack([np.nonzero(kept)[0], neighbours[kept]]), axis=1), axis=0)
    weights = comparison.tau[ends[:, 0], ends[:, 1]].astype(np.float64)
    return Links(len(neighbours), ends, np.maximum(weights, 1e-3))


def _codes(comparison: Comparison) -> NDArray[np.uint16]:
    """Evidence is never negative, so its bits compare as it does, and much faster."""
    return comparison.evidence.view(np.uint16)

"""Kendall counts for long or incomplete lists: walk one list, and count inversions in the other.

The places passed so far are a bit set under a tree of LANES-wide running totals. Adding a place
and counting those before it take one step a level, with no branch to mispredict.
"""

import numpy as np
from numpy.typing import NDArray

from rankagg_graph.list_selection._vectors import LANE_BITS, LANES, bump_after, count_ones
from rankagg_graph.model.arrays import Ints
from rankagg_graph.runtime.kernels import inline, kernel

Places = NDArray[np.int32]
Bits = NDArray[np.uint64]

FIELDS = 7


def tree_levels(length: int) -> Ints:
    """Where each level of the tree over `length` places starts, and then the tree's size."""
    starts, nodes = [0], length // 64 + 1
    while len(starts) == 1 or nodes > 1:
        nodes = -(-nodes // LANES)
        starts.append(starts[-1] + nodes * LANES)
    return np.array(starts)


@inline
def _count_before(bits: Bits, tree: Places, levels: Ints, place: int) -> int:
    node = place >> 6
    count = count_ones(bits[np.uint64(node)] & ((np.uint64(1) << np.uint64(place & 63)) - np.uint64(1)))
    for level in range(len(levels) - 1):
        count += tree[np.uint64(levels[level] + node)]
        node >>= LANE_BITS
    return count


@inline
def _add(bits: Bits, tree: Places, levels: Ints, place: int) -> None:
    node = place >> 6
    bits[np.uint64(node)] |= np.uint64(1) << np.uint64(place & 63)
    for level in range(len(levels) - 1):
        bump_after(tree, levels[level] + (node & -LANES), node & (LANES - 1))
        node >>= LANE_BITS


@kernel
def count_strict(item_ids: Places, first_row: int, first_column: int, levels: Ints, opposed: Ints) -> None:
    """The opposed pairs of each two complete lists without ties."""
    size = item_ids.shape[1]
    from_end = np.empty(size, np.int32)
    bits, tree = np.empty(size // 64 + 1, np.uint64), np.empty(levels[-1], np.int32)
    for row in range(opposed.shape[0]):
        for place in range(size):
            from_end[item_ids[first_row + row, place]] = size - 1 - place
        for column in range(opposed.shape[1]):
            bits[:] = 0
            tree[:] = 0
            count = 0
            for step in range(size):
                place = from_end[np.uint64(item_ids[first_column + column, step])]
                count += _count_before(bits, tree, levels, place)
                _add(bits, tree, levels, place)
            opposed[row, column] = count


@kernel
def count_shared(
    starts: Ints,
    item_ids: Places,
    above: Places,
    through: Places,
    item_count: int,
    first_row: int,
    first_column: int,
    levels: Ints,
    counts: Ints,
) -> None:
    """Compare each two lists on the items that both hold.

    For an entry, `above` counts its list's better items, and `through` adds those tied with it, itself too.
    The FIELDS of `counts` are: shared items; their agreeing pairs; opposed pairs; pairs tied in the row's
    list; in the column's; and, summed over shared items and both lists, the items above and the items below.
    """
    entry_of = np.zeros(item_count, np.int32)  # From 1, within the row's list.
    for row in range(counts.shape[1]):
        start, length = starts[first_row + row], starts[first_row + row + 1] - starts[first_row + row]
        for place in range(length):
            entry_of[item_ids[start + place]] = place + 1
        bits, tree = np.zeros(length // 64 + 1, np.uint64), np.zeros(levels[-1], np.int32)
        filled, waiting = np.zeros(length, np.int32), np.empty(length, np.int32)
        for column in range(counts.shape[2]):
            begin, end = starts[first_column + column], starts[first_column + column + 1]
            added = held = agreeing = opposed = row_ties = column_ties = higher = lower = 0
            tie = -1
            for entry in range(begin, end):
                found = entry_of[np.uint64(item_ids[np.uint64(entry)])]
                if not found:
                    continue
                # Items tied in the column's list wait outside the tree, so as not to count each other.
                if above[entry] != tie:
                    tie = above[entry]
                    for index in range(held):
                        _add(bits, tree, levels, waiting[index])
                    added, held = added + held, 0
                low, high = above[start + found - 1], through[start + found - 1]
                before = _count_before(bits, tree, levels, low)
                agreeing += before
                opposed += added - (_count_before(bits, tree, levels, high) if filled[low] else before)
                row_ties += filled[low]
                column_ties += held
                higher += low + tie
                lower += length - high + end - begin - through[entry]
                waiting[held] = low + filled[low]
                filled[low] += 1
                held += 1
            fields = added + held, agreeing, opposed, row_ties, column_ties, higher, lower
            for field in range(FIELDS):
                counts[field, row, column] = fields[field]
            if held:
                bits[:] = 0
                tree[:] = 0
                filled[:] = 0
        for place in range(length):
            entry_of[item_ids[start + place]] = 0

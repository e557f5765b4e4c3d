"""Kendall counts for complete lists of moderate length: one bit for each pair of items."""

import numpy as np
from numpy.typing import NDArray

from rankagg_graph.list_selection._vectors import TILE, tile_differences
from rankagg_graph.model.arrays import Floats, Ints
from rankagg_graph.runtime.kernels import kernel

Bits = NDArray[np.uint64]

_CHUNK = 512  # Words of each list compared at a time, so that a strip of lists stays in cache.


@kernel
def pack(item_ids: Ints, ranks: Floats, offsets: Ints, ties_count: bool, bits: Bits) -> None:
    """In each list's row, from word `offsets[i]`, set bit j < i if item j is above item i.

    With `ties_count`, also if the two are tied.
    """
    size = item_ids.shape[1]
    one = np.uint64(1)
    seen = np.empty(size // 64 + 1, np.uint64)
    for row in range(len(item_ids)):
        seen[:] = 0
        marked = 0
        for place in range(size):
            limit = ranks[row, place] + (0.25 if ties_count else -0.25)
            while marked < size and ranks[row, marked] < limit:
                above = item_ids[row, marked]
                seen[above >> 6] |= one << np.uint64(above & 63)
                marked += 1
            item = item_ids[row, place]
            start, whole = offsets[item], item >> 6
            for word in range(whole):
                bits[row, np.uint64(start + word)] = seen[word]
            bits[row, start + whole] = seen[whole] & ((one << np.uint64(item & 63)) - one)


@kernel
def add_differences(bits: Bits, first_row: int, first_column: int, totals: Ints) -> None:
    """Add the differing bits of each two lists to `totals`, whose sides are multiples of TILE."""
    for start in range(0, bits.shape[1], _CHUNK):
        stop = min(start + _CHUNK, bits.shape[1])
        for column in range(0, totals.shape[1], TILE):
            for row in range(0, totals.shape[0], TILE):
                tile = tile_differences(bits, first_row + row, first_column + column, start, stop)
                for cell in range(TILE * TILE):
                    totals[row + cell // TILE, column + cell % TILE] += tile[cell]

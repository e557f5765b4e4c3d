"""Articulation points, by Hopcroft and Tarjan. Arcs run both ways, and failed vertices are skipped."""

from typing import NamedTuple

import numpy as np

from rankagg_graph.model.arrays import Flags, Floats, Ints
from rankagg_graph.runtime.kernels import kernel


class Splits(NamedTuple):
    """What each vertex's failure would part from its piece's root: in total, and as a sum of squares.

    `piece` is the weight of its whole piece, which is 0 for a vertex that no root reaches.
    """

    weight: Floats
    squares: Floats
    piece: Floats
    joined_pairs: float


@kernel
def splits(start: Ints, head: Ints, failed: Flags, own: Floats, roots: Ints) -> Splits:
    """In a depth-first tree, a subtree splits off with its parent if it has no arc to an earlier vertex.

    Each vertex weighs its `own`. Positions are unsigned, which spares Numba a test for negative ones.
    """
    size, one = len(failed), np.uint64(1)
    never = np.uint32(size + 1)  # The number of a failed vertex; 0 is that of one not yet seen.
    number, visited = failed * never, np.empty(size + 1, np.uint32)
    path, weights = np.empty((size, 3), np.uint32), np.empty(size)
    split_off, squares, piece = np.zeros(size), np.zeros(size), np.zeros(size)
    joined, count = 0.0, np.uint32(0)
    for root in roots:
        if number[root]:
            continue
        first = count = np.uint32(count + 1)
        node, slot, earliest, weight, depth = np.uint32(root), np.uint64(start[root]), count, own[root], 0
        number[node], visited[count] = count, node
        while True:
            if slot < np.uint64(start[node + one]):
                other = np.uint32(head[slot])
                slot += one
                if number[other]:
                    earliest = min(earliest, number[other])
                    continue
                path[depth, 0], path[depth, 1], path[depth, 2], weights[depth] = node, slot, earliest, weight
                count, depth = np.uint32(count + 1), depth + 1
                node, slot, earliest, weight = other, np.uint64(start[other]), count, own[other]
                number[node], visited[count] = count, node
            elif depth:
                depth -= 1
                node, slot = path[depth, 0], np.uint64(path[depth, 1])
                parted = weight * (earliest >= number[node])
                split_off[node] += parted
                squares[node] += parted**2
                earliest, weight = min(earliest, path[depth, 2]), weight + weights[depth]
            else:
                break
        joined += weight * (weight - 1) / 2
        for member in visited[first : count + 1]:
            piece[member] = weight
    return Splits(split_off, squares, piece, joined)

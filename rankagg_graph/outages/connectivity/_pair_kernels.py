"""Kernels for the search by separated pairs. Arcs run both ways, and failed nodes are skipped."""

import numpy as np

from rankagg_graph.model.arrays import Flags, Floats, Ints
from rankagg_graph.outages.connectivity._articulation import splits
from rankagg_graph.runtime.kernels import inline, kernel


@kernel
def further_cuts(start: Ints, head: Ints, failed: Flags, own: Floats) -> tuple[Floats, float]:
    """The pairs that each node's failure would separate next, and the pairs that are still joined.

    Each vertex stands for `own` nodes.
    """
    found, cuts = splits(start, head, failed, own, np.arange(len(failed))), np.zeros(len(failed))
    for node, piece in enumerate(found.piece):
        if not failed[node]:
            others = piece - own[node]
            left = (found.squares[node] + (others - found.weight[node]) ** 2 - others) / 2
            cuts[node] = piece * (piece - 1) / 2 - left
    return cuts, found.joined_pairs


@kernel
def restore_cheapest(
    start: Ints, head: Ints, failed: Flags, own: Floats, candidates: Ints, count: int
) -> None:
    """Put `count` of the failed candidates back, each time the first that rejoins the fewest pairs."""
    size = len(failed)
    leader, weight, seen = np.arange(size), own.astype(np.int64), np.zeros(size, np.int64)
    for node in range(size):
        if not failed[node]:
            _join_neighbours(node, start, head, failed, leader, weight)
    stamp = 0
    for _ in range(count):
        cheapest, least = -1, np.inf
        for node in candidates:
            if not failed[node]:
                continue
            stamp, merged, rejoined = stamp + 1, weight[node], 0
            for other in head[start[node] : start[node + 1]]:
                piece = _leader_of(other, leader)
                if not failed[other] and seen[piece] != stamp:
                    seen[piece] = stamp
                    rejoined += merged * weight[piece]
                    merged += weight[piece]
            if rejoined < least:
                cheapest, least = node, rejoined
        failed[cheapest] = False
        _join_neighbours(cheapest, start, head, failed, leader, weight)


@inline
def _leader_of(node: int, leader: Ints) -> int:
    while leader[node] != node:
        leader[node] = leader[leader[node]]
        node = leader[node]
    return node


@inline
def _join_neighbours(node: int, start: Ints, head: Ints, failed: Flags, leader: Ints, weight: Ints) -> None:
    for slot in range(start[node], start[node + 1]):
        if not failed[head[slot]]:
            own, other = _leader_of(node, leader), _leader_of(head[slot], leader)
            if own != other:
                small, large = (own, other) if weight[own] <= weight[other] else (other, own)
                leader[small] = large
                weight[large] += weight[small]

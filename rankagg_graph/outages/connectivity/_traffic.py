"""Traffic along the paths of fewest hops, which shows a bottleneck before any one failure cuts it."""

import numpy as np

from rankagg_graph.model.arrays import Flags, Floats, Ints
from rankagg_graph.runtime.kernels import kernel

# Counts stop here rather than overflow. Traffic is then overstated, which keeps it an upper bound.
_MOST_PATHS = 1e200


@kernel
def traffic(start: Ints, head: Ints, failed: Flags, origins: Ints, draw: Floats, fade_in: bool) -> Floats:
    """What passes each node or ends there, when every node fetches its `draw` from each origin (Brandes).

    With `fade_in`, a path counts from 0 at its origin to 1 at its end, so that a few sampled origins do
    not favour their own neighbours.
    """
    size, unseen = len(failed), np.int32(-1)
    total, paths, carried = np.zeros(size), np.empty(size), np.empty(size)
    hops, order = unseen - failed.astype(np.int32), np.empty(size + 1, np.uint32)
    tails, heads = np.empty(len(head) + 1, np.uint32), np.empty(len(head) + 1, np.uint32)
    for origin in origins:
        hops[origin], order[0], done, count, listed = 0, origin, 0, 1, 0
        while done < count:
            node, done = order[done], done + 1
            further = hops[node] + 1
            for slot in range(np.uint64(start[node]), np.uint64(start[node + np.uint64(1)])):
                # The arcs of shortest paths are listed without branches, which would be mispredicted.
                other = order[count] = heads[listed] = np.uint32(head[slot])
                tails[listed], is_new = node, hops[other] == unseen
                hops[other] += is_new * (further - unseen)
                count, listed = count + is_new, listed + (hops[other] == further)
        for node in order[1:count]:
            paths[node], carried[node] = 0, draw[node] / hops[node] if fade_in else draw[node]
        paths[origin], carried[origin] = 1, 0
        for arc in range(listed):
            paths[heads[arc]] = min(paths[heads[arc]] + paths[tails[arc]], _MOST_PATHS)
        for arc in range(listed - 1, -1, -1):
            carried[tails[arc]] += carried[heads[arc]] * (paths[tails[arc]] / paths[heads[arc]])
        carried[origin] = 0
        for node in order[:count]:
            total[node] += carried[node] * hops[node] if fade_in else carried[node]
            hops[node] = unseen
    return total


@kernel
def nearest(start: Ints, head: Ints, centre: int, most: int) -> Ints:
    """The `most` nodes that are the fewest hops from `centre`."""
    seen, order = np.zeros(len(start) - 1, np.bool_), np.empty(most, np.int64)
    seen[centre], order[0], done, count = True, centre, 0, 1
    while done < count < most:
        for other in head[start[order[done]] : start[order[done] + 1]]:
            if not seen[other] and count < most:
                seen[other], order[count] = True, other
                count += 1
        done += 1
    return order[:count]

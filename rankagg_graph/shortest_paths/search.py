"""Shortest paths by one search a source (Brandes), for networks that eliminate badly."""

import math
from functools import partial

import numpy as np

from rankagg_graph.model.arrays import Floats, Ints
from rankagg_graph.model.edges import Edges
from rankagg_graph.runtime.kernels import inline, kernel, lean_kernel
from rankagg_graph.shortest_paths._heap import Positions, rise, sink
from rankagg_graph.shortest_paths.pairs import (
    Pairs,
    Totals,
    no_totals,
    parts_of,
    sum_in_parallel,
    totals_bytes,
)
from rankagg_graph.shortest_paths.trials import clocked

_ARCS_AT_ONCE = 20_000_000
_BYTES_AN_ARC = 24  # and a node


def totals_by_search(edges: Edges, costs: Floats, pairs: Pairs) -> Totals:
    """Totals with one flow for each edge."""
    start, head, edge = _ways_out(edges)
    work, size = partial(_search_from, start, head, costs[edge], pairs), edges.size + len(head)
    scratch = _BYTES_AN_ARC * size + totals_bytes(len(head), edges.size)
    totals = sum_in_parallel(work, parts_of(pairs.sources, 1 + _ARCS_AT_ONCE // size), scratch)
    flow = np.bincount(edge, totals.flow, len(costs))
    return totals._replace(flow=flow / (2.0 if pairs.unordered else 1.0))


def clock_searches(edges: Edges, costs: Floats, pairs: Pairs, sources: Ints) -> float:
    """Give the seconds that one thread takes to search from these sources."""
    start, head, edge = _ways_out(edges)
    return clocked(partial(_search_from, start, head, costs[edge], pairs), sources)[1]


class NearbySearch:
    """Harmonic sums on a network that has fallen into small pieces, where a search sees little of it."""

    def __init__(self, edges: Edges) -> None:
        self._start, self._head, self._edge = _ways_out(edges)

    def harmonic_sum(self, costs: Floats, pairs: Pairs, most_arcs: float) -> float:
        """NaN once the searches have followed over `most_arcs`. Sources are not weighted."""
        return _harmonic_sum(self._start, self._head, costs[self._edge], pairs, most_arcs)


def _ways_out(edges: Edges) -> tuple[Ints, Positions, Ints]:
    """Give where each node's arcs start, and each arc's head and edge."""
    tail, head, edge = edges.arcs()
    order = np.argsort(tail, kind="stable")
    return np.searchsorted(tail[order], np.arange(edges.size + 1)), head[order].astype(np.uint32), edge[order]


def _search_from(start: Ints, head: Positions, cost: Floats, pairs: Pairs, sources: Ints) -> Totals:
    totals = no_totals(len(head), len(start) - 1)
    in_hops = bool((cost == cost[:1]).all())
    _search(start, head, cost, in_hops, pairs._replace(sources=sources), totals)
    return totals


@kernel
def _search(start: Ints, head: Positions, cost: Floats, in_hops: bool, pairs: Pairs, totals: Totals) -> None:
    """Each search lists the arcs of its shortest paths, tails in order of distance.

    Path counts then run forwards along that list, and flows backwards.
    """
    size = len(start) - 1
    distance, count, onward = np.empty(size), np.empty(size), np.empty(size)
    waiting, keys, tails, arcs = _room_to_search(len(head))
    for source in pairs.sources:
        distance[:] = np.inf
        distance[source], waiting[0], keys[0] = 0, source, 0
        if in_hops:
            listed = _breadth_first(start, head, cost, distance, waiting, tails, arcs)
        else:
            listed = _dijkstra(start, head, cost, pairs.slack, distance, waiting, keys, tails, arcs)

        weight = pairs.source_weight[source]
        for node in range(size):
            onward[node] = weight * pairs.target_weight[node]
            if distance[node] < np.inf and node != source:
                totals.distance_sum[node] += weight * distance[node]
                totals.harmonic[node] += weight / max(distance[node], pairs.nearest)
                totals.farthest[node] = max(totals.farthest[node], distance[node] + pairs.beyond[source])
                totals.reached_by[node] += weight
        if pairs.with_flows:
            in_logs = _count_paths(source, head, tails[:listed], arcs, count)
            for slot in range(listed - 1, -1, -1):
                tail, node = tails[slot], head[arcs[slot]]
                share = math.exp(count[tail] - count[node]) if in_logs else count[tail] / count[node]
                totals.flow[arcs[slot]] += share * onward[node]
                onward[tail] += share * onward[node]


@kernel
def _harmonic_sum(start: Ints, head: Positions, cost: Floats, pairs: Pairs, most_arcs: float) -> float:
    """Each search undoes only the distances that it set."""
    distance, total = np.full(len(start) - 1, np.inf), 0.0
    waiting, keys, tails, arcs = _room_to_search(len(head))
    for source in pairs.sources:
        distance[source], waiting[0], keys[0] = 0, source, 0
        listed = _dijkstra(start, head, cost, pairs.slack, distance, waiting, keys, tails, arcs)
        distance[source] = np.inf
        for arc in arcs[:listed]:
            total += 1 / max(distance[head[arc]], pairs.nearest)
            distance[head[arc]] = np.inf
        most_arcs -= listed
        if most_arcs < 0:
            return np.nan
    return total


@inline
def _room_to_search(arcs: int) -> tuple[Positions, Floats, Positions, Positions]:
    """A heap with its keys, and a list of arcs with their tails."""
    heap, keys = np.empty(arcs + 2, np.uint32), np.empty(arcs + 5)
    keys[:] = np.inf
    return heap, keys, np.empty(arcs + 1, np.uint32), np.empty(arcs + 1, np.uint32)


@lean_kernel
def _breadth_first(
    start: Ints,
    head: Positions,
    cost: Floats,
    distance: Floats,
    queue: Positions,
    tails: Positions,
    arcs: Positions,
) -> int:
    taken, queued, listed = 0, 1, 0
    while taken < queued:
        node, taken = queue[taken], taken + 1
        for arc in range(np.uint64(start[node]), np.uint64(start[node + 1])):
            # Written without branches, which a random graph would mispredict.
            through, known = distance[node] + cost[0], distance[head[arc]]
            queue[queued], tails[listed], arcs[listed] = head[arc], node, arc
            queued += through < known
            listed += through <= known
            distance[head[arc]] = min(through, known)
    return listed


@lean_kernel
def _dijkstra(
    start: Ints,
    head: Positions,
    cost: Floats,
    slack: float,
    distance: Floats,
    heap: Positions,
    keys: Floats,
    tails: Positions,
    arcs: Positions,
) -> int:
    waiting, candidates = 1, 0
    while waiting:
        node, reached = heap[0], keys[0]
        waiting -= 1
        sink(heap, keys, waiting)
        if reached > distance[node]:
            continue
        for arc in range(np.uint64(start[node]), np.uint64(start[node + 1])):
            through = reached + cost[arc]
            if through <= distance[head[arc]] * slack:
                tails[candidates], arcs[candidates] = node, arc
                candidates += 1
                if through < distance[head[arc]]:
                    distance[head[arc]] = through
                    rise(heap, keys, waiting, head[arc], through)
                    waiting += 1
    listed = 0
    for slot in range(candidates):
        tail, arc = tails[slot], arcs[slot]
        tails[listed], arcs[listed] = tail, arc
        listed += distance[tail] + cost[arc] <= distance[head[arc]] * slack
    return listed


@lean_kernel
def _count_paths(source: int, head: Positions, tails: Positions, arcs: Positions, count: Floats) -> bool:
    """Count each node's shortest paths. Returns True if they overflowed, and are logarithms instead."""
    count[:] = 0
    count[source] = most = 1.0
    for slot in range(len(tails)):
        count[head[arcs[slot]]] += count[tails[slot]]
        most = max(most, count[head[arcs[slot]]])
    if most < np.inf:
        return False
    count[:] = -np.inf
    count[source] = 0
    for slot in range(len(tails)):
        count[head[arcs[slot]]] = np.logaddexp(count[head[arcs[slot]]], count[tails[slot]])
    return True

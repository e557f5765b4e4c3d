"""Shortest paths from a block of sources at once, over the elimination tree.

Every shortest path is exactly one walk up shortcuts and then down shortcuts. So a block climbs
from its sources to the root, and then descends through the whole tree, depth first. Only the
path from the root to the current node is live, which keeps the work in cache. Leaving a node
runs the same steps backwards, which gives the flow on each shortcut.

Each lane is one source. A node has three rows of lanes: its distance, its number of shortest
paths, and its demand, which is the flow that it draws for each of those paths.
"""

from typing import NamedTuple

import numpy as np

from rankagg_graph.centrality import _lanes as lanes
from rankagg_graph.centrality._lanes import WIDTH, Lanes
from rankagg_graph.centrality.pairs import Pairs, Totals
from rankagg_graph.model.arrays import Floats, Ints
from rankagg_graph.runtime.kernels import inline, lean_kernel

DISTANCE, COUNT, DEMAND, ROWS = range(4)
SOURCE, WEIGHT, BEYOND, DISTANCE_SUM, HARMONIC, FARTHEST, BLOCK_ROWS = range(7)


class Tree(NamedTuple):
    """Nodes are numbered depth first; `end` is the number just past a node's subtree."""

    parent: Ints
    depth: Ints
    end: Ints


class Arcs(NamedTuple):
    """The shortcuts of one direction that are shortest paths, by their lower end.

    `rows` is where the higher end's rows start while it is on the live path, and `first_flow`
    is where these arcs start in the totals.
    """

    start: Ints
    head: Ints
    rows: Ints
    length: Floats
    paths: Floats
    first_flow: int


class Scratch(NamedTuple):
    """`live` has rows for each depth and `climbed` for each ancestor of a source.

    `climbed_at` is a node's first row in `climbed`, or -1.
    """

    block: Floats
    live: Floats
    live_node: Ints
    climbed: Floats
    climbed_node: Ints
    climbed_at: Ints


def scratch_for(tree: Tree) -> Scratch:
    size, height = len(tree.depth), int(tree.depth.max()) + 1
    ancestors = min(size, WIDTH * height)
    live, climbed = _aligned_rows(ROWS * height), _aligned_rows(ROWS * ancestors)
    nodes = np.empty(height, np.int64), np.empty(ancestors, np.int64)
    return Scratch(_aligned_rows(BLOCK_ROWS), live, nodes[0], climbed, nodes[1], np.full(size, -1))


def _aligned_rows(count: int) -> Floats:
    """Rows that start on cache lines: a vector that straddles two costs twice as much."""
    memory = np.empty(count * WIDTH + 8)
    return memory[-memory.ctypes.data % 64 // 8 :][: count * WIDTH].reshape(count, WIDTH)


@lean_kernel
def sweep(tree: Tree, up: Arcs, down: Arcs, pairs: Pairs, scratch: Scratch, totals: Totals) -> None:
    """Add the shortest paths from `pairs.sources`, which ascend, to `totals`."""
    block = scratch.block
    for first in range(0, len(pairs.sources), WIDTH):
        sources = pairs.sources[first : first + WIDTH]
        for row in range(BLOCK_ROWS):
            lanes.store(block, row, 0.0)
        for lane in range(len(sources)):
            block[SOURCE, lane] = sources[lane]
            block[WEIGHT, lane] = pairs.source_weight[sources[lane]]
            block[BEYOND, lane] = pairs.beyond[sources[lane]]

        ancestors = _mark_ancestors(tree, sources, scratch)
        _climb(up, ancestors, pairs.slack, scratch)
        _descend(tree, down, sources, pairs, scratch, totals)
        if pairs.with_flows:
            _unclimb(up, ancestors, pairs.slack, scratch, totals.flow)

        for node in ancestors:
            scratch.climbed_at[node] = -1
        for lane in range(len(sources) if pairs.unordered else 0):
            totals.distance_sum[sources[lane]] += block[DISTANCE_SUM, lane]
            totals.harmonic[sources[lane]] += block[HARMONIC, lane]
            totals.farthest[sources[lane]] = max(totals.farthest[sources[lane]], block[FARTHEST, lane])


@inline
def _mark_ancestors(tree: Tree, sources: Ints, scratch: Scratch) -> Ints:
    """The sources and their ancestors, ascending, each with fresh rows in `climbed`."""
    climbed, found = scratch.climbed, 0
    for lane in range(len(sources)):
        node, new = sources[lane], 0
        while node >= 0 and scratch.climbed_at[node] < 0:
            node, new = tree.parent[node], new + 1
        node = sources[lane]
        for slot in range(found + new - 1, found - 1, -1):
            scratch.climbed_node[slot], scratch.climbed_at[node] = node, ROWS * slot
            lanes.store(climbed, ROWS * slot + DISTANCE, np.inf)
            lanes.store(climbed, ROWS * slot + COUNT, 0.0)
            node = tree.parent[node]
        found += new
        climbed[scratch.climbed_at[sources[lane]] + DISTANCE, lane] = 0
        climbed[scratch.climbed_at[sources[lane]] + COUNT, lane] = 1
    return scratch.climbed_node[:found]


@inline
def _climb(up: Arcs, ancestors: Ints, slack: float, scratch: Scratch) -> None:
    """Distances and counts of the paths that only go up. Ties are judged on final distances."""
    climbed = scratch.climbed
    for counting in range(2):
        for slot in range(len(ancestors) - 1, -1, -1):
            own = ROWS * slot
            for arc in range(up.start[ancestors[slot]], up.start[ancestors[slot] + 1]):
                above = scratch.climbed_at[up.head[arc]]
                through = lanes.load(climbed, own + DISTANCE) + up.length[arc]
                best = lanes.load(climbed, above + DISTANCE)
                if counting:
                    paths = lanes.load(climbed, own + COUNT) * up.paths[arc]
                    _add(climbed, above + COUNT, lanes.where(through <= best * slack, paths, 0.0))
                else:
                    lanes.store(climbed, above + DISTANCE, lanes.minimum(through, best))


@inline
def _unclimb(up: Arcs, ancestors: Ints, slack: float, scratch: Scratch, flow: Floats) -> None:
    """Pass the demand that the descent left at each turning point back down to the sources."""
    climbed = scratch.climbed
    for slot in range(len(ancestors)):
        for arc in range(up.start[ancestors[slot]], up.start[ancestors[slot] + 1]):
            above = scratch.climbed_at[up.head[arc]]
            limit, demand = lanes.load(climbed, above + DISTANCE) * slack, lanes.load(climbed, above + DEMAND)
            _draw(up, arc, climbed, ROWS * slot, limit, demand, flow)


@inline
def _descend(tree: Tree, down: Arcs, sources: Ints, pairs: Pairs, scratch: Scratch, totals: Totals) -> None:
    last_root = sources[-1]
    while tree.parent[last_root] >= 0:
        last_root = tree.parent[last_root]
    node, stop, live_depth = scratch.climbed_node[0], tree.end[last_root], -1
    # An unordered pair belongs to its lower number, so earlier subtrees hold no targets.
    first_target = sources[0] if pairs.unordered else 0
    while True:
        depth = tree.depth[node] if node < stop else 0
        while pairs.with_flows and live_depth >= depth:
            _leave(scratch.live_node[live_depth], ROWS * live_depth, down, pairs.slack, scratch, totals.flow)
            live_depth -= 1
        if node == stop:
            break
        live_depth, scratch.live_node[depth] = depth, node
        _enter(node, ROWS * depth, down, pairs, scratch, totals)
        node += 1
        while node < stop and tree.end[node] <= first_target:
            node = tree.end[node]


@inline
def _enter(node: int, own: int, down: Arcs, pairs: Pairs, scratch: Scratch, totals: Totals) -> None:
    """Settle a node from its ancestors, and count it as a target."""
    live, turn = scratch.live, scratch.climbed_at[node]
    distance = lanes.load(scratch.climbed, turn + DISTANCE) if turn >= 0 else lanes.filled(np.inf)
    for arc in range(down.start[node], down.start[node + 1]):
        distance = lanes.minimum(lanes.load(live, down.rows[arc] + DISTANCE) + down.length[arc], distance)
    lanes.store(live, own + DISTANCE, distance)

    count = lanes.filled(1.0)
    if pairs.with_flows:
        limit, count = distance * pairs.slack, lanes.filled(0.0)
        if turn >= 0:
            turns_here = lanes.load(scratch.climbed, turn + DISTANCE) <= limit
            count = lanes.where(turns_here, lanes.load(scratch.climbed, turn + COUNT), 0.0)
        for arc in range(down.start[node], down.start[node + 1]):
            above = down.rows[arc]
            is_tied = lanes.load(live, above + DISTANCE) + down.length[arc] <= limit
            count = lanes.where(is_tied, count + lanes.load(live, above + COUNT) * down.paths[arc], count)
        lanes.store(live, own + COUNT, count)

    _count_as_target(node, own, count, pairs, scratch, totals)


@inline
def _count_as_target(
    node: int, own: int, count: Lanes, pairs: Pairs, scratch: Scratch, totals: Totals
) -> None:
    block, distance = scratch.block, lanes.load(scratch.live, own + DISTANCE)
    if scratch.climbed_at[node] >= 0:  # Only such a node can be a source, or come before one.
        source = lanes.load(block, SOURCE)
        distance = lanes.where(source < node if pairs.unordered else source != node, distance, np.inf)
    is_target, own_weight = distance < np.inf, pairs.target_weight[node]
    distance, weight = lanes.where(is_target, distance, 0.0), lanes.load(block, WEIGHT)
    apart = lanes.maximum(distance, pairs.nearest)
    reciprocal = lanes.where(is_target, 1.0 / (apart * count), 0.0)  # One division serves for both.
    closeness = reciprocal * count
    lanes.store(scratch.live, own + DEMAND, reciprocal * apart * weight * own_weight)

    farthest = lanes.largest(lanes.where(is_target, distance + lanes.load(block, BEYOND), 0.0))
    totals.farthest[node] = max(totals.farthest[node], farthest)
    totals.distance_sum[node] += lanes.total(distance * weight)
    totals.harmonic[node] += lanes.total(closeness * weight)
    if pairs.unordered:
        _add(block, DISTANCE_SUM, distance * own_weight)
        _add(block, HARMONIC, closeness * own_weight)
        reach = lanes.where(is_target, distance + pairs.beyond[node], 0.0)
        lanes.store(block, FARTHEST, lanes.maximum(lanes.load(block, FARTHEST), reach))
    else:
        totals.reached_by[node] += lanes.total(lanes.where(is_target, weight, 0.0))


@inline
def _leave(node: int, own: int, down: Arcs, slack: float, scratch: Scratch, flow: Floats) -> None:
    """With its subtree done, pass a node's demand to the ancestors that its shortest paths come from."""
    live, turn = scratch.live, scratch.climbed_at[node]
    limit, demand = lanes.load(live, own + DISTANCE) * slack, lanes.load(live, own + DEMAND)
    for arc in range(down.start[node], down.start[node + 1]):
        _draw(down, arc, live, down.rows[arc], limit, demand, flow)
    if turn >= 0:
        turns_here = lanes.load(scratch.climbed, turn + DISTANCE) <= limit
        lanes.store(scratch.climbed, turn + DEMAND, lanes.where(turns_here, demand, 0.0))


@inline
def _draw(arcs: Arcs, arc: int, rows: Floats, tail: int, limit: Lanes, demand: Lanes, flow: Floats) -> None:
    """Pass `demand` back to the arc's tail, in the lanes where the arc lies on a shortest path."""
    is_tied = lanes.load(rows, tail + DISTANCE) + arcs.length[arc] <= limit
    drawn = lanes.where(is_tied, demand * arcs.paths[arc], 0.0)
    flow[arcs.first_flow + arc] += lanes.total(drawn * lanes.load(rows, tail + COUNT))
    _add(rows, tail + DEMAND, drawn)


@inline
def _add(rows: Floats, row: int, values: Lanes) -> None:
    lanes.store(rows, row, lanes.load(rows, row) + values)

"""Shortest paths from a block of sources at once, over the elimination tree.

Every shortest path is exactly one walk up shortcuts and then down shortcuts. So a block climbs
from its sources to the root, and then descends through the tree, depth first. Only the
path from the root to the current node is live, which keeps the work in cache. Leaving a node
runs the same steps backwards, which gives the flow on each shortcut.

A block stops at the gates that hold none of its sources, and hands its lanes over to their classes.
Those descend in blocks of their own, and stop at lower gates. So every block descends twice: first to
hand over, and when all below it is done, to take back the results and count its own targets.
"""

from typing import NamedTuple

import numpy as np

from rankagg_graph.model.arrays import Floats, Ints
from rankagg_graph.runtime.kernels import inline, lean_kernel
from rankagg_graph.shortest_paths import _classes as merge
from rankagg_graph.shortest_paths import _lanes as lanes
from rankagg_graph.shortest_paths._classes import Classes
from rankagg_graph.shortest_paths._climb import climb, mark_ancestors, unclimb
from rankagg_graph.shortest_paths._gates import DOOR_STEPS, SHARE_WITHOUT_FLOWS, STOP_STEPS, Gates
from rankagg_graph.shortest_paths._lanes import WIDTH, Lanes
from rankagg_graph.shortest_paths._scratch import (
    BEYOND,
    BLOCK_ROWS,
    COUNT,
    DEMAND,
    DISTANCE,
    DISTANCE_SUM,
    FARTHEST,
    HARMONIC,
    OFFSET,
    ROWS,
    SOURCE,
    TARGETS,
    WEIGHT,
    Scratch,
    TightArcs,
    Tree,
    add,
    draw,
)
from rankagg_graph.shortest_paths.pairs import Pairs, Totals


class Sweep(NamedTuple):
    """One task, which counts its `steps`. No two lanes share their harmonic sums, so those allow no gates."""

    tree: Tree
    up: TightArcs
    down: TightArcs
    gates: Gates
    pairs: Pairs
    scratch: Scratch
    classes: Classes
    totals: Totals
    steps: Floats


@lean_kernel
def sweep(task: Sweep) -> bool:
    """Add the shortest paths from the sources, which ascend, to the totals. False if merging fails."""
    sources, tour = task.pairs.sources, task.gates.tour
    for counting in range(0 if len(tour) else 1, 2):
        for first in range(0, len(sources), WIDTH):
            _sweep_sources(sources[first : first + WIDTH], counting > 0, task)
        for visit in tour[: 0 if counting else len(tour)]:
            if merge.has_failed(task.classes):
                return False
            _sweep_classes(max(visit, -1 - visit), visit < 0, task)
    return True


@inline
def _sweep_sources(sources: Ints, counting: bool, task: Sweep) -> None:
    tree, pairs, scratch, totals, block = task.tree, task.pairs, task.scratch, task.totals, task.scratch.block
    for row in range(BLOCK_ROWS):
        lanes.store(block, row, 0.0)
    for lane in range(len(sources)):
        block[SOURCE, lane] = sources[lane]
        block[WEIGHT, lane] = pairs.source_weight[sources[lane]]
        block[BEYOND, lane] = pairs.beyond[sources[lane]]

    ancestors = mark_ancestors(tree, sources, scratch)
    climb(task.up, ancestors, pairs.slack, pairs.with_flows, scratch)
    last_root = sources[-1]
    while tree.parent[last_root] >= 0:
        last_root = tree.parent[last_root]
    # An unordered pair belongs to its lower number, so earlier subtrees hold no targets.
    first_target = sources[0] if pairs.unordered else 0
    _descend(ancestors[0], tree.end[last_root], first_target, len(task.gates.node) > 0, counting, task)
    if counting and pairs.with_flows:
        unclimb(task.up, ancestors, pairs.slack, scratch, totals.flow)

    for node in ancestors:
        scratch.climbed_at[node] = -1
        task.steps[0] += task.up.steps[node] * _share_of_steps(counting, pairs)
    for lane in range(len(sources) if counting and pairs.unordered else 0):
        totals.distance_sum[sources[lane]] += block[DISTANCE_SUM, lane]
        totals.harmonic[sources[lane]] += block[HARMONIC, lane]
        totals.farthest[sources[lane]] = max(totals.farthest[sources[lane]], block[FARTHEST, lane])


@inline
def _sweep_classes(gate: int, counting: bool, task: Sweep) -> None:
    """Classes that fit in one block have nothing to gain from lower gates, and pass through them."""
    gates, classes = task.gates, task.classes
    top, page, merging = gates.node[gate], classes.last[gate], classes.number[gate] > WIDTH
    if not counting:
        merge.open_gate(gate, classes)
    while page and (merging or counting):
        merge.open_page(gate, page, gates, task.scratch, classes)
        _descend(top, task.tree.end[top], top, merging, counting, task)
        if counting:
            merge.close_page(gate, page, gates, task.scratch, classes)
        page = classes.earlier[page]
    if counting:
        merge.close_gate(gate, classes)


@lean_kernel
def _descend(top: int, stop: int, first_target: int, merging: bool, counting: bool, task: Sweep) -> None:
    """Visit the nodes from `top` up to `stop`. Unless `counting`, go only where there are gates."""
    tree, gates, pairs, scratch = task.tree, task.gates, task.pairs, task.scratch
    node, live_depth, share = top, tree.depth[top] - 1, _share_of_steps(counting, pairs)
    while True:
        depth = tree.depth[node if node < stop else top]
        while counting and pairs.with_flows and live_depth >= depth:
            leaving = scratch.live_node[live_depth]
            _leave(leaving, ROWS * live_depth, task.down, pairs.slack, scratch, task.totals.flow)
            live_depth -= 1
        if node == stop:
            break
        if tree.end[node] <= first_target or not (counting or gates.leads_on[node]):
            node = tree.end[node]
        elif merging and gates.of[node] >= 0 and node != top and scratch.climbed_at[node] < 0:
            _stop_at(gates.of[node], counting, task)
            node = tree.end[node]
        else:
            live_depth, scratch.live_node[depth] = depth, node
            _enter(node, ROWS * depth, task.down, pairs, scratch)
            if counting:
                _count_as_target(node, ROWS * depth, pairs, scratch, task.totals)
            task.steps[0] += task.down.steps[node] * share
            node += 1


@inline
def _share_of_steps(counting: bool, pairs: Pairs) -> float:
    """Only a descent that counts comes back up with the flows."""
    return 1.0 if counting and pairs.with_flows else SHARE_WITHOUT_FLOWS


@inline
def _stop_at(gate: int, counting: bool, task: Sweep) -> None:
    task.steps[0] += STOP_STEPS + DOOR_STEPS * (task.gates.start[gate + 1] - task.gates.start[gate])
    merge.classify(gate, task.gates, task.pairs.with_flows, task.scratch, task.classes)
    if counting:
        merge.take_back(gate, task.gates, task.pairs.with_flows, task.scratch, task.classes)
    else:
        merge.verify(gate, task.gates, task.pairs.with_flows, task.scratch, task.classes)
        merge.hand_over(task.scratch, task.classes)


@inline
def _enter(node: int, own: int, down: TightArcs, pairs: Pairs, scratch: Scratch) -> None:
    """Settle a node from its ancestors."""
    live, turn = scratch.live, scratch.climbed_at[node]
    distance = lanes.load(scratch.climbed, turn + DISTANCE) if turn >= 0 else lanes.filled(np.inf)
    for arc in range(down.start[node], down.start[node + 1]):
        distance = lanes.minimum(lanes.load(live, down.rows[arc] + DISTANCE) + down.length[arc], distance)
    lanes.store(live, own + DISTANCE, distance)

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


@inline
def _count_as_target(node: int, own: int, pairs: Pairs, scratch: Scratch, totals: Totals) -> None:
    block, distance = scratch.block, lanes.load(scratch.live, own + DISTANCE)
    if scratch.climbed_at[node] >= 0:  # Only such a node can be a source, or come before one.
        source = lanes.load(block, SOURCE)
        distance = lanes.where(source < node if pairs.unordered else source != node, distance, np.inf)
    if pairs.with_harmonic and lanes.any_of(distance < np.inf):
        nearness = 1.0 / lanes.maximum(distance, pairs.nearest)
        totals.harmonic[node] += lanes.total(nearness * lanes.load(block, WEIGHT))
        add(block, HARMONIC, nearness * pairs.target_weight[node])
    if pairs.with_distances:
        _count_distances(node, distance, pairs, block, totals)
    if pairs.with_flows:
        demand = lanes.load(block, WEIGHT) * pairs.target_weight[node] / lanes.load(scratch.live, own + COUNT)
        lanes.store(scratch.live, own + DEMAND, lanes.where(distance < np.inf, demand, 0.0))


@inline
def _count_distances(node: int, distance: Lanes, pairs: Pairs, block: Floats, totals: Totals) -> None:
    is_target, weight = distance < np.inf, lanes.load(block, WEIGHT)
    farthest = lanes.largest(lanes.where(is_target, distance + lanes.load(block, BEYOND), 0.0))
    totals.farthest[node] = max(totals.farthest[node], farthest)
    weighted = distance * weight + lanes.load(block, OFFSET)
    totals.distance_sum[node] += lanes.total(lanes.where(is_target, weighted, 0.0))
    if pairs.unordered:
        add(block, TARGETS, lanes.where(is_target, pairs.target_weight[node], 0.0))
        add(block, DISTANCE_SUM, lanes.where(is_target, distance * pairs.target_weight[node], 0.0))
        reach = lanes.where(is_target, distance + pairs.beyond[node], 0.0)
        lanes.store(block, FARTHEST, lanes.maximum(lanes.load(block, FARTHEST), reach))
    else:
        totals.reached_by[node] += lanes.total(lanes.where(is_target, weight, 0.0))


@inline
def _leave(node: int, own: int, down: TightArcs, slack: float, scratch: Scratch, flow: Floats) -> None:
    """With its subtree done, pass a node's demand to the ancestors that its shortest paths come from."""
    live, turn = scratch.live, scratch.climbed_at[node]
    limit, demand = lanes.load(live, own + DISTANCE) * slack, lanes.load(live, own + DEMAND)
    for arc in range(down.start[node], down.start[node + 1]):
        draw(down, arc, live, down.rows[arc], limit, demand, flow)
    if turn >= 0:
        turns_here = lanes.load(scratch.climbed, turn + DISTANCE) <= limit
        lanes.store(scratch.climbed, turn + DEMAND, lanes.where(turns_here, demand, 0.0))

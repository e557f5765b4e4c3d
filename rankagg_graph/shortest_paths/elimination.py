"""Shortest paths by sparse elimination, for networks with small separators.

This is Gaussian elimination in the (length, path count) semiring. It is done once, and then
serves every source; `_sweep` says how.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rankagg_graph.model.arrays import Flags, Floats, Ints
from rankagg_graph.model.edges import Edges
from rankagg_graph.runtime.parallel import interruptible
from rankagg_graph.shortest_paths import _shortcuts
from rankagg_graph.shortest_paths._gates import Gates, gates_of, steps_of
from rankagg_graph.shortest_paths._ordering import minimum_degree, preorder
from rankagg_graph.shortest_paths._scratch import ROWS, TightArcs, Tree
from rankagg_graph.shortest_paths.pairs import Pairs, Totals, sum_in_parallel
from rankagg_graph.shortest_paths.sweeper import Sweeper

_FEWEST_TO_MERGE = 512  # sources


@dataclass(frozen=True, eq=False)
class Elimination:
    """The tree, each node's `number` in it and the reverse, and each shortcut's ends by those numbers.

    `along` is the shortcut that joins each edge's ends.
    """

    tree: Tree
    number: Ints
    node: Ints
    start: Ints
    low: Ints
    head: Ints
    along: Ints

    def numbered(self, pairs: Pairs) -> Pairs:
        """Give the same pairs by the nodes' numbers in the tree."""
        names = ("source_weight", "target_weight", "beyond")
        by_number = {name: getattr(pairs, name)[self.node] for name in names}
        return pairs._replace(sources=np.sort(self.number[pairs.sources]), **by_number)

    def joined(self, edges: Edges, costs: Floats, slack: float) -> tuple[tuple[Ints, Ints], Floats, Floats]:
        """Give each edge's place among the shortcuts, and their lengths and path counts in each direction."""
        goes_down = self.number[edges.tail] < self.number[edges.head] if edges.directed else False
        own = (np.asarray(goes_down, np.int64), self.along)
        length = np.full((1 + edges.directed, len(self.head)), np.inf)
        count = np.zeros_like(length)
        length[own], count[own] = costs, 1
        interruptible(lambda: _shortcuts.join(self.start, self.head, length, count, slack))
        return own, length, count

    def harmonic_sum(self, edges: Edges, costs: Floats, numbered: Pairs) -> float:
        """Sweep over all shortcuts, on this thread. Dropping the long ones pays only for many sources."""
        length = self.joined(edges, costs, numbered.slack)[1]
        up, down = (self._all_arcs._replace(length=length[way]) for way in (0, -1))
        return float(Sweeper(self.tree, up, down, None, numbered).totals(numbered.sources).harmonic.sum())

    @cached_property
    def _all_arcs(self) -> TightArcs:
        ones = np.ones(len(self.head))
        return _arcs(self, ones > 0, ones, ones, first_flow=0)


def eliminate(edges: Edges, budget: float) -> Elimination | None:
    """None if the network fills in so badly that over `budget` pairs of neighbours would be joined."""
    size, neighbours = edges.size, edges.neighbours
    adjacency = neighbours.indptr.astype(np.int64), neighbours.indices.astype(np.int64)
    order, row_start, rows = interruptible(lambda: minimum_degree(*adjacency, budget))
    if len(order) < size:
        return None
    number, *tree = preorder(order, row_start, rows)
    shortcuts = np.sort(np.repeat(number[order], np.diff(row_start)) * size + number[rows])
    ends, (low, head) = (number[edges.tail], number[edges.head]), np.divmod(shortcuts, size)
    along = np.searchsorted(shortcuts, np.maximum(*ends) * size + np.minimum(*ends))
    return Elimination(Tree(*tree), number, np.argsort(number), _starts(low, size), low, head, along)


class Shortcuts:
    """An elimination with lengths: ready for any number of sweeps under the same costs."""

    def __init__(self, plan: Elimination, edges: Edges, costs: Floats, slack: float) -> None:
        own, length, count = plan.joined(edges, costs, slack)
        distance = length.copy()
        interruptible(lambda: _shortcuts.shorten(plan.start, plan.head, distance))
        kept = np.isfinite(length) & (length <= distance * slack)

        self._plan, self._own, self._length, self._count, self._kept = plan, own, length, count, kept
        self._slack = slack
        self._edge_share = np.where(costs <= length[own] * slack, 1 / count[own], 0)
        self._up = self._down = _arcs(plan, kept[0], length[0], count[0], first_flow=0)
        if edges.directed:
            self._down = _arcs(plan, kept[1], length[1], count[1], first_flow=len(self._up.head))

    def walk(self, pairs: Pairs) -> Totals | None:
        """Totals with one flow for each edge; None if a number of paths passed 1e308."""
        plan, sweeper = self._plan, self.sweeper(pairs)
        totals = sum_in_parallel(sweeper.totals, sweeper.parts(), sweeper.bytes_a_part())

        flow = np.zeros_like(self._length)
        if pairs.with_flows:
            flow[self._kept] = totals.flow
            interruptible(
                lambda: _shortcuts.unpack(plan.start, plan.head, self._length, self._count, flow, pairs.slack)
            )
            if not np.isfinite(flow).all():
                return None
        return Totals(flow[self._own] * self._edge_share, *(values[plan.number] for values in totals[1:]))

    def sweeper(self, pairs: Pairs) -> Sweeper:
        plan, numbered = self._plan, self._plan.numbered(pairs)
        merges = len(pairs.sources) >= _FEWEST_TO_MERGE and (pairs.with_flows or pairs.with_distances)
        return Sweeper(plan.tree, self._up, self._down, self._gates if merges else None, numbered)

    @cached_property
    def _gates(self) -> Gates | None:
        plan = self._plan
        return gates_of(plan.tree, plan.start, plan.head, self._kept[-1], self._down, self._slack)


def _arcs(plan: Elimination, kept: Flags, length: Floats, count: Floats, *, first_flow: int) -> TightArcs:
    start, head = _starts(plan.low[kept], len(plan.number)), plan.head[kept]
    return TightArcs(
        start,
        head,
        ROWS * plan.tree.depth[head],
        length[kept],
        count[kept],
        steps_of(np.diff(start)),
        first_flow,
    )


def _starts(sorted_nodes: Ints, size: int) -> Ints:
    return np.concatenate([[0], np.cumsum(np.bincount(sorted_nodes, minlength=size))])

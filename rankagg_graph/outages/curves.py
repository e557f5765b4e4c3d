"""What is left of a network after each failure in a sequence.

The sequence is played backwards: nodes come back one by one, so pieces only ever merge and supply
only ever spreads. A whole curve then takes one pass over the links.
"""

import numpy as np

from rankagg_graph.model.arrays import Flags, Floats, Ints
from rankagg_graph.model.network import Entity, Network
from rankagg_graph.outages.connectivity.asset_graph import AssetGraph
from rankagg_graph.runtime.kernels import inline, kernel


class Curves:
    """Entry k of a curve is what is left once `order[:k]` have failed. No asset is twice in an order."""

    def __init__(self, network: Network, entity: Entity = "node") -> None:
        self._network, self._entity, self._graph = network, entity, AssetGraph.of(network, entity).compact

    def largest_component(self, order: Ints) -> Floats:
        """Count the nodes of the largest piece. Direction is ignored."""
        graph, (vertices, gone) = self._graph, self._sequence(order)
        own = graph.on_vertices(np.ones(graph.nodes))
        return _largest_piece(graph.both_ways.start, graph.both_ways.head, vertices, own)[gone]

    def demand_served(self, order: Ints) -> Floats:
        """Sum the demand that some source reaches."""
        graph, (vertices, gone) = self._graph, self._sequence(order)
        is_source, demand = (
            graph.on_vertices(self._network.supply) > 0,
            graph.on_vertices(self._network.demand),
        )
        return _served(graph.downstream.start, graph.downstream.head, vertices, is_source, demand)[gone]

    def _sequence(self, order: Ints) -> tuple[Ints, Ints]:
        """Give all the vertices in the order of their failure, and how many are gone after each asset."""
        vertices = self._graph.vertices(self._entity)[order]
        first_failure = np.full(self._graph.size + 1, len(order))  # The last takes links with no vertex.
        np.minimum.at(first_failure, vertices, np.arange(len(order)))
        is_new = (first_failure[vertices] == np.arange(len(order))) & (vertices >= 0)
        never = np.flatnonzero(first_failure[:-1] == len(order))
        return np.r_[vertices[is_new], never], np.r_[0, is_new.cumsum()]


@kernel
def _largest_piece(start: Ints, head: Ints, order: Ints, own: Floats) -> Floats:
    """Union-find over the nodes that are back. Any other node has a parent of -1."""
    parent, size = np.full(len(order), -1, np.int64), own.copy()
    largest = np.zeros(len(order) + 1)
    for failed in range(len(order) - 1, -1, -1):
        node = order[failed]
        root = parent[node] = node
        for neighbour in head[start[node] : start[node + 1]]:
            other = _root(parent, neighbour) if parent[neighbour] >= 0 else root
            if other != root:
                if size[other] > size[root]:
                    root, other = other, root
                parent[other] = root
                size[root] += size[other]
        largest[failed] = max(largest[failed + 1], size[root])
    return largest


@inline
def _root(parent: Ints, node: int) -> int:
    while parent[node] != node:
        parent[node] = parent[parent[node]]
        node = parent[node]
    return node


@kernel
def _served(start: Ints, head: Ints, order: Ints, is_source: Flags, demand: Floats) -> Floats:
    """A flood, since union-find cannot follow direction.

    A node is `fed` if it is a source or a served node leads to it, and served if it is back too.
    """
    fed, is_back = is_source.copy(), np.zeros(len(order), np.bool_)
    served, stack = np.zeros(len(order) + 1), np.empty(len(order), np.int64)
    for failed in range(len(order) - 1, -1, -1):
        served[failed] = served[failed + 1]
        stack[0] = order[failed]
        is_back[stack[0]] = True
        waiting = 1 if fed[stack[0]] else 0
        while waiting:
            waiting -= 1
            node = stack[waiting]
            served[failed] += demand[node]
            for neighbour in head[start[node] : start[node + 1]]:
                if is_back[neighbour] and not fed[neighbour]:
                    stack[waiting] = neighbour
                    waiting += 1
                fed[neighbour] = True
    return served

"""A network in which links are vertices too, so that one algorithm for vertices serves both."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from rankagg_graph.model.arrays import Flags, Floats, Ints
from rankagg_graph.model.network import Entity, Network
from rankagg_graph.outages.interface import Contingency
from rankagg_graph.runtime.kernels import kernel

_FITS_THE_CACHE = 10_000  # nodes


@dataclass(frozen=True, eq=False)
class Arcs:
    """The ways out of vertex v lead to `head[start[v] : start[v + 1]]`."""

    start: Ints
    head: Ints

    @classmethod
    def between(cls, size: int, tail: Ints, head: Ints) -> Self:
        matrix = sparse.csr_array((np.ones(len(tail), bool), (tail, head)), shape=(size, size))
        return cls(matrix.indptr.astype(np.int64), matrix.indices.astype(np.int64))

    @property
    def tail(self) -> Ints:
        return np.repeat(np.arange(len(self.start) - 1), np.diff(self.start))

    def reached(self, roots: Ints, failed: Flags) -> Ints:
        """Give each vertex the first of the roots that reaches it, or -1."""
        return _flood(self.start, self.head, failed, roots)[0]

    def pieces(self, failed: Flags) -> Ints:
        """Give each vertex the first of its connected piece, or -1 if it failed. Arcs must run both ways."""
        return self.reached(np.arange(len(failed)), failed)

    def neighbours_together(self) -> Ints:
        """List all vertices in the order in which a flood meets them."""
        size = len(self.start) - 1
        return _flood(self.start, self.head, np.zeros(size, bool), np.arange(size))[1]


@dataclass(frozen=True, eq=False)
class AssetGraph:
    """The nodes come first. A link and its reverse share a vertex, and a link out of service has -1.

    Each step from `tail` to `head` can be taken backwards too, unless it `is_one_way`.
    """

    nodes: int
    size: int
    vertex_of_link: Ints
    tail: Ints
    head: Ints
    is_one_way: Flags
    vertex_of_node: Ints

    @classmethod
    def of(cls, network: Network, entity: Entity = "link") -> Self:
        """A search among the nodes alone is quicker without vertices for the links."""
        links = np.flatnonzero(network.in_service)
        (tail, head), is_one_way = (end[links] for end in network.ends), network.is_one_way[links]
        vertex_of_link = np.full(len(network.links), -1)
        if entity == "node":
            return cls(
                network.size, network.size, vertex_of_link, tail, head, is_one_way, np.arange(network.size)
            )
        reverse = network.reverse[links]
        is_first = (reverse < 0) | (reverse > links)
        streets = network.size + np.arange(np.count_nonzero(is_first))
        vertex_of_link[links[is_first]] = streets
        vertex_of_link[links[~is_first]] = vertex_of_link[reverse[~is_first]]
        is_one_way = (is_one_way & (reverse < 0))[is_first]
        return cls.subdividing(network.size, tail[is_first], head[is_first], is_one_way, vertex_of_link)

    @classmethod
    def subdividing(cls, nodes: int, tail: Ints, head: Ints, is_one_way: Flags, vertex_of_link: Ints) -> Self:
        """Put vertex `nodes + i` in the middle of edge i."""
        middle = nodes + np.arange(len(tail))
        steps = np.r_[tail, middle], np.r_[middle, head], np.r_[is_one_way, is_one_way]
        return cls(nodes, nodes + len(tail), vertex_of_link, *steps, np.arange(nodes))

    @cached_property
    def compact(self) -> "AssetGraph":
        """The same graph with neighbours numbered alike, so that a pass over it stays in the cache.

        Ids seldom follow the map, and on a large network that makes each pass several times slower.
        """
        if self.nodes <= _FITS_THE_CACHE:
            return self
        order = self.both_ways.neighbours_together()
        number = np.full(self.size + 1, -1)  # The last is for the links that have no vertex.
        number[np.r_[order[order < self.nodes], order[order >= self.nodes]]] = np.arange(self.size)
        moved = ("vertex_of_node", "vertex_of_link", "tail", "head")
        return replace(self, **{name: number[getattr(self, name)] for name in moved})

    @cached_property
    def both_ways(self) -> Arcs:
        return Arcs.between(self.size, np.r_[self.tail, self.head], np.r_[self.head, self.tail])

    @cached_property
    def downstream(self) -> Arcs:
        if not self.is_one_way.any():
            return self.both_ways
        back = ~self.is_one_way
        return Arcs.between(self.size, np.r_[self.tail, self.head[back]], np.r_[self.head, self.tail[back]])

    def vertices(self, entity: Entity) -> Ints:
        return self.vertex_of_node if entity == "node" else self.vertex_of_link

    def failed(self, contingency: Contingency) -> Flags:
        failed = np.zeros(self.size + 1, bool)  # The last takes the links that have no vertex.
        failed[self.vertex_of_node[list(contingency.nodes)]] = True
        failed[self.vertex_of_link[list(contingency.links)]] = True
        return failed[:-1]

    def on_vertices(self, node_values: Floats) -> Floats:
        values = np.zeros(self.size)
        values[self.vertex_of_node] = node_values
        return values

    def on_assets(self, entity: Entity, vertex_values: Floats) -> Floats:
        """A link out of service gets 0."""
        return np.append(vertex_values, 0)[self.vertices(entity)]


@kernel
def _flood(start: Ints, head: Ints, failed: Flags, roots: Ints) -> tuple[Ints, Ints]:
    """Give each vertex's root, and list the reached vertices in the order of their visits."""
    reached_by, stack = np.full(len(failed), -1, np.int64), np.empty(len(failed), np.uint32)
    visited, count = np.empty(len(failed), np.int64), 0
    for root in roots:
        if failed[root] or reached_by[root] >= 0:
            continue
        reached_by[root], stack[0], waiting = root, root, 1
        while waiting:
            waiting -= 1
            vertex = visited[count] = stack[waiting]
            count += 1
            for slot in range(np.uint64(start[vertex]), np.uint64(start[vertex + 1])):
                other = np.uint64(head[slot])
                if reached_by[other] < 0 and not failed[other]:
                    reached_by[other], stack[waiting] = root, other
                    waiting += 1
    return reached_by, visited[:count]

"""The two things that a cut can lose, as functions of the failed vertices of an asset graph."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from rankagg_graph.model.arrays import Flags, Floats, Ints
from rankagg_graph.model.edges import igraph_of
from rankagg_graph.outages.connectivity import _pair_kernels, _supply_kernels
from rankagg_graph.outages.connectivity._articulation import splits
from rankagg_graph.outages.connectivity._separators import grow_separator
from rankagg_graph.outages.connectivity._traffic import nearest, traffic
from rankagg_graph.outages.connectivity.asset_graph import Arcs, AssetGraph

Guide = Callable[[Flags], Floats]

_SAMPLED_ORIGINS = 4


class Damage(ABC):
    """A loss, as a function of flags that mark the failed vertices. Each call passes over the arcs.

    `delivered` is all that there is to lose, and `alone` is what each vertex loses by itself.
    """

    delivered: float
    alone: Floats
    size: int
    pass_work: int
    guide_passes: int

    def intact(self) -> Flags:
        return np.zeros(self.size, bool)

    @abstractmethod
    def assess(self, failed: Flags) -> tuple[float, Floats]:
        """The loss so far, and what each node's failure would add to it."""

    @abstractmethod
    def restore(self, failed: Flags, candidates: Ints, count: int) -> None:
        """Put `count` candidates back, in place, each time the one that matters least."""

    @abstractmethod
    def guide(self, random: np.random.Generator) -> Guide:
        """A randomly drawn way to score nodes by the traffic that they carry."""

    @abstractmethod
    def separator(self, failed: Flags, allowed: Flags, most: int, random: np.random.Generator) -> Ints:
        """At most `most` further nodes that cut some randomly drawn region off."""

    @abstractmethod
    def ceilings(self) -> Floats:
        """A figure for each node, such that no set of nodes loses more than the sum of its figures."""


class LostPairs(Damage):
    """Each of the graph's nodes stands for `sizes` nodes, where those are given."""

    guide_passes = _SAMPLED_ORIGINS + 1

    def __init__(self, graph: AssetGraph, sizes: Floats | None = None) -> None:
        self._arcs, self.size = graph.both_ways, graph.size
        self._own = graph.on_vertices(np.ones(graph.nodes) if sizes is None else sizes)
        self.pass_work = self.size + len(self._arcs.head)
        self.alone, self.delivered = self._cuts(self._arcs, self.intact())

    def assess(self, failed: Flags) -> tuple[float, Floats]:
        cuts, joined = self._cuts(self._arcs, failed)
        return self.delivered - joined, cuts

    def restore(self, failed: Flags, candidates: Ints, count: int) -> None:
        arcs = self._arcs
        _pair_kernels.restore_cheapest(arcs.start, arcs.head, failed, self._own, candidates, count)

    def guide(self, random: np.random.Generator) -> Guide:
        """Betweenness in the largest piece, from a few origins."""

        def betweenness(failed: Flags) -> Floats:
            pieces = self._arcs.pieces(failed)
            largest = np.flatnonzero(pieces == np.bincount(pieces[~failed]).argmax())
            origins = largest[random.integers(len(largest), size=_SAMPLED_ORIGINS)]
            return traffic(self._arcs.start, self._arcs.head, failed, origins, self._own, True)

        return betweenness

    def separator(self, failed: Flags, allowed: Flags, most: int, random: np.random.Generator) -> Ints:
        arcs, seed, jitter = self._arcs, _drawn(self._own * ~failed, random), random.random(self.size)
        # Past the middle, a larger region leaves less on the other side.
        limit = int(random.uniform(0.2, 0.6) * self.size)
        return grow_separator(
            arcs.start, arcs.head, failed, allowed, self.intact(), seed, most, limit, jitter
        )

    def ceilings(self) -> Floats:
        """A separated pair is separated in a spanning forest too, where one failure is enough for that."""
        tail, head = self._arcs.tail, self._arcs.head
        tail, head = tail[tail < head], head[tail < head]
        kept = np.array(igraph_of(self.size, tail, head).spanning_tree(return_tree=False), np.int64)
        tail, head = tail[kept], head[kept]
        return self._cuts(Arcs.between(self.size, np.r_[tail, head], np.r_[head, tail]), self.intact())[0]

    def _cuts(self, arcs: Arcs, failed: Flags) -> tuple[Floats, float]:
        return _pair_kernels.further_cuts(arcs.start, arcs.head, failed, self._own)


class LostDemand(Damage):
    """The kernels see one more vertex than the callers do: a root that feeds every source."""

    guide_passes = 1

    def __init__(self, graph: AssetGraph, sources: Ints, demand: Floats) -> None:
        arcs, self._around = graph.downstream, graph.both_ways
        self.size = root = graph.size
        tail, head = np.r_[arcs.tail, np.full(len(sources), root)], np.r_[arcs.head, sources]
        self._out, self._in = Arcs.between(root + 1, tail, head), Arcs.between(root + 1, head, tail)
        self._both_ways = None
        if not graph.is_one_way.any():
            back_to_root = np.r_[tail, sources], np.r_[head, np.full(len(sources), root)]
            self._both_ways = Arcs.between(root + 1, *back_to_root)
        self._is_source = np.bincount(sources, minlength=self.size) > 0
        self._demand = np.append(graph.on_vertices(demand), 0)
        self.alone = self._behind(self.intact())
        self._demand[:-1] *= self.alone > 0  # What no source reaches cannot be lost.
        self.delivered = self._unserved(np.zeros(self.size))
        self.pass_work = self.size + len(head)

    def assess(self, failed: Flags) -> tuple[float, Floats]:
        behind = self._behind(failed)
        return self._unserved(behind), behind

    def restore(self, failed: Flags, candidates: Ints, count: int) -> None:
        flags = np.append(failed, False)
        _supply_kernels.restore_cheapest(
            self._out.start, self._out.head, flags, self._demand, candidates, count
        )
        failed[:] = flags[:-1]

    def guide(self, random: np.random.Generator) -> Guide:
        """The flow to one district, of any size. With many sources, only a district can be cut off."""
        arcs, centre = self._around, _drawn(self._demand[:-1], random)
        district = nearest(arcs.start, arcs.head, centre, int((2 * self.size) ** random.random()))
        draw = np.zeros_like(self._demand)
        draw[district] = self._demand[district]
        return lambda failed: self._flow(failed, draw)

    def separator(self, failed: Flags, allowed: Flags, most: int, random: np.random.Generator) -> Ints:
        arcs, seed, jitter = self._in, _drawn(self._demand[:-1] * ~failed, random), random.random(self.size)
        # The root is never reached, as it feeds only sources, and those stay outside.
        outside = self._is_source
        return grow_separator(arcs.start, arcs.head, failed, allowed, outside, seed, most, self.size, jitter)

    def ceilings(self) -> Floats:
        """Lost demand passed through one of the failed vertices, whichever way it was routed."""
        return self._flow(self.intact(), self._demand)

    def _flow(self, failed: Flags, draw: Floats) -> Floats:
        root = np.array([self.size])
        return traffic(self._out.start, self._out.head, np.append(failed, False), root, draw, False)[:-1]

    def _behind(self, failed: Flags) -> Floats:
        """Dominators give this on any network. Where direction does not matter, there is a quicker way."""
        out, into, flags, demand = self._out, self._in, np.append(failed, False), self._demand
        if arcs := self._both_ways:
            found = splits(arcs.start, arcs.head, flags, demand, np.array([self.size]))
            return np.where(found.piece > 0, found.weight + demand, 0)[:-1]
        return _supply_kernels.demand_behind(out.start, out.head, into.start, into.head, flags, demand)[:-1]

    def _unserved(self, behind: Floats) -> float:
        """A served node has at least its own demand behind it. Unlike a difference, this sum has no noise."""
        return float(self._demand[:-1][behind == 0].sum())


def _drawn(weights: Floats, random: np.random.Generator) -> int:
    """A position, as likely as its weight; the first if all weights are 0."""
    running = weights.cumsum()
    return int(np.searchsorted(running, (1 - random.random()) * running[-1]))

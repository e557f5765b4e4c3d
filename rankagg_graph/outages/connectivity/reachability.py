"""Who is cut off by a contingency, in time linear in the network."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rankagg_graph.model.arrays import Flags, Ints
from rankagg_graph.model.network import Network
from rankagg_graph.outages.connectivity.asset_graph import AssetGraph
from rankagg_graph.outages.connectivity.damage import LostPairs
from rankagg_graph.outages.connectivity.direction import LostReach, lost_reach
from rankagg_graph.outages.interface import INTACT, Contingency


@dataclass(frozen=True, eq=False)
class Impact:
    """What a contingency disconnects. All its figures count the failed nodes themselves.

    `lost` marks the nodes that no source reaches any more or, with no sources, those that are separated from
    the largest remaining piece of their component. `cut_off` has the survivors among them, largest demand
    first. `pairs_lost` ignores direction, and `reach` follows it, in a directed network with no sources.
    """

    lost: Flags
    cut_off: Ints
    demand_lost: float
    demand_share: float
    pairs_lost: int
    splits_survivors: bool
    reach: LostReach | None


class Reachability:
    """One network, prepared for many contingencies. It never changes, so threads can share it."""

    def __init__(self, network: Network) -> None:
        self.network, self.graph = network, AssetGraph.of(network)
        self.sources = np.flatnonzero(network.supply > 0)
        self._node_at = np.append(np.argsort(self.graph.compact.vertex_of_node), -1)
        self.component = self.pieces(INTACT)
        self.served_when_intact = self.served(INTACT, self.component)

    def impact(self, contingency: Contingency, *, rebuilt: "Reachability | None" = None) -> Impact:
        """With `rebuilt`, the assets fail in that network, which has the same nodes but other links."""
        return (
            self._no_impact
            if not rebuilt and self._has_a_way_round(contingency)
            else self._flooded(contingency, rebuilt or self)
        )

    def _has_a_way_round(self, contingency: Contingency) -> bool:
        """Most failures are of one link that is no bridge, and those need no search."""
        if contingency.nodes or len(contingency.links) != 1 or self._bridges is None:
            return False
        return not self._bridges[contingency.links[0]]

    @cached_property
    def _bridges(self) -> Flags | None:
        """None where direction matters."""
        graph = self.graph.compact
        return None if graph.is_one_way.any() else graph.on_assets("link", LostPairs(graph).alone) > 0

    @cached_property
    def _no_impact(self) -> Impact:
        return self._flooded(INTACT, self)

    def _flooded(self, contingency: Contingency, after: "Reachability") -> Impact:
        network = self.network
        pieces = after.pieces(contingency)
        failed, served = pieces < 0, after.served(contingency, pieces) if len(self.sources) else None
        if after is not self:
            # Pairs that a new link joins must not hide the pairs that are lost.
            both = pieces * network.size + self.component
            _, first, part = np.unique(both, return_index=True, return_inverse=True)
            pieces = np.where(failed, -1, first[part])
        reach, joined = None, joined_pairs(pieces)
        if served is not None:
            lost = self.served_when_intact & ~served
            demand_lost = float(network.demand[lost].sum())
        else:
            lost, demand_lost = ~self._in_largest_piece(pieces), 0.0
            if network.is_one_way.any():
                reach = lost_reach(after.graph, after.graph.failed(contingency))
        cut_off = np.flatnonzero(lost & ~failed)
        return Impact(
            lost=lost,
            cut_off=cut_off[np.argsort(-network.demand[cut_off], kind="stable")],
            demand_lost=demand_lost,
            demand_share=demand_lost and demand_lost / float(network.demand.sum()),
            pairs_lost=joined_pairs(self.component) - joined,
            splits_survivors=joined < joined_pairs(self.component[~failed]),
            reach=reach,
        )

    def pieces(self, contingency: Contingency) -> Ints:
        """Give each node the first node of its connected piece, or -1 if it failed."""
        graph = self.graph.compact
        roots = graph.both_ways.reached(graph.vertex_of_node, graph.failed(contingency))
        return self._node_at[roots[graph.vertex_of_node]]

    def served(self, contingency: Contingency, pieces: Ints | None = None) -> Flags:
        """Mark the nodes that a source reaches. Where direction does not matter, their `pieces` tell."""
        graph = self.graph.compact
        if pieces is not None and not graph.is_one_way.any():
            return np.isin(pieces, pieces[self.sources]) & (pieces >= 0)
        reached_by = graph.downstream.reached(graph.vertex_of_node[self.sources], graph.failed(contingency))
        return (reached_by >= 0)[graph.vertex_of_node]

    def _in_largest_piece(self, pieces: Ints) -> Flags:
        sizes = np.bincount(pieces[pieces >= 0], minlength=len(pieces))
        firsts = np.flatnonzero(sizes)
        largest_first = firsts[np.argsort(-sizes[firsts], kind="stable")]
        _, first_of_component = np.unique(self.component[largest_first], return_index=True)
        return np.isin(pieces, largest_first[first_of_component])


def joined_pairs(pieces: Ints) -> int:
    sizes = np.bincount(pieces[pieces >= 0])
    return int(sizes @ (sizes - 1)) // 2

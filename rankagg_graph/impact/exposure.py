"""What a network stands to lose from each single failure: demand if it has sources, or else pairs."""

from dataclasses import dataclass

import numpy as np

from rankagg_graph.centrality.cuts import cut_impact
from rankagg_graph.centrality.routes import Routes
from rankagg_graph.centrality.supply import demand_lost
from rankagg_graph.impact.outages import joined_pairs
from rankagg_graph.model.arrays import TIE_TOLERANCE, Flags, Floats
from rankagg_graph.model.network import Network


@dataclass(frozen=True, eq=False)
class Exposure:
    """`delivered` is the demand served, or the pairs joined, before any further failure.

    `nodes` and `links` have the loss from each failure; `own` is the part that is the failed node's own.
    """

    delivered: float
    nodes: Floats
    own: Floats
    links: Floats

    @classmethod
    def of(cls, network: Network, routes: Routes, failed: Flags, link_count: int) -> "Exposure":
        """`routes` are those that remain, and `network` gives the supply and demand."""
        if network.supply.any():
            nodes, on_routes = demand_lost(routes, network.supply * ~failed, network.demand)
            own = np.where(nodes > 0, network.demand, 0)
            delivered = float(own.sum())
        else:
            routes = routes.undirected
            nodes, on_routes = cut_impact(routes)
            own, delivered = routes.component_size - 1.0, joined_pairs(routes.component)
        return cls(delivered, nodes, own, routes.shared_out(on_routes, None, link_count))

    @property
    def single_points(self) -> Flags:
        """The nodes whose failure takes more than their own part."""
        return self.nodes > self.own * (1 + TIE_TOLERANCE)

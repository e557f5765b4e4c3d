"""What every segment's failure cuts off, from one pass over the graph of segments."""

from dataclasses import replace

import numpy as np
import pandas as pd

from rankagg_graph.model.arrays import Ints
from rankagg_graph.outages.connectivity.asset_graph import AssetGraph
from rankagg_graph.outages.connectivity.models import Connectivity
from rankagg_graph.outages.interface import Contingency
from rankagg_graph.outages.segments.partition import Segments, components


def connectivity_losses(model: Connectivity, segments: Segments, after: Contingency) -> pd.DataFrame:
    """Tabulate losses by segment number, less the few segments that cannot stand as one node.

    Those have a closed or one-way link inside, so that supply which enters may not reach all their exits.
    """
    hub_of = _hub_of_each_node(segments)
    graph = _hung_from_hubs(model.reachability.graph, hub_of)
    so_far, further = model.damage_on(graph).assess(graph.failed(after))
    of_hubs = further[segments.hubs]
    sources = np.setdiff1d(model.reachability.sources, segments.hubs)
    if len(sources):  # Cut off from its hub, a source would still serve itself.
        np.add.at(of_hubs, segments.of_node[sources], model.own_losses(after)[sources])
    losses = so_far + np.r_[of_hubs, graph.on_assets("link", further)[segments.lone_links]]
    divided = np.unique(segments.of_node[hub_of != segments.hubs[segments.of_node]])
    return pd.DataFrame({"consequence": losses}).drop(divided)


def _hub_of_each_node(segments: Segments) -> Ints:
    """Find the first of the nodes that it both reaches and is reached from, without passing a valve."""
    network = segments.network
    source, target = network.ends
    forth = network.in_service & ~segments.is_valved
    back = forth & ~network.is_one_way
    tail, head = np.r_[source[forth], target[back]], np.r_[target[forth], source[back]]
    group, first = components(network.size, tail, head, strong=True)
    return first[group]


def _hung_from_hubs(graph: AssetGraph, hub_of: Ints) -> AssetGraph:
    """Move all links to the hubs, and hang each other node from its hub, whose failure then cuts it off."""
    moved = np.r_[hub_of, np.arange(graph.nodes, graph.size)]
    leaves = np.flatnonzero(hub_of != np.arange(graph.nodes))
    return replace(
        graph,
        tail=np.r_[moved[graph.tail], hub_of[leaves]],
        head=np.r_[moved[graph.head], leaves],
        is_one_way=np.r_[graph.is_one_way, np.zeros(len(leaves), bool)],
    )

"""Failures and changes, tried in memory."""

from collections.abc import Sequence

from rankagg_graph.impact.outages import Impact, Outages, link_positions, node_positions
from rankagg_graph.model.network import Network

__all__ = ["Impact", "failure_impact"]


def failure_impact(network: Network, nodes: Sequence[str] = (), links: Sequence[str] = ()) -> Impact:
    """What is lost when these nodes and links fail together. Linear time; nothing is ranked."""
    return Outages(network).impact(node_positions(network, nodes), link_positions(network, links))

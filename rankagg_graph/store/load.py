"""Storing a network, in one transaction."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rankagg_graph.model.arrays import Flags
from rankagg_graph.model.network import Network
from rankagg_graph.model.stored import StoredNetwork
from rankagg_graph.store.database import Database, Transaction
from rankagg_graph.store.networks import define
from rankagg_graph.store.packing import as_list, positions
from rankagg_graph.store.patterns import assignments, column_values, property_map
from rankagg_graph.store.schema import require_unique
from rankagg_graph.store.statements import statement


@dataclass(frozen=True)
class Loaded:
    nodes: int
    links: int
    new_nodes: int
    new_links: int


def store_network(
    database: Database, name: str, network: Network, location: pd.DataFrame, earlier: StoredNetwork | None
) -> Loaded:
    """Make the stored network equal to `network`. What stays keeps the properties that others gave it.

    `location` has the columns of each node's point: longitude and latitude, x and y, or none.
    """
    require_unique(database, "Asset", ("network", "id"))
    nodes, links = network.nodes.reset_index(), network.links.drop(columns=["source", "target"]).reset_index()
    node_values, link_values = column_values(nodes.columns), column_values(links.columns)
    if len(location.columns):
        axes = (f"{axis}: $columns[{len(node_values) + n}][i]" for n, axis in enumerate(location.columns))
        node_values["location"] = f"point({{{', '.join(axes)}}})"
        nodes = pd.concat([nodes, location], axis="columns")
    stored = StoredNetwork(
        name,
        network.meaning,
        crs=network.crs,
        node_columns=tuple(node_values),
        link_columns=tuple(link_values),
    )
    earlier = earlier or stored

    def update(transaction: Transaction) -> tuple[Flags, Flags]:
        has_node, has_link = np.zeros(len(nodes), bool), np.zeros(len(links), bool)
        if transaction.run(statement("load/any_asset"), network=name)[0]["found"]:
            ends = {f"{end}s": as_list(network.links[end]) for end in ("source", "target")}
            setting = assignments("l", link_values, remove=earlier.link_columns)
            has_link[_update(transaction, "load/update_links", setting, links, network=name, **ends)] = True
            setting = assignments("a", node_values, remove=earlier.node_columns)
            has_node[_update(transaction, "load/update_nodes", setting, nodes, network=name)] = True
        return has_node, has_link

    def write(transaction: Transaction) -> Loaded:
        define(transaction, stored, network.findings)
        has_node, has_link = update(transaction)
        source, target = (end[~has_link] for end in network.ends)
        new_nodes, needed = np.flatnonzero(~has_node), np.union1d(source, target)
        kept = needed[has_node[needed]]
        position = np.empty(len(nodes), np.int64)
        position[np.r_[new_nodes, kept]] = np.arange(len(new_nodes) + len(kept))
        link_map = property_map(column_values(links.columns, "link_columns"))
        transaction.run(
            statement("load/create", node_properties=property_map(node_values), link_properties=link_map),
            network=name,
            new_nodes=len(new_nodes),
            columns=_columns(nodes[~has_node]),
            kept_ids=as_list(network.nodes.index[kept]),
            link_columns=_columns(links[~has_link]),
            sources=position[source].tolist(),
            targets=position[target].tolist(),
        )
        return Loaded(len(nodes), len(links), len(new_nodes), len(source))

    return database.writing(write)


def _update(
    transaction: Transaction, name: str, setting: str, table: pd.DataFrame, **more: object
) -> list[int]:
    """Returns the positions of the rows that were stored already."""
    text = statement(name, assignments=setting)
    rows = transaction.run(text, positions=positions(pd.Index(table["id"])), columns=_columns(table), **more)
    return list(rows[0]["kept"])


def _columns(table: pd.DataFrame) -> list[list[object]]:
    return [as_list(column) for _, column in table.items()]

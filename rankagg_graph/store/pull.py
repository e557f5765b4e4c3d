"""Fetching a stored network as whole columns, and only the columns that are needed."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

import pandas as pd

from rankagg_graph.errors import InputError, examples
from rankagg_graph.model.network import ENTITIES, Entity, Network, sorted_by_id
from rankagg_graph.model.stored import StoredNetwork
from rankagg_graph.runtime.parallel import side_by_side
from rankagg_graph.store.blobs import read_attachments
from rankagg_graph.store.columns import fetch, key_cuts
from rankagg_graph.store.database import Database
from rankagg_graph.store.links import fetch_links
from rankagg_graph.store.networks import stored_findings
from rankagg_graph.store.patterns import coordinates, for_entity, for_links, for_nodes
from rankagg_graph.store.statements import quoted, statement

_ENDS = ("source", "target")
_LABELS = ("name", "kind")


def pull(
    database: Database,
    stored: StoredNetwork,
    *,
    members: Sequence[str] | None = None,
    node_properties: Iterable[str] = (),
    link_properties: Iterable[str] = (),
) -> Network:
    """Fetch the network, or its `members`, with the properties that its assumptions name, and others."""
    assumptions = stored.assumptions
    node_values = {name: f"a.{quoted(name)}" for name in (*assumptions.node_columns, *node_properties)}
    nodes, text_keys = _nodes_and_key_kind(database, stored, node_values, members)
    _require_unique(database, stored, nodes)

    pieces = for_links(stored, text_keys=text_keys)
    link_values = _link_values((*assumptions.link_columns, *link_properties))
    links, ends = fetch_links(database, stored, pieces, nodes.index, link_values, members)
    return Network(
        nodes,
        links,
        assumptions,
        stored.crs,
        f"network {stored.name!r}",
        attachments=read_attachments(database, stored.name, stored.attachments),
    ).knowing_ends(*ends)


def _require_unique(database: Database, stored: StoredNetwork, nodes: pd.DataFrame) -> None:
    if not nodes.index.is_unique or "" in nodes.index:
        check_node_keys(database, stored)


def pull_handles(
    database: Database, stored: StoredNetwork, stamp: str, ranked_links: pd.DataFrame | None
) -> list[pd.DataFrame]:
    """Fetch by id each node's `key`, its element id as `handle`, and whether it `is_stamped`.

    With `ranked_links`, a second table has the links. A twin with no key gets the id that it has there,
    but only if its values are still those that were ranked.
    """

    def expressions(entity: str) -> dict[str, str]:
        return {"handle": f"elementId({entity})", "is_stamped": f"{entity}.{quoted(stamp)} IS NOT NULL"}

    nodes, text_keys = _nodes_and_key_kind(database, stored, expressions("a"), None)
    nodes["key"] = nodes.index
    if ranked_links is None:
        return [nodes]
    pieces, cuts = for_links(stored, text_keys=text_keys), key_cuts(nodes.index)
    links = fetch(database, stored, pieces, expressions("l"), None, cuts)
    links["key"] = links.index
    if links.index.is_unique:
        return [nodes, links]

    is_twin = links.index.duplicated(keep=False)
    values = _link_values(ranked_links.columns.drop(list(_ENDS)))
    # A backslash is in no property's name.
    now, _ = fetch_links(database, stored, pieces, nodes.index, values | {"\\": "elementId(l)"})
    handles = now.pop("\\")
    now, then = now.astype(object), ranked_links.astype(object).reindex(now.index, columns=now.columns)
    unchanged = handles[((now == then) | (now.isna() & then.isna())).all(axis="columns")]
    twin_ids = links["handle"].map(dict(zip(unchanged, unchanged.index, strict=True))).fillna("")
    return [nodes, links.set_axis(links.index.where(~is_twin, twin_ids))]


def _link_values(names: Iterable[str]) -> dict[str, str]:
    return {f"file_{name}" if name in _ENDS else name: f"l.{quoted(name)}" for name in names}


def pull_nodes(
    database: Database,
    stored: StoredNetwork,
    expressions: dict[str, str],
    members: Sequence[str] | None = None,
) -> pd.DataFrame:
    return sorted_by_id(fetch(database, stored, for_nodes(stored), expressions, members))


def _nodes_and_key_kind(
    database: Database, stored: StoredNetwork, expressions: dict[str, str], members: Sequence[str] | None
) -> tuple[pd.DataFrame, bool]:
    """The nodes, and whether every key is known to be text already. A subgraph cannot show that."""
    if members is None:
        nodes = fetch(database, stored, for_nodes(stored, text_keys=True), expressions)
        if (kind := pd.api.types.infer_dtype(nodes.index)) == "string":
            return sorted_by_id(nodes), True
        if kind == "integer":  # Python spells these as Cypher does, unlike floats and dates.
            return sorted_by_id(nodes.set_axis(nodes.index.map(str).astype(object))), False
    return pull_nodes(database, stored, expressions, members), False


def pull_labels(
    database: Database, stored: StoredNetwork, entity: Entity, members: Sequence[str] | None = None
) -> pd.DataFrame:
    """Fetch `name` and `kind`, where anything has them, of these nodes or of the links among them."""
    pieces = for_entity(stored, entity)
    values = {name: f"{pieces['entity']}.{name}" for name in _LABELS}
    # Few links have either, so most need not be joined to their ends, or sent.
    pieces["match"] = f"{pieces['match_streaming']} AND coalesce({', '.join(values.values())}) IS NOT NULL"
    labels = fetch(database, stored, pieces, values, members).dropna(axis="columns", how="all")
    return labels[~labels.index.duplicated(keep=False)]


def with_labels(
    database: Database,
    stored: StoredNetwork,
    network: Network,
    members: Sequence[str] | None = None,
    entities: Collection[Entity] = ENTITIES,
) -> Network:
    """Join on the names and kinds of all nodes, or of `members`, and of the links among them."""

    def labels(entity: Entity) -> pd.DataFrame:
        return pull_labels(database, stored, entity, members) if entity in entities else pd.DataFrame()

    return joined(network, *side_by_side(lambda: labels("node"), lambda: labels("link")))


def joined(network: Network, nodes: pd.DataFrame, links: pd.DataFrame) -> Network:
    """Add, by id, the columns that the network lacks."""
    nodes, links = (
        own.join(other[new]) if len(new := other.columns.difference(own.columns, sort=False)) else own
        for own, other in ((network.nodes, nodes), (network.links, links))
    )
    return replace(network, nodes=nodes, links=links).knowing_ends(*network.ends)


def with_properties(
    database: Database, stored: StoredNetwork, network: Network, prefixes: Iterable[str]
) -> Network:
    """Join on coordinates, findings and every property but those that are published under `prefixes`."""
    published, mapping = tuple(f"{prefix}_" for prefix in prefixes), stored.mapping

    def others(entity: Entity, *own: str | None) -> list[str]:
        names = {*property_names(database, stored, entity)} - {"id", *own}
        has = {*network.table(entity)} - {*_ENDS}
        return sorted(name for name in names - has if not name.startswith(published))

    def nodes() -> pd.DataFrame:
        ours = () if stored.attached else ("network", "location")
        names = others("node", mapping.key, mapping.location, "x", "y", *ours)
        axes = coordinates(stored)
        table = fetch(
            database, stored, for_nodes(stored), {name: f"a.{quoted(name)}" for name in names} | axes
        )
        _require_unique(database, stored, table)
        places = table[list(axes)].apply(pd.to_numeric, errors="coerce").dropna(axis="columns", how="all")
        return pd.concat([table[names], places], axis="columns")

    def links() -> pd.DataFrame:
        if not (names := others("link", mapping.link_key)):
            return network.links[[]]
        # The same assumptions give twins with no key the same numbers.
        as_ranked = replace(stored, assumptions=network.assumptions, attachments={})
        return pull(database, as_ranked, link_properties=names).links

    found = replace(network, findings=stored_findings(database, stored.name)).knowing_ends(*network.ends)
    return joined(found, *side_by_side(nodes, links))


def property_names(database: Database, stored: StoredNetwork, entity: Entity) -> list[str]:
    """List the properties that any of the network's nodes, or links, has."""
    pieces = for_entity(stored, entity)
    return list(database.read(statement("pull/property_names", **pieces), network=stored.name)[0]["names"])


def has_points_in_degrees(database: Database, stored: StoredNetwork, name: str) -> bool:
    systems = pull_nodes(database, stored, {"crs": f"a.{quoted(name)}.crs"})["crs"].dropna()
    return len(systems) > 0 and all(system.startswith("wgs-84") for system in systems.unique())


def check_node_keys(database: Database, stored: StoredNetwork) -> None:
    _check_keys(database, stored, for_nodes(stored), f"--key {stored.mapping.key}", "nodes")


def check_link_keys(database: Database, stored: StoredNetwork) -> None:
    pieces = for_links(stored)
    pieces["key"] = pieces["own_link_key"]
    _check_keys(database, stored, pieces, f"--link-key {stored.mapping.link_key}", "links")


def _check_keys(
    database: Database, stored: StoredNetwork, pieces: dict[str, str], option: str, kind: str
) -> None:
    rows = database.read(statement("pull/faulty_keys", **pieces), network=stored.name)
    remedy = "Correct them, or choose another key."
    if keyless := [row for row in rows if not row["key"]]:
        holders, example = keyless[0]["holders"], str(keyless[0]["example"])[:200]
        raise InputError(f"{option} is missing on {holders:,} {kind}, such as {example}. {remedy}")
    if rows:
        raise InputError(
            f"{option} is not unique: several {kind} have {examples(row['key'] for row in rows)}. {remedy}"
        )

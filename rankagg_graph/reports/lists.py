"""The rows that the pages list: nodes, links, segments and findings."""

import re
from typing import Any

import numpy as np
import pandas as pd

from rankagg_graph.health_checks import health_report
from rankagg_graph.model.arrays import Ints
from rankagg_graph.model.assets import labels
from rankagg_graph.model.network import ENTITIES, Entity, Network
from rankagg_graph.model.scores import best_first
from rankagg_graph.model.segments import segment_table
from rankagg_graph.model.stored import Ranked

_NO_AMOUNTS = re.compile(
    r"community|estimated|unsolved|segment|first_short_hour|rank(_best|_worst)?|family_\d+_rank"
)


def scores_of(ranked: Ranked, entity: Entity) -> pd.DataFrame:
    """Links that were not ranked have no columns."""
    return ranked.scores.nodes if entity == "node" else ranked.scores.links


def by_rank(scores: pd.DataFrame) -> Ints:
    """Give the rows' positions, the most critical first."""
    return np.argsort(scores["rank"].to_numpy() if "rank" in scores else np.zeros(len(scores)), kind="stable")


def amounts(scores: pd.DataFrame) -> list[str]:
    """Name the columns in which more means more critical."""
    return [name for name in scores.columns if not _NO_AMOUNTS.fullmatch(name)]


def asset_columns(ranked: Ranked, entity: Entity) -> dict[str, Any]:
    """Give the id, what people know the asset by, and its scores, in the network's order."""
    network, scores, is_node = ranked.network, scores_of(ranked, entity), entity == "node"
    known_by = network.table(entity).filter(["name", "kind", *([] if is_node else ["source", "target"])])
    if not is_node and "name" in network.nodes:
        names = network.nodes["name"].to_numpy()
        known_by = known_by.assign(source_name=names[network.ends[0]], target_name=names[network.ends[1]])
    return {
        "id": scores.index,
        "label": labels(network, entity),
        **{str(name): values for table in (known_by, scores) for name, values in table.items()},
        **({"is_source": network.supply > 0} if is_node else {"is_closed": network.is_closed}),
    }


def segment_rows(ranked: Ranked) -> pd.DataFrame:
    """List the segments, worst first, each with its most critical `node` and `link`.

    A segment fails with any asset in it. `fails_with` prefers a node, as a valve may divide a link.
    """
    table = segment_table(ranked.scores)
    fails_with: dict[str, str] = {}
    for entity in reversed(ENTITIES):
        if "segment" in (scores := scores_of(ranked, entity)):
            segments = best_first(scores)["segment"].drop_duplicates()
            table[entity] = table["id"].map(pd.Series(segments.index, segments.to_numpy()))
            fails_with |= {segment: f"{entity}:{id_}" for id_, segment in scores["segment"][::-1].items()}
    return table.assign(
        label=[f"segment {id_}" for id_ in table["id"]], fails_with=table["id"].map(fails_with)
    )


def finding_rows(network: Network) -> pd.DataFrame:
    """List the findings. A finding's `id` is its number."""
    findings = health_report(network)
    return findings.assign(id=[str(number + 1) for number in range(len(findings))])

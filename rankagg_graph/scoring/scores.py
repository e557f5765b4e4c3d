"""The super-ranking: measures in, one score and rank out."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from rankagg_graph.centrality.analysis import Analysis
from rankagg_graph.centrality.communities import node_communities
from rankagg_graph.centrality.consequences import outage_summary
from rankagg_graph.centrality.registry import MEASURES
from rankagg_graph.errors import InputError
from rankagg_graph.model.arrays import Ints
from rankagg_graph.model.labels import stable_labels
from rankagg_graph.model.network import ENTITIES, Entity
from rankagg_graph.model.scores import RankSettings, Scores
from rankagg_graph.outages.connectivity.models import Connectivity
from rankagg_graph.outages.registry import model_class
from rankagg_graph.ranking.super_ranking import rank_intervals, ranked
from rankagg_graph.scoring.weights import chosen_weights

_FLAGS = ["estimated", "unsolved"]


def score_network(
    analysis: Analysis,
    settings: RankSettings,
    previous_communities: "pd.Series[int] | None" = None,
    *,
    links_alone: bool = False,
) -> Scores:
    """With `links_alone`, the nodes' tables have no columns, which spares simulating every node's failure."""
    weights, network = chosen_weights(analysis, settings), analysis.network
    link_weights = chosen_weights(analysis, settings, "link") if settings.links else {}
    has_consequences = _wants_consequences(analysis, settings, [*weights, *link_weights])
    if links_alone and any(link_weights.values()) and not settings.by_family:
        weights = {}
    importance = importance_table(analysis, weights)
    if settings.by_family:
        from rankagg_graph.scoring.families import balanced, families_of, family_labels

        weights = balanced(weights, family_labels(families_of(importance)))
        link_weights = {name: weights.get(name, weight) for name, weight in link_weights.items()}
    if not any(link_weights.values()):
        link_weights = {}

    entities = [entity for entity, own in zip(ENTITIES, (weights, link_weights), strict=True) if own]
    consequences = {entity: analysis.consequences(entity) for entity in entities if has_consequences}

    def table(
        entity: Entity, importance: pd.DataFrame, weights: dict[str, float], **last: Ints
    ) -> pd.DataFrame:
        intervals = [rank_intervals(importance, weights)] if settings.intervals else []
        measures = measure_table(analysis, weights, entity).assign(**last)
        further = consequences.get(entity, measures[[]]).drop(columns=measures.columns, errors="ignore")
        return labelled(
            pd.concat([ranked(importance, weights), *intervals, measures, further], axis="columns"), analysis
        )

    nodes, links, outage = network.nodes[[]], network.links[[]], None
    if link_weights:
        links = table("link", importance_table(analysis, link_weights, "link"), link_weights)
    if weights:
        nodes = table("node", importance, weights, community=_communities(analysis, previous_communities))
    if has_consequences:
        outage = outage_summary(analysis.outage_model, consequences, of_whole=analysis.whole is not analysis)
    return Scores(
        nodes,
        links,
        importance,
        weights,
        estimate=analysis.estimate,
        link_weights=link_weights,
        outage=outage,
    )


def _communities(analysis: Analysis, previous: "pd.Series[int] | None") -> Ints:
    network = analysis.network
    before = (
        None
        if previous is None
        else np.asarray(previous.reindex(network.nodes.index, fill_value=0), np.int64)
    )
    return stable_labels(node_communities(analysis.edges, network.strengths), before)


def importance_table(analysis: Analysis, names: Iterable[str], entity: Entity = "node") -> pd.DataFrame:
    """Give the measures as LLS takes them."""
    ids = analysis.network.table(entity).index
    importance = pd.DataFrame({name: analysis.importance(name, entity) for name in names}, ids)
    if len(negative := importance.columns[(importance < 0).any()]):
        raise InputError(
            f"{negative[0]!r} is negative at {entity} {importance[negative[0]].idxmin()!r}. "
            "LLS compares ratios, so give it a property with values from 0."
        )
    return importance


def measure_table(analysis: Analysis, names: Iterable[str], entity: Entity = "node") -> pd.DataFrame:
    table = pd.DataFrame(
        {name: analysis.values(name, entity) for name in names}, analysis.network.table(entity).index
    )
    return table.astype({name: np.int64 for name in table if name in MEASURES and MEASURES[name].is_count})


def labelled(table: pd.DataFrame, analysis: Analysis) -> pd.DataFrame:
    """A column says so wherever an estimate goes: into a file, a layer or the graph."""
    table = table.assign(estimated=True) if analysis.estimate or analysis.has_estimates else table
    return table[[*table.columns.drop(_FLAGS, errors="ignore"), *table.columns.intersection(_FLAGS)]]


def _wants_consequences(analysis: Analysis, settings: RankSettings, names: list[str]) -> bool:
    """Whoever asks only for centralities does not wait for a simulation."""
    network = analysis.whole.network
    assumptions = network.assumptions
    return bool(
        settings.measures is None
        or any(name in MEASURES and MEASURES[name].is_of_outage_model for name in names)
        or assumptions.outage_model
        or assumptions.failure_rate
        or assumptions.customers
        or assumptions.critical
        or assumptions.trips
        or assumptions.outage_hours is not None
        or assumptions.required_pressure is not None
        or network.attachments.keys() & {"trips", "valves"}
        or issubclass(model_class(network), Connectivity)
    )

"""Explanations, what-ifs and worst cases. They read the database and never write it."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike

import numpy as np
import pandas as pd

from rankagg_graph.errors import InputError
from rankagg_graph.formats.readers.candidates import read_candidates
from rankagg_graph.model.assets import find_assets
from rankagg_graph.model.conditions import matching
from rankagg_graph.model.network import ENTITIES, Entity, Network
from rankagg_graph.model.stored import Ranked, Subgraph
from rankagg_graph.outages.scenario import Modifications, Scenario
from rankagg_graph.outages.whatif import BeforeAndAfter, WhatIf
from rankagg_graph.outages.worst import Worst, worst_failures
from rankagg_graph.scoring.explanation import Explainer, Explanation
from rankagg_graph.scoring.rank_moves import rank_moves
from rankagg_graph.scoring.scores import score_network
from rankagg_graph.workflows.graphs import DatabaseGraph, analysis_of, ranking_of, read_whole, with_labels
from rankagg_graph.workflows.requests import Request


def explanation_of(graph: object, request: Request, text: str, entity: Entity | None = None) -> Explanation:
    """With no `entity`, the text may name a node or a link."""
    return Explainer(ranking_of(graph, request, entity=entity, labelled=ENTITIES)).explain(text, entity)


def whatif_of(
    graph: object,
    request: Request,
    modifications: Modifications,
    candidates: str | PathLike[str] | pd.DataFrame | None = None,
    *,
    ranks: bool = True,
) -> WhatIf:
    """Try changes on the network as it is now."""
    if not modifications and candidates is None:
        raise InputError(
            "There is nothing to try. Give --fail, --fail-link, --switch-on, --build or --candidates."
        )
    if not (ranks and modifications):
        _refuse_ranking_options(request, "This what-if ranks nothing")
    offers = None if candidates is None else read_candidates(candidates)
    request, published = _as_published(graph, request)
    if request.subgraph:
        raise InputError(
            "A failure reaches beyond a subgraph, so whatif takes the whole network. Choose no part of it."
        )
    analysis = analysis_of(graph, request)
    scenario = Scenario(with_labels(graph, analysis.network), modifications)
    comparison = BeforeAndAfter(scenario, exact=request.settings.exact)
    result = comparison.whatif(offers)
    if not ranks or comparison.next_losses is None:
        return result
    if published and published.run and published.run.fingerprint == analysis.network.fingerprint:
        before = published.scores
    else:
        before = score_network(analysis, replace(request.settings, links=False, intervals=False))
    return replace(result, rank_moves=rank_moves(scenario, before, request.settings, comparison.next_losses))


def worst_of(
    graph: object,
    request: Request,
    k: int,
    protect: Sequence[str],
    *,
    entity: Entity = "node",
    protect_sources: bool,
    pairs: int,
    effort: float,
) -> Worst:
    """A subgraph, or a filter on links, says which assets may fail. The loss is that of the whole network."""
    _refuse_ranking_options(request, "worst ranks nothing")
    if entity == "link" and protect_sources:
        raise InputError("--protect-sources protects nodes, and here only links fail. Leave it out.")
    request, where = request.without_link_filter() if entity == "link" else (request, ())
    request, _ = _as_published(graph, request)
    requests = [request, replace(request, subgraph=Subgraph())] if request.subgraph else [request]

    def read() -> list[Network]:
        networks = [analysis_of(graph, each).network for each in requests]
        return [networks[0], with_labels(graph, networks[-1], described=bool(where))]

    part, network = read_whole(graph, read)
    table = network.table(entity)
    allowed = table.index.isin(part.table(entity).index) & matching(table, where, f"link of {network.origin}")
    allowed[find_assets(network, entity, protect)] = False
    if protect_sources:
        allowed &= network.supply == 0
    return worst_failures(
        network,
        k,
        entity=entity,
        allowed=np.array(allowed),
        pairs=pairs,
        effort=effort,
        exact=request.settings.exact,
    )


def _refuse_ranking_options(request: Request, reason: str) -> None:
    request.refuse(("measures", "weights", "by_family", "sample", "intervals"), reason)


def _as_published(graph: object, request: Request) -> tuple[Request, Ranked | None]:
    """With no choices of the user's own, those of the published run hold."""
    published = graph.published(request, check_staleness=False) if isinstance(graph, DatabaseGraph) else None
    return Request.behind(published.run) if published and published.run else request, published

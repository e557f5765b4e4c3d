"""The worst assets by connectivity, whose structure allows a far wider search than a simulation does."""

import numpy as np

from rankagg_graph.model.arrays import Flags
from rankagg_graph.model.network import Entity
from rankagg_graph.outages.connectivity.asset_graph import AssetGraph
from rankagg_graph.outages.connectivity.models import Connectivity
from rankagg_graph.outages.search.backups import backup_pairs
from rankagg_graph.outages.search.found import Found
from rankagg_graph.outages.search.local_search import worst_set


def worst_cut(
    model: Connectivity, entity: Entity, allowed: Flags, k: int, pairs: int, effort: float
) -> Found:
    """Every allowed link is in service, and the reverse of no other."""
    graph = model.graph if entity == "link" else AssetGraph.of(model.network, entity).compact
    damage = model.damage if entity == "link" else model.damage_on(graph)
    asset_at = np.full(graph.size, -1)
    asset_at[graph.vertices(entity)[allowed]] = np.flatnonzero(allowed)

    chosen, exact = worst_set(damage, asset_at >= 0, k, effort)
    chosen, failed, saved = chosen[np.argsort(asset_at[chosen])], damage.intact(), np.empty(k)
    failed[chosen] = True
    exact = exact or damage.assess(failed)[0] >= damage.delivered
    for place, vertex in enumerate(chosen):
        failed[vertex] = False
        saved[place] = damage.assess(failed)[1][vertex]
        failed[vertex] = True
    backups, pairs_exact = backup_pairs(damage, asset_at, pairs, effort)
    return Found(asset_at[chosen], exact, graph.on_assets(entity, damage.alone), saved, backups, pairs_exact)

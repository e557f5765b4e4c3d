"""The top of a ranking as people read it: filtered, by name, and with each weak spot once."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from rankagg_graph.model.arrays import Ints
from rankagg_graph.model.assets import labels
from rankagg_graph.model.conditions import matching
from rankagg_graph.model.network import Entity, Network
from rankagg_graph.model.scores import best_first
from rankagg_graph.model.stored import Ranked
from rankagg_graph.model.wording import listed

_MOST_ALSO = 3
_EQUAL = 1e-6  # Simulated consequences that agree this far are the same.


def filtered(ranked: Ranked, entity: Entity, where: Iterable[str]) -> pd.DataFrame:
    """Give the scores of the assets whose properties or scores meet every condition, such as `kind=pipe`."""
    scores, properties = ranked.scores.table(entity), ranked.network.table(entity)
    if not where:
        return scores
    both = properties.join(scores.drop(columns=properties.columns, errors="ignore"))
    return scores[matching(both, where, f"{entity} of {ranked.network.origin}")]


def chosen_links(ranked: Ranked, where: Iterable[str]) -> Ranked:
    """Keep only the links that meet every condition, with their ranks among all links."""
    if not where:
        return ranked
    links = filtered(ranked, "link", where)
    network = replace(ranked.network, links=ranked.network.links.loc[links.index])
    return replace(ranked, network=network, scores=replace(ranked.scores, links=links))


def for_people(ranked: Ranked, entity: Entity, count: int, where: Iterable[str] = ()) -> pd.DataFrame:
    """Lay a top list out for print: who, then what the failure costs and in which unit, then the measures."""
    top, outage = top_list(ranked, entity, count, where), ranked.scores.outage
    shown = ranked.network.table(entity).filter(["name", "source", "target"]).loc[top.index]
    if entity == "link" and "name" in ranked.network.nodes:
        names = ranked.network.nodes["name"].dropna()
        shown = shown.assign(
            **{end: shown[end].map(names).fillna(shown[end]) for end in ("source", "target")}
        )
    first = top.filter(["rank", "risk", "consequence"])
    rest = top.drop(columns=[*first.columns, "label", "also"])
    also = top["also"].map(lambda ids: listed(ids) if len(ids) <= _MOST_ALSO else f"{len(ids):,} more")
    table = pd.concat(
        [shown.dropna(axis="columns", how="all"), first, *[also] * int(also.any()), rest], axis="columns"
    )
    if outage and outage.unit:
        table = table.rename(
            columns={"consequence": f"consequence ({outage.unit})", "risk": f"risk ({outage.unit} a year)"}
        )
    return table.reset_index()


def top_list(
    ranked: Ranked, entity: Entity, count: int | None = None, where: Iterable[str] = ()
) -> pd.DataFrame:
    """List the best `count` weak spots, by id: a `label`, the scores, and the ids that the row `also` has.

    A weak spot is a valve segment, a two-way street, or a run of links in series with equal consequence.
    """
    network = ranked.network
    table = best_first(filtered(ranked, entity, where))
    places = network.table(entity).index.get_indexer(table.index)
    spots = weak_spots(network, ranked.scores.table(entity), entity)[places]
    first = np.flatnonzero(~pd.Index(spots).duplicated())[:count]
    members = pd.Series(table.index, spots)[np.isin(spots, spots[first])].groupby(level=0).agg(list)
    also = pd.Series([ids[1:] for ids in members[spots[first]]], table.index[first], object)
    top = table.iloc[first].assign(label=labels(network, entity, places[first]), also=also)
    return top[["label", *table.columns, "also"]]


def weak_spots(network: Network, scores: pd.DataFrame, entity: Entity) -> Ints:
    """Number the assets, so that those which are one weak spot share a number."""
    count = len(scores)
    if "segment" in scores:
        segments = pd.factorize(scores["segment"])[0]
        return np.where(segments < 0, count + np.arange(count), segments)
    if entity == "node" or "consequence" not in scores:
        return np.arange(count)
    consequence, reverse = scores["consequence"].to_numpy(np.float64), network.reverse
    streets = np.flatnonzero(network.in_service & (reverse < np.arange(count)))
    ends = np.concatenate([end[streets] for end in network.ends])
    passes = np.bincount(ends, minlength=network.size)[ends] == 2
    one, other = np.tile(streets, 2)[passes][np.argsort(ends[passes], kind="stable")].reshape(-1, 2).T
    alike = (consequence[one] > 0) & np.isclose(consequence[one], consequence[other], rtol=_EQUAL, atol=0)
    two_way = np.flatnonzero(reverse >= 0)
    pairs = np.r_[one[alike], two_way], np.r_[other[alike], reverse[two_way]]
    joined = coo_array((np.ones(len(pairs[0])), pairs), shape=(count, count))
    return connected_components(joined, directed=False)[1].astype(np.int64)

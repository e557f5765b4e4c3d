"""NetSel and rank aggregation.

`lists` is a path, a DataFrame, a lists × items array, a list of lists, or a dict of lists. `reading`
takes the fields of `ListOptions`, such as `layout="columns"`, `best="low"` or `absent="unassessed"`.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from rankagg_graph.errors import InputError
from rankagg_graph.formats.lists import ListOptions, ListSource, read_lists, read_topics
from rankagg_graph.list_selection.analysis import analyse
from rankagg_graph.list_selection.distances import footrule_matrix, kendall_matrix
from rankagg_graph.list_selection.grouping import Settings
from rankagg_graph.list_selection.result import NetselResult
from rankagg_graph.list_selection.simulator import simulate
from rankagg_graph.list_selection.stability import stability, variation_of_information
from rankagg_graph.model.arrays import Floats
from rankagg_graph.model.lists import RankedLists
from rankagg_graph.ranking.consensus import consensus

__all__ = [
    "aggregate",
    "footrule_distances",
    "kendall_distances",
    "netsel",
    "simulate",
    "stability",
    "variation_of_information",
]


def kendall_distances(ranks: ListSource, *, penalty: float = 0.5, **reading: Any) -> Floats:
    """The lists × lists matrix of the share of item pairs that two lists order differently.

    `ranks` is lists × items, with NaN for an absent item, and the result keeps its order. A pair that
    just one list ties costs `penalty`. Two lists that assessed no pair in common are NaN apart.
    """
    return kendall_matrix(_rank_rows(ranks, reading), penalty)


def footrule_distances(ranks: ListSource, **reading: Any) -> Floats:
    """Like `kendall_distances`, for the sum of rank differences as a share of its largest value."""
    return footrule_matrix(_rank_rows(ranks, reading))


def netsel(
    lists: ListSource,
    *,
    method: str = "default",
    communities: str | None = None,
    consensus: str = "borda",
    distance: str = "kendall",
    penalty: float = 0.5,
    alpha: float = 0.05,
    seed: int = 0,
    previous: Mapping[str, int] | None = None,
    first_new: int = 1,
    **reading: Any,
) -> NetselResult:
    """Find the communities and outliers among ranked lists, and a consensus for each community.

    `method="paper"` is NetSel as published. `communities` is walktrap, fastgreedy, label-propagation,
    infomap or leiden; `consensus` is any method of `aggregate`; `alpha` is the level of the edge test.
    `previous` maps list names to an earlier run's labels, which communities that persist then keep;
    new labels start no lower than `first_new`.
    """
    settings = Settings(method, communities, consensus, distance, penalty, alpha, seed)
    return analyse(read_lists(lists, ListOptions(**reading)), settings, previous, first_new)


def aggregate(
    lists: ListSource,
    method: str = "borda",
    *,
    power: float = 2,
    offset: float = 60,
    absent_next: bool = False,
    **reading: Any,
) -> pd.DataFrame:
    """One consensus, as item, rank and score, best first. Search runs get one for each `topic`.

    `method` is borda, median, geometric, p-norm, lls, copeland, footrule, kemeny, mc4, rrf or rra.
    `power` is the p of p-norm and `offset` the k of rrf. With `absent_next`, the first four methods rank
    an absent item just after the list's end. For kemeny, `attrs["exact"]` says whether it is proven best.
    """
    tables = {
        topic: consensus(each, method, power=power, offset=offset, absent_next=absent_next)
        for topic, each in read_topics(lists, ListOptions(**reading)).items()
    }
    if len(tables) == 1:
        return next(iter(tables.values()))
    joined = pd.concat(tables, names=["topic"]).reset_index(level=0).reset_index(drop=True)
    joined.attrs["method"] = method
    if method == "kemeny":
        joined.attrs["exact"] = all(table.attrs["exact"] for table in tables.values())
        joined.attrs["disagreements"] = sum(table.attrs["disagreements"] for table in tables.values())
    return joined


def _rank_rows(ranks: ListSource, reading: dict[str, Any]) -> RankedLists:
    if isinstance(ranks, RankedLists):
        return read_lists(ranks, ListOptions(**reading))
    try:
        cells = np.asarray(ranks, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(
            "Give a lists × items array of numbers, or the result of read_lists for any other source."
        ) from error
    return read_lists(cells, ListOptions(**{"values": "ranks", **reading}))

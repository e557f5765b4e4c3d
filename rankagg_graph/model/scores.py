"""What a ranking is asked for, and what it finds."""

from dataclasses import dataclass, field

import pandas as pd

from rankagg_graph.errors import InputError


@dataclass(frozen=True)
class RankSettings:
    """`measures` of None means the defaults. A measure that `weights` does not name keeps its usual weight.

    `by_family` gives each family of like-ranking measures the same say.
    """

    measures: tuple[str, ...] | None = None
    weights: dict[str, float] = field(default_factory=dict)
    by_family: bool = False
    intervals: bool = False
    links: bool = True


@dataclass(frozen=True, eq=False)
class Scores:
    """A super-ranking. All three tables are indexed and sorted by id, like the network.

    `nodes` has `rank`, `score`, a column a measure and `community`; `links` has the same less
    `community`, or no columns if links were not ranked. `importance` is each measure as it entered
    LLS, under `weights`. `families` has each measure's family, if those were ranked too.
    """

    nodes: pd.DataFrame
    links: pd.DataFrame
    importance: pd.DataFrame
    weights: dict[str, float]
    families: dict[str, int] = field(default_factory=dict)


def best_first(table: pd.DataFrame) -> pd.DataFrame:
    """Rows by rank; ties stay in the order of their ids."""
    return table.sort_values("rank", kind="stable")


def link_table(scores: pd.DataFrame, links: pd.DataFrame) -> pd.DataFrame:
    if not len(scores.columns):
        raise InputError("Links were not ranked. Rank with betweenness or cut_impact among the measures.")
    return best_first(pd.concat([links[["source", "target"]], scores], axis="columns"))


def with_names(table: pd.DataFrame, nodes: pd.DataFrame) -> pd.DataFrame:
    """People know a station by its name, not by its id."""
    names = nodes["name"].reindex(table.index) if "name" in nodes else pd.Series()
    return table.assign(name=names)[["name", *table.columns]] if names.notna().any() else table

"""What a ranking is asked for, and what it finds."""

from dataclasses import dataclass, field

import pandas as pd

from rankagg_graph.errors import InputError

SMALLEST_SAMPLE = 128


@dataclass(frozen=True)
class RankSettings:
    """`measures` of None means the defaults. A measure that `weights` does not name keeps its usual weight.

    `by_family` gives each family of like-ranking measures the same say. Shortest paths are
    sampled where exact work would take too long, unless `exact`; `sample` asks for that many sources.
    """

    measures: tuple[str, ...] | None = None
    weights: dict[str, float] = field(default_factory=dict)
    by_family: bool = False
    intervals: bool = False
    links: bool = True
    exact: bool = False
    sample: int | None = None

    def __post_init__(self) -> None:
        if self.sample is not None and (self.exact or self.sample < SMALLEST_SAMPLE):
            raise InputError(
                f"Give --sample {SMALLEST_SAMPLE} or more sources, and not together with --exact."
            )


@dataclass(frozen=True)
class Estimate:
    """Shortest-path measures came from a sample of `sources`.

    `error` is the relative standard error of betweenness, as a root mean square over the top 1% of nodes.
    """

    sources: int
    error: float

    def describe(self) -> str:
        return (
            f"Estimate: shortest paths come from a sample of {self.sources:,} sources. "
            f"The betweenness of the top 1% has a standard error of {self.error:.1%}."
        )


@dataclass(frozen=True, eq=False)
class Scores:
    """A super-ranking. All three tables are indexed and sorted by id, like the network.

    `nodes` has `rank`, `score`, a column a measure and `community`; `links` has the same less
    `community`, or no columns if links were not ranked. `importance` is each measure as it entered
    LLS, under `weights`. `families` has each measure's family, if those were ranked too.
    With an `estimate`, `nodes` and `links` end with a column `estimated`.
    """

    nodes: pd.DataFrame
    links: pd.DataFrame
    importance: pd.DataFrame
    weights: dict[str, float]
    families: dict[str, int] = field(default_factory=dict)
    estimate: Estimate | None = None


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

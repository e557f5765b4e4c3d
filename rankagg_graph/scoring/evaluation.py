"""A test of a ranking on its own network: fail assets in rank order, and see how much breaks."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from rankagg_graph.centrality.analysis import Analysis
from rankagg_graph.errors import InputError
from rankagg_graph.model.arrays import Floats, Ints
from rankagg_graph.model.assumptions import Assumptions
from rankagg_graph.model.network import Entity
from rankagg_graph.model.notebook import NotebookDisplay
from rankagg_graph.model.scores import RankSettings, Scores
from rankagg_graph.model.stored import Ranked
from rankagg_graph.model.wording import counted, listed, percent
from rankagg_graph.outages.curves import Curves
from rankagg_graph.ranking.ranks import tied_ranks
from rankagg_graph.runtime.notices import announce_spread
from rankagg_graph.runtime.parallel import in_threads, side_by_side, thread_count, with_progress

SUPER_RANKING, BORDA, RANDOM = "super-ranking", "Borda", "random order"
CRITERIA = {
    "largest_component": "Largest component",
    "efficiency": "Efficiency",
    "demand_served": "Demand served",
    "consequence": "Consequence of single failures",
    "risk": "Risk of single failures",
}
USUAL_FRACTION = 0.2

_STEPS = 20
_RANDOM_ORDERS = 3
_MOST_FOR_EXACT_EFFICIENCY = 5_000
_FEWEST_SOURCES = 128
_MOST_AT_ONCE = 4  # Each holds its own lengths of all shortcuts.
_LEVEL = 0.001
"""Mean losses that differ by less than this are called level."""


@dataclass(frozen=True, eq=False)
class Evaluation(NotebookDisplay):
    """`curves` has a row for each `ranking` and number `failed`: the share of each criterion that is left.

    `losses` has a row for each ranking: the mean share lost, so higher is a better ranking.
    `beaten_by` names, for each criterion, the rankings that do better than the super-ranking.
    `efficiency_sources` is the size of the sample behind efficiency, or None if that is exact.
    """

    curves: pd.DataFrame
    losses: pd.DataFrame
    beaten_by: dict[str, list[str]]
    efficiency_sources: int | None
    sentences: list[str]
    entity: Entity
    assumptions: Assumptions

    def __str__(self) -> str:
        return "\n".join(self.sentences)


def evaluate_ranking(
    ranked: Ranked, settings: RankSettings, fraction: float = USUAL_FRACTION, entity: Entity = "node"
) -> Evaluation:
    """Fail the top `fraction` of the assets by the super-ranking, each measure, Borda, and at random."""
    check_fraction(fraction)
    network, count = ranked.network, len(ranked.scores.table(entity))
    depth = math.ceil(round(fraction * count, 9)) or 1
    steps = np.unique(np.linspace(0, depth, _STEPS + 1).round().astype(np.int64))
    rankings = list(_rankings(ranked.scores, entity))
    trial = _Trial(ranked, entity, steps, _sampled_sources(network.size, settings))
    runs = pd.concat(trial.of_each(rankings))
    curves = runs.groupby(["ranking", "failed"], sort=False).mean().reset_index()
    losses = 1 - curves[curves["failed"] > 0].drop(columns="failed").groupby("ranking", sort=False).mean()
    beaten_by = {str(criterion): _better_than_ours(loss) for criterion, loss in losses.items()}

    sentences = [
        *filter(None, [ranked.stale]),
        f"Up to {depth:,} of {counted(count, entity)} fail, in each ranking's order. "
        "The more is lost on the way, the better the ranking found what matters.",
        *(_verdict(CRITERIA[name], losses[name], better) for name, better in beaten_by.items()),
    ]
    sample = None if trial.sources is None else len(trial.sources)
    if sample:
        sentences.append(
            f"Estimate: efficiency comes from a sample of {sample:,} sources, the same for every ranking."
        )
    model = ranked.scores.outage.model if ranked.scores.outage else "connectivity"
    if model != "connectivity":
        sentences.append(
            f"Only the single failures are by the outage model {model}. The rest is connectivity."
        )
    assumptions = replace(network.assumptions, outage_model=model)
    return Evaluation(curves, losses, beaten_by, sample, sentences, entity, assumptions)


def check_fraction(fraction: float) -> None:
    if not 0 < fraction <= 1:
        raise InputError(f"--fraction is {fraction:g}. Give a share above 0 and up to 1, like 0.2.")


def failure_order(importance: Floats) -> Ints:
    """Highest first, and unknown last. Ties fall in one seeded order, since ids often follow the topology."""
    ranks = tied_ranks(np.nan_to_num(importance, nan=-1))
    return np.argsort(ranks * len(ranks) + np.random.default_rng(0).permutation(len(ranks)))


def borda_points(importance: pd.DataFrame) -> Floats:
    """Higher for a better mean rank over the measures."""
    # Scaled and rounded, so that values which differ by floating-point noise stay tied.
    rounded = (importance / importance.max().replace(0, 1)).astype(np.float32)
    return rounded.rank(na_option="top").mean(axis="columns").to_numpy(np.float64)


class _Trial:
    """Measures one network after each number of failures in `steps`, which start at 0."""

    def __init__(self, ranked: Ranked, entity: Entity, steps: Ints, sources: Ints | None) -> None:
        network, paths = ranked.network, Analysis(ranked.network).shortest_paths
        self.steps, self.sources, self._entity = steps, sources, entity
        self._network, self._edges = network, paths.edges
        self._curves, self._sums = side_by_side(
            lambda: Curves(network, entity), lambda: paths.harmonic_sums(sources)
        )
        self._single_losses = ranked.scores.merged(entity)[0].filter(["consequence", "risk"])
        self._costs = np.ones(len(network.links)) if network.costs is None else network.costs

    def of_each(self, rankings: list[tuple[str, Floats]]) -> Iterator[pd.DataFrame]:
        """Give what is left along each ranking. A criterion that is 0 in the intact network has no column."""
        sums = self._sums
        announce_spread("Failure curves", len(rankings) * len(self.steps) * sums.core_seconds)
        with np.errstate(over="ignore"):
            intact = sums.under(self._edges.cheapest(self._costs))
        if not math.isfinite(intact):
            raise InputError("The costs span too many orders of magnitude to sum an efficiency. Give --hops.")

        def shares_left(ranking: tuple[str, Floats]) -> pd.DataFrame:
            left = self._left(failure_order(ranking[1]), intact)
            shares = {name: values / values[0] for name, values in left.items() if values[0]}
            return pd.DataFrame({"failed": self.steps, **shares, "ranking": ranking[0]})

        if sums.is_small:
            return in_threads(
                shares_left, rankings, label="Failures", threads=min(thread_count(), _MOST_AT_ONCE)
            )
        return with_progress(map(shares_left, rankings), "Failures", len(rankings))

    def _left(self, order: Ints, intact_efficiency: float) -> dict[str, Floats]:
        steps, efficiencies = self.steps, self._sums.as_it_heals(self._costs_backwards(order))
        left = {
            "largest_component": self._curves.largest_component(order[: steps[-1]])[steps],
            "efficiency": np.array([*efficiencies, intact_efficiency])[::-1],
            "demand_served": self._curves.demand_served(order[: steps[-1]])[steps],
        }
        for name, losses in self._single_losses.items():
            left[str(name)] = np.r_[losses.to_numpy()[order][::-1].cumsum()[::-1], 0][steps]
        return left

    def _costs_backwards(self, order: Ints) -> Iterator[Floats]:
        """Give the edges' costs after the last step, then after the one before, and so on to the first."""
        edges, turns, counts = self._edges, _turns(order), self.steps[:0:-1]
        if self._entity == "node":
            costs, turns = edges.cheapest(self._costs), np.minimum(turns[edges.tail], turns[edges.head])
            return (np.where(turns < count, np.inf, costs) for count in counts)
        reverse = self._network.reverse
        turns = np.where(reverse < 0, turns, np.minimum(turns, turns[reverse]))
        return (edges.cheapest(np.where(turns < count, np.inf, self._costs)) for count in counts)


def _rankings(scores: Scores, entity: Entity) -> Iterator[tuple[str, Floats]]:
    """Name each ranking, and give the importance by which it orders the assets."""
    importance = scores.merged(entity)[0]
    yield SUPER_RANKING, scores.table(entity)["score"].to_numpy(np.float64)
    for name, values in importance.items():
        label = f"{name} (property)" if name in (SUPER_RANKING, BORDA, RANDOM) else str(name)
        yield label, values.to_numpy(np.float64)
    if min(importance.shape) > 1:
        yield BORDA, borda_points(importance)
    for seed in range(1, _RANDOM_ORDERS + 1):
        yield RANDOM, len(importance) - _turns(np.random.default_rng(seed).permutation(len(importance))) * 1.0


def _turns(order: Ints) -> Ints:
    """Give each asset its place in the order."""
    turns = np.empty_like(order)
    turns[order] = np.arange(len(order))
    return turns


def _sampled_sources(size: int, settings: RankSettings) -> Ints | None:
    count = settings.sample or max(_MOST_FOR_EXACT_EFFICIENCY**2 // size, _FEWEST_SOURCES)
    if settings.exact or count >= size:
        return None
    # Not a seed of the failure orders, or one of them would fail the sample first.
    return np.random.default_rng(_RANDOM_ORDERS + 1).choice(size, count, replace=False)


def _better_than_ours(loss: "pd.Series[float]") -> list[str]:
    better = loss[loss > loss[SUPER_RANKING] + _LEVEL]
    return better.sort_values(ascending=False, kind="stable").index.tolist()


def _verdict(criterion: str, loss: "pd.Series[float]", better: list[str]) -> str:
    opening = f"{criterion}: the super-ranking takes away {percent(loss[SUPER_RANKING])} on average"
    if not better:
        return f"{opening}, and no other order does better."
    return f"{opening}. It is beaten by {listed([f'{name} ({percent(loss[name])})' for name in better])}."

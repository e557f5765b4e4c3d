"""What an asset's failure would do, and why it ranks where it does.

The logarithm of an LLS score is a weighted sum over the measures. So a score is exactly a product
of one factor a measure, and so is the ratio of any two scores.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from threading import Lock

import numpy as np
import pandas as pd

from rankagg_graph.model.arrays import Floats, Ints
from rankagg_graph.model.assets import Asset, Id, find_asset, label
from rankagg_graph.model.network import ENTITIES, Entity
from rankagg_graph.model.stored import Ranked
from rankagg_graph.model.wording import amount, counted, listed, sentence
from rankagg_graph.outages.interface import INTACT
from rankagg_graph.outages.study import OutageStudy, Outcome, subject
from rankagg_graph.ranking.super_ranking import factors, rank_intervals

_NOTICEABLE = 1.005
_LEADERS = 1000


@dataclass(frozen=True)
class Gap:
    """The asset at the next rank up or down.

    `ratio` is the higher score over the lower one, and the product of `factors`.
    """

    id: Id
    rank: int
    ratio: float
    factors: dict[str, float]


@dataclass(frozen=True, eq=False, kw_only=True)
class Explanation(Outcome):
    """The outcome of one asset's failure, and its rank. `score` is the product of `factors`."""

    entity: Entity
    id: Id
    label: str
    rank: int
    score: float
    factors: dict[str, float]
    measures: dict[str, float]
    weights: dict[str, float]
    rank_best: int | None
    """None if the interval was skipped."""
    rank_worst: int | None
    above: Gap | None
    below: Gap | None
    reasons: list[str]
    """The last of the `sentences`, which are about the rank."""
    stale: str | None
    """Says so if the model has changed since the run that is explained."""


class Explainer:
    """Explains any node or link of one ranking. Network-wide work is done once, when first needed.

    Threads may share one.
    """

    def __init__(self, ranked: Ranked) -> None:
        self._ranked = ranked
        self._standings = {entity: _Standings(ranked, entity) for entity in ENTITIES}
        # Neither a cached property nor pandas' lazy index is safe to fill from two threads.
        self._lock = Lock()

    @property
    def study(self) -> OutageStudy:
        """The ranking's outage model, for failures of several assets."""
        with self._lock:
            return self._study

    def explain(self, text: str, entity: Entity | None = None, *, interval: bool = True) -> Explanation:
        """Explain the asset with this id or name.

        The first rank interval costs some 80 rankings of all the assets. `interval=False` skips it, unless
        the scores already have one.
        """
        network, scores = self._ranked.network, self._ranked.scores
        with self._lock:
            asset = find_asset(network, text, entity)
            standings, place = self._standings[asset.entity], asset.position
            row, weights = scores.table(asset.entity).iloc[place], standings.merged[1]
            best, worst = standings.interval(place) if interval or "rank_best" in row else (None, None)
            (_, ranks), rank, score = standings.order, int(row["rank"]), float(row["score"])
            first, end = np.searchsorted(ranks, [rank, rank + 1]).tolist()
            above, below = standings.gap(place, first - 1), standings.gap(place, end)
            split = standings.named(standings.factors[place])
        outcome, name = self._outcome(asset, row), label(network, asset.entity, place)

        shared = f" (tied with {counted(end - first - 1, 'other')})" if end - first > 1 else ""
        sentences = [
            *filter(None, [asset.notice, self._ranked.stale]),
            *outcome.sentences,
            *_risk_sentences(row, outcome.unit),
        ]
        reasons = [
            f"It ranks {rank:,} of {counted(len(ranks), asset.entity)}{shared}, "
            f"with {amount(score)} times the typical score.",
            *_split_sentences(split),
        ]
        for gap, side in ((above, "above"), (below, "below")):
            if gap:
                other = label(network, asset.entity, find_asset(network, gap.id, asset.entity).position)
                reasons.append(_gap_sentence(gap, side, name, other))
        if best and worst:
            reasons.append(_interval_sentence(best, worst))
        if scores.estimate:
            reasons.append(scores.estimate.describe())
        return Explanation(
            **vars(replace(outcome, sentences=sentences + reasons)),
            entity=asset.entity,
            id=asset.id,
            label=name,
            rank=rank,
            score=score,
            factors=split,
            measures={name: float(row[name]) for name in weights},
            weights=dict(weights),
            rank_best=best,
            rank_worst=worst,
            above=above,
            below=below,
            reasons=reasons,
            stale=self._ranked.stale,
        )

    @cached_property
    def _study(self) -> OutageStudy:
        return OutageStudy(self._ranked.network)

    def _outcome(self, asset: Asset, row: "pd.Series[float]") -> Outcome:
        network, run, summary = self._ranked.network, self._ranked.run, self._ranked.scores.outage
        contingency = INTACT.plus(network, asset.entity, [asset.position])
        if not (summary.of_whole if summary else run and run.subgraph and "demand_lost" in row):
            return self.study.outcome(contingency)
        # A subgraph's scores know the loss in the whole network, which its own links cannot show.
        demand_lost = float(row.get("demand_lost", math.nan))
        consequence, unit = float(row.get("consequence", demand_lost)), summary.unit if summary else ""
        figure = amount(consequence, unit) if unit else f"a demand of {amount(consequence)}"
        words = f"{subject(network, contingency)} out of service: this costs {figure} in the whole network"
        return Outcome(
            outage_model=summary.model if summary else "connectivity",
            consequence=consequence,
            unit=unit or "demand",
            demand_lost=demand_lost,
            sentences=[sentence(words), "A subgraph's run does not keep who is cut off. whatif says that."],
            assumptions=network.assumptions,
        )


class _Standings:
    """The order of the nodes, or of the links, and each measure's part in it."""

    def __init__(self, ranked: Ranked, entity: Entity) -> None:
        self._scores, self._entity = ranked.scores, entity

    @cached_property
    def merged(self) -> tuple[pd.DataFrame, dict[str, float]]:
        return self._scores.merged(self._entity)

    @cached_property
    def factors(self) -> Floats:
        return factors(*self.merged).to_numpy()

    @cached_property
    def order(self) -> tuple[Ints, Ints]:
        """The assets, best first, and their ranks in that order."""
        ranks = self._scores.table(self._entity)["rank"].to_numpy(np.int64)
        order = np.argsort(ranks, kind="stable")
        return order, ranks[order]

    def interval(self, asset: int) -> list[int]:
        """Give the best and the worst rank. Most questions are about the leaders, whose ranks are quick."""
        table, leaders = self._scores.table(self._entity), self.order[0][:_LEADERS]
        if "rank_best" not in table:
            place = np.flatnonzero(leaders == asset)
            table, asset = (self._leaders_intervals, place[0]) if len(place) else (self._intervals, asset)
        return [int(table[end].iloc[asset]) for end in ("rank_best", "rank_worst")]

    @cached_property
    def _leaders_intervals(self) -> pd.DataFrame:
        return rank_intervals(*self.merged, self.order[0][:_LEADERS])

    @cached_property
    def _intervals(self) -> pd.DataFrame:
        return rank_intervals(*self.merged)

    def gap(self, asset: int, place: int) -> Gap | None:
        order, ranks = self.order
        if not 0 <= place < len(order):
            return None
        other = order[place]
        ratios = self.factors[other] / self.factors[asset]
        if ratios.prod() < 1:
            ratios = 1 / ratios
        return Gap(self.merged[0].index[other], int(ranks[place]), float(ratios.prod()), self.named(ratios))

    def named(self, values: Floats) -> dict[str, float]:
        return dict(zip(self.merged[1], values.tolist(), strict=True))


def _risk_sentences(row: "pd.Series[float]", unit: str) -> list[str]:
    if not row.get("risk"):
        return []
    rate = amount(row["risk"] / row["consequence"])
    return [f"At {rate} failures a year, its risk is {amount(row['risk'], unit)} a year."]


def _split_sentences(split: dict[str, float]) -> list[str]:
    raising, lowering = _for_and_against(split)
    return [
        f"The score is {verb} by {listed([f'{name} (×{amount(split[name])})' for name in names])}."
        for verb, names in (("raised", raising), ("lowered", lowering))
        if names
    ]


def _gap_sentence(gap: Gap, side: str, own: str, other: str) -> str:
    leader, follower = (other, own) if side == "above" else (own, other)
    opening = f"Next {side} is {other}, at rank {gap.rank:,}"
    if gap.ratio < _NOTICEABLE:
        return f"{opening}, with nearly the same score."
    ahead, behind = _for_and_against(gap.factors)
    words = f"{opening}: {leader} scores {amount(gap.ratio)} times as much as {follower}"
    if ahead:
        words += f", most of all through {ahead[0]} (×{amount(gap.factors[ahead[0]])})"
    if behind:
        words += f", though {follower} leads on {listed(behind)}"
    return f"{words}."


def _interval_sentence(best: int, worst: int) -> str:
    ranks = f"stays at rank {best:,}" if best == worst else f"ranks from {best:,} to {worst:,}"
    return f"In trials that halve to double the weights, or leave one measure out, it {ranks}."


def _for_and_against(split: dict[str, float]) -> tuple[list[str], list[str]]:
    """The measures with a factor noticeably above 1, and those below. The strongest come first."""
    names = sorted(split, key=lambda name: -abs(math.log(split[name])))
    return (
        [name for name in names if split[name] >= _NOTICEABLE],
        [name for name in names if split[name] <= 1 / _NOTICEABLE],
    )

"""Betweenness, closeness, harmonic centrality and eccentricity, from one pass over all pairs."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse.csgraph import dijkstra

from rankagg_graph.centrality.elimination import Elimination, eliminate, totals_by_elimination
from rankagg_graph.centrality.pairs import Pairs, Totals
from rankagg_graph.centrality.routes import Routes, totals
from rankagg_graph.centrality.search import totals_by_search
from rankagg_graph.model.arrays import TIE_TOLERANCE, Floats
from rankagg_graph.model.scores import Estimate

_FINEST_TOLERANCE = 1e-14
_STEP_MARGIN = 1e4


@dataclass(frozen=True, eq=False)
class PathMeasures:
    """`link_betweenness` has a value for each route. With ends counted, a node also gets its own pairs.

    `reaches` is the number of other nodes that a node has a path to.
    """

    betweenness: Floats
    betweenness_with_ends: Floats
    link_betweenness: Floats
    closeness: Floats
    harmonic: Floats
    eccentricity: Floats
    reaches: Floats
    estimate: Estimate | None = None


@dataclass(frozen=True, eq=False)
class Metric:
    """Route costs in a `unit` that keeps every distance under 1.

    `stepped` gives each zero-cost link a length that is tiny, yet too long to pass for a tie.
    """

    unit: float
    costs: Floats
    stepped: Floats
    slack: float
    nearest: float


class ShortestPaths:
    """Answers questions about one network's shortest paths, and keeps the elimination that they share."""

    def __init__(self, routes: Routes, costs: Floats | None) -> None:
        self.routes = routes
        self.metric = _metric(routes, np.ones(len(routes.tail)) if costs is None else costs)

    @cached_property
    def plan(self) -> Elimination | None:
        routes = self.routes
        work_of_searches = float(routes.component_size @ (np.diff(routes.neighbours.indptr) + 10.0))
        return eliminate(routes.neighbours, budget=1e6 + work_of_searches / 16)

    def measures(self, *, exact: bool = False, sample: int | None = None) -> PathMeasures:
        """Distances are outgoing. A node out of reach counts at the network's largest finite distance."""
        routes, metric, others = self.routes, self.metric, self.routes.size - 1
        everyone, ones = np.arange(routes.size), np.ones(routes.size)
        pairs = Pairs(everyone, ones, ones, not routes.directed, True, metric.slack, metric.nearest)
        # The kernels total by target, so walking every route backwards gives outgoing distances.
        found = self._walk(routes.reversed(), metric.stepped, pairs)
        flow = found.flow
        if not np.array_equal(metric.stepped, metric.costs):
            found = self._walk(routes.reversed(), metric.costs, pairs._replace(with_flows=False))

        leaving, arriving = totals(routes.tail, flow, routes.size), totals(routes.head, flow, routes.size)
        reaches = found.reached_by if routes.directed else (routes.component_size - 1).astype(np.float64)
        through = leaving - reaches if routes.directed else (leaving + arriving - reaches) / 2
        through[through < TIE_TOLERANCE * reaches] = 0  # What rounding leaves at a dead end.
        distance_sum = (found.distance_sum + (others - reaches) * found.farthest.max()) * metric.unit
        return PathMeasures(
            betweenness=through,
            betweenness_with_ends=(arriving if routes.directed else through) + reaches,
            link_betweenness=flow,
            closeness=np.divide(others, distance_sum, out=np.zeros(routes.size), where=distance_sum > 0),
            harmonic=found.harmonic / metric.unit,
            eccentricity=found.farthest * metric.unit,
            reaches=reaches,
        )

    def between(self, source_weight: Floats, target_weight: Floats) -> Totals:
        """Totals over ordered pairs, each weighted by the product of its ends' weights."""
        metric, sources = self.metric, np.flatnonzero(source_weight)
        pairs = Pairs(sources, source_weight, target_weight, False, True, metric.slack, metric.nearest)
        return self._walk(self.routes, metric.stepped, pairs)

    def _walk(self, routes: Routes, costs: Floats, pairs: Pairs) -> Totals:
        if self.plan is not None:
            with np.errstate(invalid="ignore"):
                found = totals_by_elimination(self.plan, routes, costs, pairs)
            # Over 1e308 shortest paths between two nodes: only the search can count that high.
            if not pairs.with_flows or np.isfinite(found.flow).all():
                return found
        return totals_by_search(routes, costs, pairs)


def _metric(routes: Routes, costs: Floats) -> Metric:
    positive = costs[costs > 0]
    if not len(positive):
        costs, positive = costs * 0, np.ones(1)
    span = _longest_route_bound(routes, np.maximum(costs, positive.min()))
    unit = float(2 ** np.ceil(np.log2(max(span, positive.min()))))
    costs, shortest = costs / unit, float(positive.min()) / unit
    # A link shorter than the tolerance would tie a detour over it with no detour at all.
    margin = 1 if costs.all() else _STEP_MARGIN
    tolerance = float(np.clip(shortest / (4 * margin), _FINEST_TOLERANCE, TIE_TOLERANCE))
    return Metric(unit, costs, np.maximum(costs, 4 * tolerance), 1 + tolerance, shortest / 2)


def _longest_route_bound(routes: Routes, costs: Floats) -> float:
    """The sum of all costs will do, unless it dwarfs the shortest link."""
    total = float(costs.sum())
    if routes.directed or not total or costs.min() > 4 * TIE_TOLERANCE * _STEP_MARGIN * total:
        return total
    roots = np.unique(routes.component, return_index=True)[1]
    return 2 * float(dijkstra(routes.matrix(costs), indices=roots, min_only=True).max())

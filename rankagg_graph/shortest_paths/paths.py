"""Betweenness, closeness, harmonic centrality and eccentricity, from one pass over all pairs."""

from dataclasses import dataclass, replace
from functools import cache, partial, reduce

import numpy as np

from rankagg_graph.model.arrays import TIE_TOLERANCE, Floats, Ints
from rankagg_graph.model.edges import Edges, totals
from rankagg_graph.model.scores import Estimate
from rankagg_graph.runtime.notices import WORTH_A_NOTICE, announce_spread
from rankagg_graph.shortest_paths.engine import Engine, Walk
from rankagg_graph.shortest_paths.folding import FoldedEngine, FoldedWalk
from rankagg_graph.shortest_paths.harmonic_sums import HarmonicSums
from rankagg_graph.shortest_paths.metric import metric_of
from rankagg_graph.shortest_paths.pairs import Pairs, Totals, merged
from rankagg_graph.shortest_paths.sampling import LONGEST_EXACT, sample_weights, standard_error
from rankagg_graph.shortest_paths.trials import Work

_USUAL_SAMPLE = 16_384
_WORTH_A_TRIAL = 100 * LONGEST_EXACT


@dataclass(frozen=True, eq=False)
class PathMeasures:
    """`link_betweenness` has a value for each edge. With ends counted, a node also gets its own pairs.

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


class ShortestPaths:
    """Answers questions about one network's shortest paths, and keeps the elimination that they share."""

    def __init__(self, edges: Edges, costs: Floats | None) -> None:
        self.edges = edges
        self.metric = metric_of(edges, np.ones(len(edges.tail)) if costs is None else costs)
        self._engine = Engine(edges)

    def measures(
        self, *, exact: bool = False, sample: int | None = None, harmonic: bool = True
    ) -> PathMeasures:
        """Distances are outgoing. A node out of reach counts at the network's largest finite distance.

        Harmonic sums take the longest. Without `harmonic`, the result's is empty.
        """
        size, unordered = self.edges.size, not self.edges.directed
        walks_on = cache(self._walks_on)  # A trial and its walk share their shortcuts.
        if sample is None or 2 * sample > size:
            engine = FoldedEngine(self.edges) if unordered and not harmonic else self._engine
            bound, everyone = engine.core_seconds(unordered=unordered), [self._pairs(np.ones(size), harmonic)]
            if exact or sample or bound < _WORTH_A_TRIAL:
                work = walks_on(engine).work(everyone, bound)
                if exact or sample or work.counted <= LONGEST_EXACT:
                    announce_spread("Exact shortest paths", work.clocked)
                    return self._from_sources(walks_on(engine), everyone)

        each_source = self._engine.core_seconds(unordered=False) / size
        sample = sample or int(np.clip(LONGEST_EXACT / each_source, _USUAL_SAMPLE / 8, _USUAL_SAMPLE))
        nearby_first = self._engine.plan.node if self._engine.plan else np.arange(size)
        halves = [
            self._pairs(half, harmonic) for half in sample_weights(self.edges.component, nearby_first, sample)
        ]
        work = walks_on(self._engine).work(halves, each_source * sample)
        announce_spread(f"Shortest paths from {sample:,} sampled sources", work.clocked)
        return self._from_sources(walks_on(self._engine), halves)

    def between(self, source_weight: Floats, target_weight: Floats) -> Totals:
        """Totals over ordered pairs, each weighted by the product of its ends' weights."""
        pairs = self._pairs(source_weight)._replace(target_weight=target_weight, unordered=False)
        return self._engine.walk(self.metric.stepped, self.metric.slack)(pairs)

    def harmonic_sums(self, sources: Ints | None = None) -> HarmonicSums:
        """Prepare to sum 1 / distance from these sources, or from all nodes, under many failures."""
        starts = np.zeros(self.edges.size)
        starts[slice(None) if sources is None else sources] = 1
        pairs = self._pairs(starts, harmonic=True)._replace(with_flows=False, with_distances=False)
        return HarmonicSums(self._engine, self.metric, pairs)

    def _walks_on(self, engine: Engine | FoldedEngine) -> "_Walks":
        # The kernels total by target, so walking every edge backwards gives outgoing distances.
        metric, walk = self.metric, partial(engine.walk, slack=self.metric.slack, backwards=True)
        has_zeros = not np.array_equal(metric.stepped, metric.costs)
        return _Walks(walk(metric.stepped), walk(metric.costs) if has_zeros else None)

    def _from_sources(self, walks: "_Walks", pairs: list[Pairs]) -> PathMeasures:
        """Two sets of pairs are the halves of a sample."""
        found = [walks.totals(part) for part in pairs]
        whole = self._pairs(np.sum([part.source_weight for part in pairs], axis=0))
        measures = self._measures_of(reduce(merged, found), whole)
        if not pairs[0].with_harmonic:
            measures = replace(measures, harmonic=np.empty(0))
        if len(pairs) == 1:
            return measures
        error = standard_error(*(self._through(*half) for half in zip(found, pairs, strict=True)))
        return replace(measures, estimate=Estimate(len(whole.sources), error))

    def _measures_of(self, found: Totals, pairs: Pairs) -> PathMeasures:
        edges, unit, others = self.edges, self.metric.unit, self.edges.size - 1
        through, flow = self._through(found, pairs), found.flow
        reaches = found.reached_by if edges.directed else (edges.component_size - 1).astype(np.float64)
        if not edges.directed:
            with_ends = through + reaches
            flow = flow if pairs.unordered else flow / 2
        elif len(pairs.sources) == edges.size:
            with_ends = totals(edges.head, flow, edges.size) + reaches
        else:  # A sample shows how many nodes one reaches, but not how many reach it.
            with_ends = through + 2 * reaches
        distance_sum = (found.distance_sum + np.maximum(others - reaches, 0) * found.farthest.max()) * unit
        closeness = np.divide(others, distance_sum, out=np.zeros(edges.size), where=distance_sum > 0)
        return PathMeasures(
            through, with_ends, flow, closeness, found.harmonic / unit, found.farthest * unit, reaches
        )

    def _through(self, found: Totals, pairs: Pairs) -> Floats:
        """Betweenness: the flow on a node's edges, less the flow that starts or ends there."""
        edges, others = self.edges, self.edges.component_size - 1
        crossing = totals(edges.tail, found.flow, edges.size)
        if edges.directed:
            through = crossing - found.reached_by
        else:
            crossing += totals(edges.head, found.flow, edges.size)
            own = others if pairs.unordered else found.reached_by + pairs.source_weight * others
            through = (crossing - own) / (2 if pairs.unordered else 4)
        through[through < TIE_TOLERANCE * crossing] = 0  # What rounding leaves at a dead end.
        return through

    def _pairs(self, source_weight: Floats, harmonic: bool = False) -> Pairs:
        unordered = not self.edges.directed and bool((source_weight == 1).all())
        sources, ones, metric = np.flatnonzero(source_weight), np.ones(self.edges.size), self.metric
        return Pairs(
            sources,
            source_weight,
            ones,
            0 * ones,
            unordered,
            metric.slack,
            metric.nearest,
            with_harmonic=harmonic,
        )


@dataclass(frozen=True, eq=False)
class _Walks:
    """Where links cost 0, flows need the `stepped` costs, and distances a walk under the `true` ones."""

    stepped: Walk | FoldedWalk
    true: Walk | FoldedWalk | None

    def totals(self, pairs: Pairs) -> Totals:
        found = [walk(part) for walk, part in self._passes(pairs)]
        return found[-1]._replace(flow=found[0].flow)

    def work(self, parts: list[Pairs], bound: float) -> Work:
        """Try the first of these like parts, unless their `bound` in core-seconds is too small to matter."""
        if bound <= WORTH_A_NOTICE:
            return Work(bound, bound)
        trials = [walk.trial(pairs) for walk, pairs in self._passes(parts[0])]
        return Work(*np.sum(trials, axis=0) * len(parts))

    def _passes(self, pairs: Pairs) -> list[tuple[Walk | FoldedWalk, Pairs]]:
        if self.true is None:
            return [(self.stepped, pairs)]
        flows_alone = pairs._replace(with_distances=False, with_harmonic=False)
        return [(self.stepped, flows_alone), (self.true, pairs._replace(with_flows=False))]

"""A network's efficiency, the sum of 1 / distance, after each of many failures."""

import math
from collections.abc import Iterable, Iterator

from rankagg_graph.model.arrays import Floats
from rankagg_graph.runtime.parallel import interruptible
from rankagg_graph.shortest_paths._gates import SHARE_WITHOUT_FLOWS
from rankagg_graph.shortest_paths.engine import Engine
from rankagg_graph.shortest_paths.metric import Metric
from rankagg_graph.shortest_paths.pairs import Pairs
from rankagg_graph.shortest_paths.search import NearbySearch

_MOST_PAIRS_ON_ONE_THREAD = 2e8
_SECONDS_AN_ARC = 200e-9  # Of a search, and doubled: one that gives up has lost its time.


class HarmonicSums:
    """Sums over the ordered pairs that start at the sources of `pairs`. Threads may share it.

    A sum that `is_small` runs on the caller's thread, and any other on all cores.
    """

    def __init__(self, engine: Engine, metric: Metric, pairs: Pairs) -> None:
        self._engine, self._metric, self._pairs = engine, metric, pairs
        self._search, size = NearbySearch(engine.edges), engine.edges.size
        self.is_small = bool(engine.plan) and len(pairs.sources) * size <= _MOST_PAIRS_ON_ONE_THREAD
        self._numbered = engine.plan and engine.plan.numbered(pairs)
        whole = SHARE_WITHOUT_FLOWS * engine.core_seconds(unordered=pairs.unordered)
        self.core_seconds = whole * len(pairs.sources) / size + engine.setup_seconds

    def under(self, costs: Floats) -> float:
        """`costs` are the edges', in the network's own unit. A failed edge costs infinity."""
        engine, metric = self._engine, self._metric
        if self.is_small and engine.plan and self._numbered:
            return engine.plan.harmonic_sum(engine.edges, costs / metric.unit, self._numbered) / metric.unit
        return float(engine.walk(costs / metric.unit, metric.slack)(self._pairs).harmonic.sum()) / metric.unit

    def as_it_heals(self, states: Iterable[Floats]) -> Iterator[float]:
        """Sum under each set of costs, the most broken first. Searches serve until the pieces grow large."""
        is_shattered = True
        for costs in states:
            total = self._by_search(costs) if is_shattered else math.nan
            is_shattered = not math.isnan(total)
            yield total if is_shattered else self.under(costs)

    def _by_search(self, costs: Floats) -> float:
        unit, most_arcs = self._metric.unit, self.core_seconds / _SECONDS_AN_ARC
        return interruptible(lambda: self._search.harmonic_sum(costs / unit, self._pairs, most_arcs)) / unit

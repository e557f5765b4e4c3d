"""The choice between elimination and search, and what each would cost."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rankagg_graph.model.arrays import Floats, Ints
from rankagg_graph.model.edges import Edges
from rankagg_graph.runtime.notices import announce_spread
from rankagg_graph.shortest_paths._gates import steps_of
from rankagg_graph.shortest_paths._lanes import WIDTH
from rankagg_graph.shortest_paths.elimination import Elimination, Shortcuts, eliminate
from rankagg_graph.shortest_paths.pairs import Pairs, Totals
from rankagg_graph.shortest_paths.search import clock_searches, totals_by_search
from rankagg_graph.shortest_paths.trials import Work, clocked

# In seconds of one core of the benchmark machine. They are fixed, so that the choice between
# exact work and a sample is the same on every machine.
_SWEEP_STEP = 0.15e-9
_SEARCH_STEP = 3e-9
_TRIANGLE_STEP, _SHORTCUT_STEP = 3e-9, 75e-9
_MOST_SEARCHES = 65_536  # More than these would be sampled, so they justify no more elimination.
_TRIAL_SEARCHES = 48


@dataclass(frozen=True, eq=False)
class Walk:
    """One network under one set of costs. Called with pairs, it gives their totals."""

    edges: Edges
    costs: Floats
    shortcuts: Shortcuts | None

    def __call__(self, pairs: Pairs) -> Totals:
        """The search steps in where there is no elimination, or where path counts overflow."""
        if self.shortcuts:
            if totals := self.shortcuts.walk(pairs):
                return totals
            announce_spread("Counting shortest paths again, in logarithms", self._search_seconds(pairs))
        return totals_by_search(self.edges, self.costs, pairs)

    def trial(self, pairs: Pairs) -> Work:
        """Do a small part of the walk, since only that tells how well lanes merge and fit the caches."""
        if not self.shortcuts:
            tried = pairs.sources[:: len(pairs.sources) // _TRIAL_SEARCHES + 1]
            seconds = clock_searches(self.edges, self.costs, pairs, tried)
            return Work(self._search_seconds(pairs), seconds * len(pairs.sources) / len(tried))
        sweeper = self.shortcuts.sweeper(pairs)
        parts = sweeper.parts()
        middle = parts[len(parts) // 2]
        (_, steps), seconds = clocked(sweeper.run, middle)
        scale = len(pairs.sources) / len(middle)
        return Work(_SWEEP_STEP * WIDTH * steps * scale, seconds * scale)

    def _search_seconds(self, pairs: Pairs) -> float:
        return _SEARCH_STEP * _search_steps(self.edges) * len(pairs.sources) / self.edges.size


class Engine:
    """Walks one network's shortest paths, under any costs, on one elimination."""

    def __init__(self, edges: Edges) -> None:
        self.edges = edges

    @cached_property
    def plan(self) -> Elimination | None:
        """None where eliminating would cost more than a small part of what the searches do."""
        share = min(1, _MOST_SEARCHES / self.edges.size)
        return eliminate(self.edges, budget=1e6 + share * _search_steps(self.edges) / 16)

    def walk(self, costs: Floats, slack: float, *, backwards: bool = False) -> Walk:
        edges = self.edges.reversed() if backwards else self.edges
        return Walk(edges, costs, Shortcuts(self.plan, edges, costs, slack) if self.plan else None)

    def core_seconds(self, *, unordered: bool) -> float:
        """Of a walk from every source, if no lanes merge."""
        if self.plan is None:
            return _SEARCH_STEP * _search_steps(self.edges)
        steps = steps_of(np.diff(self.plan.start))[self.plan.number]
        return _SWEEP_STEP * _dot(self.edges.component_size, steps) / (2 if unordered else 1)

    @property
    def setup_seconds(self) -> float:
        """Of giving the shortcuts their lengths, which every set of costs needs anew."""
        shortcuts = np.diff(self.plan.start) if self.plan else np.zeros(0)
        return _dot(shortcuts, _TRIANGLE_STEP * shortcuts / 2 + _SHORTCUT_STEP)


def _search_steps(edges: Edges) -> float:
    return _dot(edges.component_size, np.diff(edges.neighbours.indptr) + 10.0)


def _dot(counts: Floats | Ints, values: Floats) -> float:
    """Not by BLAS, whose threads would go on spinning and take the cores from the sweep."""
    return float((counts * values).sum())

"""The sweep as tasks: how the sources are cut into parts, and the memory that a part gets."""

from dataclasses import dataclass

import numpy as np

from rankagg_graph.model.arrays import Ints
from rankagg_graph.shortest_paths._classes import classes_bytes, classes_for
from rankagg_graph.shortest_paths._gates import Gates, no_gates
from rankagg_graph.shortest_paths._scratch import TightArcs, Tree, scratch_bytes, scratch_for
from rankagg_graph.shortest_paths._sweep import Sweep, sweep
from rankagg_graph.shortest_paths.pairs import Pairs, Totals, no_totals, parts_of, totals_bytes

_MOST_IN_A_PART = 8192
_ENOUGH_TO_MERGE = 2048  # The more sources a part has, the more of them are alike.
_CLASSES_A_SOURCE = 48  # Each may take 600 bytes, of which the system commits what is used.


@dataclass(frozen=True, eq=False)
class Sweeper:
    """All that a thread or a worker needs for any part of one walk. Nodes go by their numbers in the tree."""

    tree: Tree
    up: TightArcs
    down: TightArcs
    gates: Gates | None
    pairs: Pairs

    def parts(self) -> list[Ints]:
        sources = self.pairs.sources
        even_count = 2 * max(len(sources) // (2 * _ENOUGH_TO_MERGE), 1)  # So that no core idles at the end.
        fewest = -(-len(sources) // even_count) if self.gates else 1
        return parts_of(sources, _MOST_IN_A_PART, fewest=fewest)

    def bytes_a_part(self) -> int:
        classes = classes_bytes(_CLASSES_A_SOURCE * len(self.parts()[0])) if self.gates else 0
        return scratch_bytes(self.tree) + classes + totals_bytes(self._flows, len(self.tree.depth))

    def totals(self, sources: Ints) -> Totals:
        return self.run(sources)[0]

    def run(self, sources: Ints) -> tuple[Totals, float]:
        """The totals from these sources, and the steps that they took."""
        size, steps, scratch = len(self.tree.depth), np.zeros(1), scratch_for(self.tree)
        pairs, totals = self.pairs._replace(sources=sources), no_totals(self._flows, size)

        def succeeds(gates: Gates, pairs: Pairs) -> bool:
            classes = classes_for(gates, 1 + _CLASSES_A_SOURCE * len(sources) * bool(len(gates.node)))
            return sweep(Sweep(self.tree, self.up, self.down, gates, pairs, scratch, classes, totals, steps))

        if self.gates and succeeds(self.gates, pairs._replace(with_harmonic=False)):
            if pairs.with_harmonic:
                succeeds(no_gates(size), pairs._replace(with_flows=False, with_distances=False))
        else:  # There are no gates, the classes overflowed, or two unlike lanes had one key.
            totals = no_totals(self._flows, size)
            succeeds(no_gates(size), pairs)
        return totals, float(steps[0])

    @property
    def _flows(self) -> int:
        return self.down.first_flow + len(self.down.head) if self.pairs.with_flows else 0

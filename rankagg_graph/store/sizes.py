"""How much goes into one transaction."""

from rankagg_graph.model.arrays import Ints

ONE_TRANSACTION = 400_000  # nodes and links
BATCH = 10_000  # nodes, or links. Neo4j commits small transactions faster.


def batches(rows: Ints) -> list[Ints]:
    return [rows[first : first + BATCH] for first in range(0, len(rows), BATCH)]

"""From scores to ranks."""

import numpy as np

from rankagg_graph.model.arrays import TIE_TOLERANCE, Floats, Ints


def tied_ranks(scores: Floats) -> Ints:
    """Rank 1 for the highest score. Scores that agree to 1e-10 relative share the best of their ranks."""
    order = np.argsort(-scores)
    ordered = scores[order]
    starts_group = np.ones(len(scores), dtype=bool)
    starts_group[1:] = ordered[:-1] - ordered[1:] > TIE_TOLERANCE * np.abs(ordered[:-1])
    ranks = np.empty(len(scores), dtype=np.int64)
    ranks[order] = np.maximum.accumulate(np.where(starts_group, np.arange(1, len(scores) + 1), 0))
    return ranks


def tied_ranks_of(rows: Ints | slice, scores: Floats) -> Ints:
    """Give the ranks of these rows alone. What scores less than all of them need not be sorted."""
    if isinstance(rows, slice):
        return tied_ranks(scores)[rows]
    rivals = np.flatnonzero(~(scores < scores[rows].min()))
    return tied_ranks(scores[rivals])[np.searchsorted(rivals, rows)]

"""Community labels that mean the same from one run to the next."""

import numpy as np
import pandas as pd

from rankagg_graph.model.arrays import Ints


def stable_labels(membership: Ints, previous: Ints | None = None, *, first_new: int = 1) -> Ints:
    """Label communities from 1, largest first; among equals, the one with the earliest member.

    `previous` holds each member's earlier label, or 0 for a newcomer. Labels then pass to the
    communities that hold most of their old members, and the rest get new ones, from `first_new`
    or from above the highest old label.
    """
    community = pd.factorize(membership)[0]
    sizes = np.bincount(community)
    labels = np.zeros(len(sizes), dtype=np.int64)
    if previous is not None:
        first_new = max(first_new, int(previous.max(initial=0)) + 1)
        pairs = np.column_stack([community, previous])[previous > 0]
        overlaps, shared = np.unique(pairs, axis=0, return_counts=True)
        taken = set()
        for new, old in overlaps[np.argsort(-shared, kind="stable")].tolist():
            if not labels[new] and old not in taken:
                labels[new] = old
                taken.add(old)
    largest_first = np.argsort(-sizes, kind="stable")
    unlabelled = largest_first[labels[largest_first] == 0]
    labels[unlabelled] = first_new + np.arange(len(unlabelled))
    return labels[community]

"""Communities in the similarity network."""

from collections.abc import Callable
from typing import Any

import igraph
import numpy as np
from numpy.typing import NDArray

from rankagg_graph.list_selection.indicators import weighted_row_sums
from rankagg_graph.list_selection.links import Links
from rankagg_graph.model.arrays import Floats, Ints
from rankagg_graph.runtime.memory import require_memory
from rankagg_graph.runtime.notices import announce
from rankagg_graph.runtime.seeding import seeded_igraph

COMMUNITY_METHODS: dict[str, Callable[[igraph.Graph, Floats], igraph.VertexClustering]] = {
    "walktrap": lambda graph, weights: graph.community_walktrap(weights).as_clustering(),
    "fastgreedy": lambda graph, weights: graph.community_fastgreedy(weights).as_clustering(),
    "label-propagation": lambda graph, weights: graph.community_label_propagation(weights),
    "infomap": lambda graph, weights: graph.community_infomap(weights),
    "leiden": lambda graph, weights: graph.community_leiden("modularity", weights, n_iterations=4),
}

_ALIKE = 1.2
_BYTES_A_LINK = 250
# Seconds of the benchmark machine: for each link, and for the merging methods, for each link and list.
_LINK_STEP, _MERGING_STEPS = 1.5e-6, {"walktrap": 5e-9, "fastgreedy": 2e-9}


def detect(links: Links, method: str, seed: int) -> Ints:
    """A community number for each list. One with no link is alone in its community."""
    if not len(links.ends):
        return np.arange(links.size)
    with seeded_igraph(seed):
        found = COMMUNITY_METHODS[method](igraph.Graph(links.size, links.ends), links.weights)
    return np.array(found.membership)


def announce_detection(job: str, links: Links, method: str, times: int = 1) -> None:
    """The paper's test links most pairs, which makes its network large."""
    count, merging = len(links.ends), _MERGING_STEPS.get(method, 0)
    job = f"{job} by {method} among {count:,} links"
    require_memory(_BYTES_A_LINK * count, job, "Use the default method, which keeps few links")
    seconds = times * count * (_LINK_STEP + merging * links.size)
    announce(job, seconds, "--communities leiden is quicker." if merging else "")


def adopt_strays(membership: Ints, links: Links) -> Ints:
    """Put each linked list that was left alone in the community of its strongest link."""
    membership = membership.copy()
    sizes = np.bincount(membership)
    loose = np.flatnonzero((sizes[membership[links.ends]] == 1).any(axis=1))
    for ends in links.ends[loose[np.argsort(-links.weights[loose], kind="stable")]]:
        stray, host = sorted(ends, key=lambda end: sizes[membership[end]])
        if sizes[membership[stray]] == 1:
            membership[stray] = membership[host]
            sizes[membership[host]] += 1
    return membership


def merge_alike(membership: Ints, tau: NDArray[Any]) -> Ints:
    """Join communities whose lists are hardly farther from each other's than from their own.

    A network of nearest neighbours cuts one large group into arbitrary parts, and this undoes that.
    """
    labels, sizes = np.unique(membership, return_counts=True)
    labels, sizes = labels[sizes > 1], sizes[sizes > 1].astype(np.float64)
    groups = [np.flatnonzero(membership == label) for label in labels]
    sums = np.empty((len(groups), len(groups)))
    for index, members in enumerate(groups):
        totals = weighted_row_sums(tau, members, np.ones(len(members)))
        totals[members] -= tau[members, members]
        sums[index] = np.bincount(membership, totals)[labels]
    membership = membership.copy()
    while len(labels) > 1:
        gaps = 1 - sums / (np.outer(sizes, sizes) - np.diag(sizes))
        # By size, since a small part was picked for being tight and understates its group's spread.
        within = np.maximum(gaps.diagonal(), 1e-12) * sizes
        ratios = gaps * np.add.outer(sizes, sizes) / np.add.outer(within, within)
        np.fill_diagonal(ratios, np.inf)
        kept, joined = divmod(int(ratios.argmin()), len(labels))
        if ratios[kept, joined] > _ALIKE:
            break
        membership[membership == labels[joined]] = labels[kept]
        sums[kept] += sums[joined]
        sums[:, kept] += sums[:, joined]
        sizes[kept] += sizes[joined]
        rest = np.arange(len(labels)) != joined
        labels, sizes, sums = labels[rest], sizes[rest], sums[np.ix_(rest, rest)]
    return membership

"""Communities in the similarity network."""

from collections.abc import Callable

import igraph
import numpy as np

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

_BYTES_A_LINK = 250
# Seconds of the benchmark machine: for each link, and for the merging methods, for each link and list.
_LINK_STEP, _MERGING_STEPS = 1.5e-6, {"walktrap": 8e-9, "fastgreedy": 2e-9}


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

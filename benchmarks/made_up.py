"""Seeded inputs of any size, which nothing has been tuned to."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial import Delaunay


def supply_network(size, seed=0):
    """Links and nodes: scattered places, their shortest tree, and a fifth of the other near pairs."""
    random = np.random.default_rng(seed)
    places = random.random((size, 2))
    start, far = Delaunay(places).vertex_neighbor_vertices
    near = np.repeat(np.arange(size), np.diff(start))
    near, far = near[near < far], far[near < far]
    lengths = 100 * size**0.5 * np.hypot(*(places[near] - places[far]).T)
    tree = minimum_spanning_tree(sparse.csr_array((lengths, (near, far)), shape=(size, size)))
    kept = (tree[near, far] > 0) | ((random.random(len(near)) < 0.2) & (lengths < 150))
    links = pd.DataFrame({"source": near, "target": far, "length": lengths.round(1) + 0.1})[kept]
    longitude, latitude = (places * size**0.5 / 1000 + (9, 48)).T.round(6)
    supply = np.arange(size) < 2 + size // 500
    demand = random.exponential(size=size).round(2)
    return links, pd.DataFrame(
        {"id": range(size), "lon": longitude, "lat": latitude, "supply": supply * 1, "demand": demand}
    )


def scored_lists(count, items, seed=0):
    """A row of scores for each list: five schools of thought, and noise."""
    random = np.random.default_rng(seed)
    scores = random.normal(size=(5, items))[np.arange(count) % 5] + random.normal(size=(count, items)) / 2
    names = pd.Index([f"list {number}" for number in range(count)], name="list")
    return pd.DataFrame(np.exp(scores).round(4), names).add_prefix("item ")

"""Where to draw each node: at its own coordinates, or by a layout that keeps hop distances."""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import connected_components, dijkstra

from rankagg_graph.model.arrays import Floats, Ints
from rankagg_graph.model.network import Network
from rankagg_graph.runtime.kernels import inline, kernel

_PIVOT_TERMS = 1_500_000
_FEWEST_PIVOTS, _MOST_PIVOTS = 24, 150
_ROUNDS = 30
_LAST_STEP = 0.05
_GAP = 1.5
_PAGE_SHAPE = 1.5


def node_positions(network: Network) -> tuple[Floats, Floats]:
    """A finite x and y for each node, the same on every call.

    Where some nodes have coordinates, the rest go near their neighbours. Where none has, a link is
    about 1 long, and the components are packed in rows.
    """
    points = own_points(network)
    placed = np.isfinite(points).all(axis=1)
    if not placed.all():
        graph = _drawn_links(network)
        points = _filled_in(points, np.flatnonzero(placed), graph) if placed.any() else _laid_out(graph)
    return points[:, 0].copy(), points[:, 1].copy()


def count_placed(network: Network) -> int:
    """How many nodes have coordinates of their own."""
    return int(np.isfinite(own_points(network)).all(axis=1).sum())


def own_points(network: Network) -> Floats:
    numbers = network.nodes.reindex(columns=["x", "y"]).apply(pd.to_numeric, errors="coerce")
    return np.array(numbers.to_numpy(np.float64, na_value=np.nan))


def _drawn_links(network: Network) -> csr_array:
    """A closed link still holds its ends together on a map."""
    source, target = (end[network.ends[0] != network.ends[1]] for end in network.ends)
    links = coo_array((np.ones(len(source)), (source, target)), shape=(network.size,) * 2)
    return csr_array((links + links.T).astype(bool).astype(np.float64))


def _filled_in(points: Floats, placed: Ints, graph: csr_array) -> Floats:
    """Put each other node beside its nearest placed node, or in the map's corner if it reaches none."""
    hops, _, nearest = dijkstra(graph, indices=placed, min_only=True, return_predecessors=True)
    step = (np.ptp(points[placed], axis=0).max() or 1e-3) / (10 * np.sqrt(len(points)))
    near, apart = np.flatnonzero(np.isfinite(hops) & (hops > 0)), np.flatnonzero(np.isinf(hops))
    angle = np.random.default_rng(0).uniform(0, 2 * np.pi, len(near))
    offset = step * np.sqrt(hops[near, None]) * np.column_stack([np.cos(angle), np.sin(angle)])
    points[near] = points[nearest[near]] + offset
    if len(apart):
        drawing = _laid_out(graph[apart][:, apart])
        points[apart] = points[placed].min(axis=0) + step * (drawing - drawing.min(axis=0) - _GAP)
    return points


def _laid_out(graph: csr_array) -> Floats:
    """Stress minimised by stochastic descent, with a few pivots standing in for all distant nodes."""
    random = np.random.default_rng(0)
    component = connected_components(graph, directed=False)[1].astype(np.int64)
    pivots, hops = _pivots(graph, component)
    share = np.bincount(component)[component] / hops.shape[1]
    tail, head = (end.astype(np.int64) for end in graph.nonzero())
    points = random.uniform(size=(len(component), 2))
    for step in np.geomspace(max(hops.max(), 1) ** 2, _LAST_STEP, _ROUNDS):
        _follow_pivots(points, pivots, hops, share, random.permutation(hops.shape[1]), step)
        _follow_links(points, tail, head, random.permutation(len(tail)), min(step, 1) / 2)
    return _packed(_levelled(points, component), component)


def _pivots(graph: csr_array, component: Ints) -> tuple[Ints, Floats]:
    """Each node's pivots, and its hops to them. A component's next pivot is farthest from those before."""
    size, sizes = len(component), np.bincount(component)
    count = min(int(np.clip(_PIVOT_TERMS // size, _FEWEST_PIVOTS, _MOST_PIVOTS)), sizes.max())
    pivots, hops = np.empty((size, count), np.int64), np.empty((size, count))
    to_nearest = np.full(size, np.inf)
    for column in range(count):
        chosen = np.lexsort((to_nearest, component))[np.cumsum(sizes) - 1]
        pivots[:, column] = chosen[component]
        hops[:, column] = dijkstra(graph, indices=chosen, min_only=True)
        to_nearest = np.minimum(to_nearest, hops[:, column])
    return pivots, hops


@kernel
def _follow_pivots(
    points: Floats, pivots: Ints, hops: Floats, share: Floats, order: Ints, step: float
) -> None:
    """A pivot pulls for the nodes around it, up to its `share` of the component."""
    for node in range(len(points)):
        for column in order:
            distance = hops[node, column]
            if distance > 0:
                weight = max(1.0, min(share[node], distance / 2)) / distance**2
                _move(points, node, pivots[node, column], distance, min(weight * step, 1.0) / 2)


@kernel
def _follow_links(points: Floats, tail: Ints, head: Ints, order: Ints, pull: float) -> None:
    for link in order:
        _move(points, tail[link], head[link], 1.0, pull)


@inline
def _move(points: Floats, node: int, other: int, distance: float, pull: float) -> None:
    """Take `node` the share `pull` of the way to standing at `distance` from `other`."""
    dx, dy = points[node, 0] - points[other, 0], points[node, 1] - points[other, 1]
    change = pull * (distance / (np.sqrt(dx * dx + dy * dy) + 1e-9) - 1)
    points[node, 0] += change * dx
    points[node, 1] += change * dy


def _levelled(points: Floats, component: Ints) -> Floats:
    """Turn each component so that its long side is level, as screens are wide."""
    place = pd.Series(points[:, 0] + 1j * points[:, 1])
    place -= place.groupby(component).transform("sum") / np.bincount(component)[component]
    tilt = np.angle((place**2).groupby(component).transform("sum").to_numpy()) / 2
    turned = place.to_numpy() * np.exp(-1j * tilt)
    return np.column_stack([turned.real, turned.imag])


def _packed(points: Floats, component: Ints) -> Floats:
    """Components in rows from the top left, the tallest first."""
    groups = pd.DataFrame(points).groupby(component)
    low, high = groups.min().to_numpy(), groups.max().to_numpy()
    width, height = (high - low + _GAP).T
    page_width = max(width.max(), np.sqrt(_PAGE_SHAPE * width @ height))
    top_left = np.empty_like(low)
    x = y = row_height = 0.0
    for index in np.argsort(-height, kind="stable"):
        if x + width[index] > page_width:
            x, y, row_height = 0.0, y - row_height, 0.0
        top_left[index] = x, y
        x, row_height = x + width[index], max(row_height, height[index])
    shift: Floats = top_left - np.column_stack([low[:, 0], high[:, 1]])
    return points + shift[component]

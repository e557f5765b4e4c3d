"""What the web map must know of an edition before it draws."""

from typing import Any

import numpy as np

from rankagg_graph.model.arrays import Ints
from rankagg_graph.service.edition import Edition
from rankagg_graph.service.places import map_degrees
from rankagg_graph.service.ranking import Ranking

_CLASS_SHARES = (0.5, 0.2, 0.05, 0.01)  # Each colour is for this top share.


def drawn_bounds(edition: Edition) -> list[float]:
    """West, south, east and north."""
    left, top, right, bottom = edition.drawing.places.bounds or (0, 0, 1, 1)
    return list(map_degrees(np.array([[left, bottom], [right, top]])).ravel().tolist())


def drawn_positions(edition: Edition, nodes: Ints) -> list[list[float]]:
    """NaN for a node that the map does not show."""
    return list(map_degrees(edition.drawing.places.points[nodes]).tolist())


def colour_scales(edition: Edition) -> dict[str, dict[str, Any]]:
    """For each measure, the values at which the colours of nodes and of links change."""
    return {
        name: {"nodes": _breaks(edition.nodes, name), "links": _breaks(edition.links, name)}
        for name in edition.nodes.amounts
    }


def _breaks(ranking: Ranking, measure: str) -> list[float] | None:
    """A value belongs to the class of the last break that it exceeds, so a mass of ties stays pale."""
    if measure not in ranking.scores or not len(values := ranking.scores[measure].dropna()):
        return None
    return list(np.quantile(values.to_numpy(float), 1 - np.array(_CLASS_SHARES), method="lower").tolist())

"""A ranked network as one GeoJSON collection, in WGS 84 as the standard demands."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np
import orjson
import pandas as pd

from rankagg_graph.errors import InputError
from rankagg_graph.formats.tables.columns import EXPORT_NOTE, plainly_typed, python_rows, with_columns
from rankagg_graph.geometry.crs import to_wgs84
from rankagg_graph.model.layers import Layers
from rankagg_graph.runtime.extras import needs_extra

with needs_extra("gis", "Writing GeoJSON"):
    import shapely

    from rankagg_graph.geometry.shapes import Shapes, link_shapes, point_shapes

_DECIMALS = 9  # A tenth of a millimetre.


def write_geojson(path: Path, layers: Layers) -> None:
    """Links come first, so that a viewer draws the nodes on top."""
    points, lines = point_shapes(layers.nodes), link_shapes(layers)
    if shapely.is_missing(points).all() and shapely.is_missing(lines).all():
        raise InputError("GeoJSON needs coordinates. Give the nodes x and y with --nodes, and their --crs.")
    if not layers.crs:
        raise InputError(
            "GeoJSON is in longitude and latitude, and the network states no CRS to convert from. "
            "Give --crs, such as --crs EPSG:32633, or write a GeoPackage."
        )
    links = layers.links.drop(columns="geometry", errors="ignore")
    nodes = layers.nodes.drop(columns=["x", "y"], errors="ignore")
    features = chain(
        _features(links, "directed link" if layers.directed else "link", _in_degrees(lines, layers.crs)),
        _features(nodes, "node", _in_degrees(points, layers.crs)),
    )
    with path.open("wb") as file:
        file.write(b'{"type": "FeatureCollection", "features": [')
        file.writelines((b",\n" if number else b"\n") + feature for number, feature in enumerate(features))
        file.write(b"\n]}\n")


def _in_degrees(shapes: Shapes, crs: str) -> Shapes:
    points = shapely.get_coordinates(shapes)
    degrees = np.column_stack(to_wgs84(points[:, 0], points[:, 1], crs)).round(_DECIMALS)
    return np.asarray(shapely.set_coordinates(shapes.copy(), degrees))


def _features(table: pd.DataFrame, kind: str, shapes: Shapes) -> Iterator[bytes]:
    """JSON has no infinity, so that becomes null."""
    table = plainly_typed(with_columns(table, {EXPORT_NOTE: kind}))
    names = list(table.columns)
    for row, shape in zip(python_rows(table), shapely.to_geojson(shapes), strict=True):
        geometry, properties = shape and orjson.Fragment(shape), dict(zip(names, row, strict=True))
        yield orjson.dumps({"type": "Feature", "geometry": geometry, "properties": properties})

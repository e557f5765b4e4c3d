"""A ranked network as GraphML. NetworkX and igraph would reorder the ends of an undirected link."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rankagg_graph.formats.tables.columns import plainly_typed
from rankagg_graph.formats.writers.xml_columns import ENTITIES, element, in_strips, replaced, texts_of
from rankagg_graph.model.layers import Layers
from rankagg_graph.runtime.extras import needs_extra

_TYPE_NAMES = {"boolean": "boolean", "Int64": "long", "float64": "double", "string": "string"}
_NOT_IN_XML = "[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"
_ESCAPES = ENTITIES | {'"': "&quot;", "\t": "&#9;", "\n": "&#10;", "\r": "&#13;"}


def write_graphml(path: Path, layers: Layers) -> None:
    """Geometry is written as WKT and the CRS as the graph's `crs`, as OSMnx does."""
    links = layers.links
    if "geometry" in links:
        with needs_extra("gis", "Writing the links' geometry"):
            import shapely

            from rankagg_graph.geometry.shapes import from_wkb
        links = links.assign(geometry=shapely.to_wkt(from_wkb(links["geometry"]), rounding_precision=-1))
    with path.open("wb") as file:
        file.writelines(_document(layers, plainly_typed(layers.nodes), plainly_typed(links)))


def _document(layers: Layers, nodes: pd.DataFrame, links: pd.DataFrame) -> Iterator[bytes]:
    parts = (("node", nodes, ["id"]), ("edge", links, ["id", "source", "target"]))
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">',
        '<key id="crs" for="graph" attr.name="crs" attr.type="string"/>',
    ]
    for tag, table, own in parts:
        for number, (name, dtype) in enumerate(table.drop(columns=own).dtypes.items()):
            described = f'attr.name="{_text(str(name))}" attr.type="{_TYPE_NAMES[str(dtype)]}"'
            lines.append(f'<key id="{tag}{number}" for="{tag}" {described}/>')
    lines.append(f'<graph edgedefault="{"directed" if layers.directed else "undirected"}">')
    if layers.crs:
        lines.append(f'<data key="crs">{_text(layers.crs)}</data>')
    yield "".join(f"{line}\n" for line in lines).encode()
    for tag, table, own in parts:
        yield from in_strips(table, partial(_elements, tag, own))
    yield b"</graph>\n</graphml>\n"


def _elements(tag: str, own: list[str], table: pd.DataFrame) -> pa.Array:
    attributes = (element(f' {name}="', _texts(table[name]), '"') for name in own)
    data = (
        element(f'<data key="{tag}{number}">', _texts(values), "</data>")
        for number, (_, values) in enumerate(table.drop(columns=own).items())
    )
    return element(f"<{tag}", *attributes, ">", *data, f"</{tag}>\n")


def _texts(values: "pd.Series[Any]") -> pa.Array:
    if values.dtype != "string":
        return replaced(texts_of(values), {"inf": "Infinity"})
    texts = replaced(texts_of(values), _ESCAPES)
    return pc.replace_substring_regex(texts, _NOT_IN_XML, "\N{REPLACEMENT CHARACTER}")


def _text(text: str) -> str:
    return str(_texts(pd.Series([text], dtype="string"))[0])

"""Fetching the links among some nodes, sorted by id and with their ends looked up."""

from collections.abc import Sequence
from itertools import count
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rankagg_graph.model.arrays import Ints
from rankagg_graph.model.network import arrow_texts, places_among
from rankagg_graph.model.stored import StoredNetwork
from rankagg_graph.store.columns import as_arrays, fetch_parts, key_cuts, typed
from rankagg_graph.store.database import Database


def fetch_links(
    database: Database,
    stored: StoredNetwork,
    pieces: dict[str, str],
    node_ids: "pd.Index[str]",
    expressions: dict[str, str],
    members: Sequence[str] | None = None,
) -> tuple[pd.DataFrame, Ints]:
    """Give `source`, `target` and a column for each expression; then the ends as two rows of positions."""
    known = arrow_texts(node_ids)

    def convert(columns: list[list[Any]]) -> tuple[pa.Array, Ints, list[Any]]:
        """Text goes to Arrow while it is still in the cache."""
        ids, source, target, *values = columns
        ends = places_among(known, pa.array(source + target, known.type, from_pandas=True)).reshape(2, -1)
        return pa.array(ids, known.type), ends, as_arrays([ids, *values])

    wanted = [pieces["node_key"], pieces["target_key"], *expressions.values()]
    parts = list(fetch_parts(database, stored, pieces, wanted, members, key_cuts(node_ids), convert))
    keys, ends = pa.concat_arrays([part[0] for part in parts]), np.hstack([part[1] for part in parts])
    order = np.asarray(pc.sort_indices(keys), np.int64)
    order = order[ends.min(axis=0)[order] >= 0]  # Somebody may add a node and its link meanwhile.
    keys, ends = keys.take(order), ends.take(order, axis=1)
    ids, *values = (np.concatenate(each)[order] for each in zip(*(part[2] for part in parts), strict=True))

    index, (source, target) = pd.Index(ids, dtype=object, name="id"), node_ids.to_numpy(object)[ends]
    columns = {"source": source, "target": target, **dict(zip(expressions, values, strict=True))}
    table = {name: pd.Series(column, index, object, copy=False) for name, column in columns.items()}
    links = pd.DataFrame(table | {name: typed(table[name]) for name in expressions}, copy=False)
    if not pc.any(pc.equal(keys[1:], keys[:-1])).as_py():
        return links, ends
    links = links.set_axis(_numbered_twins(links))
    order = np.asarray(pc.sort_indices(arrow_texts(links.index)), np.int64)
    return links.take(order), ends.take(order, axis=1)


def _numbered_twins(links: pd.DataFrame) -> "pd.Index[str]":
    """Number parallel links with no key, as `a~b#1` and `a~b#2`, in the order of their values."""
    ids, rows = links.index.to_numpy(object, copy=True), np.flatnonzero(links.index.duplicated(keep=False))
    twins = links.iloc[rows].set_axis(rows).sort_values(list(links.columns), key=lambda each: each.map(str))
    numbers, taken = {key: count(1) for key in ids[rows]}, {*ids}
    for row, key in zip(twins.index, ids[twins.index], strict=True):
        ids[row] = next(id_ for number in numbers[key] if (id_ := f"{key}#{number}") not in taken)
    numbered: pd.Index[str] = pd.Index(ids, dtype=object, name="id")
    return numbered

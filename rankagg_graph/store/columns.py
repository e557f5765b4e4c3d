"""Fetching the values of Cypher expressions for all nodes, or all links, as whole columns."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import compress, pairwise
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rankagg_graph.model.stored import StoredNetwork
from rankagg_graph.runtime.parallel import in_threads, thread_count
from rankagg_graph.store.database import Database
from rankagg_graph.store.driver_errors import OutOfMemoryError
from rankagg_graph.store.statements import statement

T = TypeVar("T")

_FEWEST_IN_A_PART, _MOST_IN_A_PART = 5000, 160_000  # source nodes
_MOST_JOINS = 2  # Each part of a join reads the keys of all nodes again.
_PLAIN = ("floating", "integer", "mixed-integer-float", "boolean", "empty")


def fetch(
    database: Database,
    stored: StoredNetwork,
    pieces: dict[str, str],
    expressions: dict[str, str],
    members: Sequence[str] | None = None,
    cuts: Sequence[str] = (),
) -> pd.DataFrame:
    """Fetch a column for each expression, by key, in a type that every file format can hold."""
    table = fetch_as_stored(database, stored, pieces, expressions, members, cuts)
    return pd.DataFrame({name: typed(column) for name, column in table.items()}, table.index, copy=False)


def fetch_as_stored(
    database: Database,
    stored: StoredNetwork,
    pieces: dict[str, str],
    expressions: dict[str, str],
    members: Sequence[str] | None = None,
    cuts: Sequence[str] = (),
) -> pd.DataFrame:
    """Fetch each value as the driver gives it, with NaN for null. `cuts` split the source nodes' keys."""
    parts = fetch_parts(database, stored, pieces, expressions.values(), members, cuts, as_arrays)
    ids, *columns = map(np.concatenate, zip(*parts, strict=True))
    index = pd.Index(ids, dtype=object, name="id")
    return pd.DataFrame(dict(zip(expressions, columns, strict=True)), index, dtype=object, copy=False)


def fetch_parts(
    database: Database,
    stored: StoredNetwork,
    pieces: dict[str, str],
    expressions: Iterable[str],
    members: Sequence[str] | None,
    cuts: Sequence[str],
    convert: Callable[[list[list[Any]]], T],
) -> Iterator[T]:
    """Fetch the keys and a column for each expression, and `convert` each part on its own thread."""
    # `collect` drops nulls, which would shift one column against the others.
    values = [f"coalesce({pieces['key']}, '')", *(f"coalesce({each}, NaN)" for each in expressions)]
    if len(cuts) >= _MOST_JOINS:
        pieces = pieces | {"match": pieces["match_streaming"]}

    def fetch_part(keys: tuple[str | None, str | None]) -> T:
        given = {"members": members, "from": keys[0], "below": keys[1]}
        tests = [pieces["among_members"], f"{pieces['node_key']} >= $from", f"{pieces['node_key']} < $below"]
        conditions = " AND ".join(compress(tests, [value is not None for value in given.values()])) or "true"

        def read(name: str, columns: list[str]) -> list[Any]:
            text = statement(name, **pieces, conditions=conditions, columns=", ".join(columns))
            return [row["values"] for row in database.read(text, network=stored.name, **given)]

        try:
            [columns] = read("pull/columns", [f"collect({value})" for value in values])
        except OutOfMemoryError:
            rows = read("pull/rows", values)
            columns = [[row[place] for row in rows] for place in range(len(values))]
        return convert(columns)

    return in_threads(fetch_part, list(pairwise([None, *cuts, None])), label="Pulling")


def as_arrays(columns: list[list[Any]]) -> list[NDArray[np.object_]]:
    return [np.fromiter(column, object, len(column)) for column in columns]


def key_cuts(sorted_keys: "pd.Index[str]") -> list[str]:
    """Choose ranges of source nodes to fetch side by side, as the server runs a statement on one core."""
    size = len(sorted_keys)
    rounds = size // (thread_count() * _MOST_IN_A_PART) + 1
    parts = min(thread_count() * rounds, size // _FEWEST_IN_A_PART)
    return [sorted_keys[size * part // parts] for part in range(1, parts)]


def typed(column: "pd.Series[Any]") -> "pd.Series[Any]":
    """Turn dates, points, lists and mixtures into text."""
    kind = pd.api.types.infer_dtype(column.to_numpy())
    if kind in ("string", "bytes"):
        return column
    return column.infer_objects() if kind in _PLAIN else column.map(str, na_action="ignore")

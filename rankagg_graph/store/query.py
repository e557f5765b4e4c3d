"""Users' own read-only queries."""

from typing import Any

import neo4j
import pandas as pd
from neo4j.exceptions import ClientError
from neo4j.spatial import Point

from rankagg_graph.errors import InputError
from rankagg_graph.store.database import Database
from rankagg_graph.store.statements import examples

_DEFAULTS = {"limit": 10}


def run_query(database: Database, query: str, parameters: dict[str, Any]) -> pd.DataFrame:
    """`query` is Cypher, or the name of a ready query. Its transaction only reads, and never commits."""
    ready = examples()
    if query.isidentifier() and query not in ready:
        raise InputError(f"There is no ready query {query!r}. These are: {', '.join(ready)}.")
    text, parameters = ready.get(query, query), _DEFAULTS | parameters
    with database.session(neo4j.READ_ACCESS) as session:
        transaction = session.begin_transaction()
        try:
            if _kind(transaction, text, parameters) != "r":
                raise InputError("That query would change something, and rankagg query only reads.")
            result = transaction.run(text, parameters)
            rows = [[_plain(value) for value in record.data().values()] for record in result]
            return pd.DataFrame(rows, columns=list(result.keys()), dtype=object).apply(_typed)
        except ClientError as error:
            remedy = " Give each with --param NAME=VALUE." if "ParameterMissing" in (error.code or "") else ""
            raise InputError(f"Neo4j refused the query: {error.message}{remedy}") from error


def _kind(transaction: neo4j.Transaction, text: str, parameters: dict[str, Any]) -> str | None:
    return transaction.run(f"EXPLAIN {text}", parameters).consume().query_type


def _plain(value: Any) -> Any:
    if isinstance(value, Point):
        return list(value)
    if isinstance(value, dict):
        return {name: _plain(part) for name, part in value.items()}
    if hasattr(value, "iso_format"):
        return value.iso_format()
    if isinstance(value, list | tuple):
        return [_plain(part) for part in value]
    return f"<{len(value)} bytes>" if isinstance(value, bytes | bytearray) else value


def _typed(column: "pd.Series[Any]") -> "pd.Series[Any]":
    """Whole numbers stay whole beside a null."""
    return column.astype("Int64") if pd.api.types.infer_dtype(column) == "integer" else column.infer_objects()

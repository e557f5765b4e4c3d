"""Reading what was published. Readers go through the stored run, which is never changed."""

import pandas as pd

from rankagg_graph.errors import InputError
from rankagg_graph.model.scores import best_first, link_table, with_names
from rankagg_graph.model.stored import Run, StoredNetwork
from rankagg_graph.store.database import Database
from rankagg_graph.store.networks import read_network_whole
from rankagg_graph.store.publish import published_run
from rankagg_graph.store.pull import pull_names
from rankagg_graph.store.runs import run_table


def require_run(database: Database, stored: StoredNetwork, prefix: str | None) -> Run:
    if run := published_run(database, stored.name, prefix or stored.prefix):
        return run
    option = f" --prefix {prefix}" if prefix else ""
    raise InputError(
        f"{stored.name!r} has no published scores. Run: rankagg rank --network {stored.name}{option}"
    )


def published_top(
    database: Database, name: str, count: int, *, prefix: str | None = None, links: bool = False
) -> pd.DataFrame:
    """The best nodes or links of the published run; nodes with their names, if they have any."""
    return read_network_whole(database, name, lambda stored: _top(database, stored, count, prefix, links))


def _top(
    database: Database, stored: StoredNetwork, count: int, prefix: str | None, links: bool
) -> pd.DataFrame:
    run = require_run(database, stored, prefix)
    table = run_table(database, run, "links" if links else "nodes")
    if links:
        ids, ends = run_table(database, run, "nodes").index, run_table(database, run, "link_model")
        return link_table(
            table, pd.DataFrame({end: ids[ends[end]] for end in ("source", "target")}, table.index)
        )[:count]
    top = best_first(table)[:count]
    return with_names(top, pull_names(database, stored, top.index.tolist()))

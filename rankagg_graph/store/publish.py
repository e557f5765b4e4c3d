"""Writing a run's scores as properties, all or nothing. Callers hold the network's lock.

A run is stored and announced, its properties are written, and the pointer moves last. The pointer has
a transaction to itself, because a reader can see part of a commit: the pointer, but not yet its run.
What is cut short after the announcement, `finish_publishing` completes.
"""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rankagg_graph.errors import InputError
from rankagg_graph.model.stored import Ranked, Run, StoredNetwork
from rankagg_graph.store.database import Database, OutOfMemoryError, Transaction
from rankagg_graph.store.packing import as_columns, as_list, positions
from rankagg_graph.store.patterns import assignments, column_values, for_links, for_nodes
from rankagg_graph.store.revisions import Revision
from rankagg_graph.store.runs import find_run, save_run, snapshot
from rankagg_graph.store.sizes import BATCH, ONE_TRANSACTION
from rankagg_graph.store.statements import quoted, statement

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Pointer:
    """The ids of the run that is published under a prefix, and of one that is on its way."""

    published: str | None
    publishing: str | None


def pointers(database: Database, network: str) -> dict[str, Pointer]:
    rows = database.read(statement("publish/pointers"), network=network)
    return {row["prefix"]: Pointer(row["published"], row["publishing"]) for row in rows}


def published_run(database: Database, network: str, prefix: str) -> Run | None:
    pointer = pointers(database, network).get(prefix)
    return find_run(database, network, pointer.published) if pointer and pointer.published else None


def publish(
    database: Database, stored: StoredNetwork, ranked: Ranked, run: Run, *, is_new: bool = True
) -> None:
    """`is_new` is False for a run that is stored already."""
    previous = published_run(database, stored.name, run.prefix)
    _refuse_overwriting(database, stored, run, previous)

    def announce(transaction: Transaction) -> None:
        Revision.of_network(database, stored.name).withdraw()
        transaction.run(statement("publish/announce"), network=stored.name, prefix=run.prefix, run=run.id)
        if is_new:
            save_run(transaction, run, ranked.network, ranked.scores)

    def at_once(transaction: Transaction) -> int:
        stamped = sum(step(transaction) for step in _steps(stored, ranked, run, previous, batch=None))
        announce(transaction)
        return stamped

    written = None
    if run.nodes + run.links <= ONE_TRANSACTION:
        with suppress(OutOfMemoryError):
            written = database.writing(at_once)
    if written is None:
        database.writing(announce)
        written = _in_batches(database, stored, ranked, run, previous)
    _point_at(database, stored, run)
    if (
        (missed := run.nodes + run.links * bool(run.link_columns) - written) > 0
        and is_new
        and not run.model_changed
    ):
        log.warning(
            "%d parallel links have no key of their own, so they carry no scores. See --link-key.", missed
        )


def unfinished_networks(database: Database) -> list[str]:
    return [row["network"] for row in database.read(statement("publish/unfinished"))]


def finish_publishing(database: Database, stored: StoredNetwork) -> None:
    """Wait for a killed writer's last commit, and complete any publish that it left half done."""
    Revision.of_network(database, stored.name).settle()
    for prefix, pointer in pointers(database, stored.name).items():
        if pointer.publishing:
            log.info("Finishing the interrupted publish of run %s.", pointer.publishing)
            run, previous = (
                find_run(database, stored.name, pointer.publishing),
                published_run(database, stored.name, prefix),
            )
            _in_batches(database, stored, snapshot(database, stored, run), run, previous)
            _point_at(database, stored, run)


def erase(database: Database, stored: StoredNetwork) -> None:
    """Remove every property that the network's runs published, and no other."""
    for pointer in pointers(database, stored.name).values():
        for run_id in filter(None, (pointer.published, pointer.publishing)):
            run = find_run(database, stored.name, run_id)
            for pieces, columns in (
                (for_nodes(stored), run.node_columns),
                (for_links(stored), run.link_columns),
            ):
                properties = ", ".join(
                    f"{pieces['entity']}.{quoted(name)}" for name in _names(run, (*columns, "run"))
                )
                text = statement(
                    "publish/erase", **pieces, stamp=quoted(f"{run.prefix}_run"), properties=properties
                )
                while columns and database.write(text, network=stored.name, batch=BATCH)[0]["deleted"]:
                    pass


def _in_batches(
    database: Database, stored: StoredNetwork, ranked: Ranked, run: Run, previous: Run | None
) -> int:
    return sum(database.writing(step) for step in _steps(stored, ranked, run, previous, batch=BATCH))


def _steps(
    stored: StoredNetwork, ranked: Ranked, run: Run, previous: Run | None, *, batch: int | None
) -> Iterator[Callable[[Transaction], int]]:
    """Stamp, and sweep what was not stamped. Each step counts what it stamped."""
    scores, ids = ranked.scores, ranked.network.nodes.index
    kinds = [
        (for_nodes(stored), scores.nodes, np.arange(len(ids)), previous.node_columns if previous else ()),
        (for_links(stored), scores.links, ranked.network.ends[0], previous.link_columns if previous else ()),
    ]
    for pieces, table, first_node, old_columns in kinds:
        if not (len(table.columns) or old_columns):
            continue
        table = table if len(table.columns) else table[:0]
        setting = assignments(
            pieces["entity"], column_values(_names(run, table.columns)), remove=_names(run, old_columns)
        )
        text = statement("publish/write", **pieces, assignments=setting, stamp=quoted(f"{run.prefix}_run"))
        if batch is None or not len(table):
            yield _writer(text, run, table, members=None)
            continue
        for first in range(0, len(ids), batch):
            rows = table[(first <= first_node) & (first_node < first + batch)]
            yield _writer(text, run, rows, members=as_list(ids[first : first + batch]))
        yield _writer(text, run, table[:0], members=None)


def _point_at(database: Database, stored: StoredNetwork, run: Run) -> None:
    is_main = run.prefix == stored.prefix
    with Revision.of_network(database, stored.name).changing():
        database.write(
            statement("publish/point"), network=stored.name, prefix=run.prefix, run=run.id, is_main=is_main
        )


def _writer(
    text: str, run: Run, table: pd.DataFrame, *, members: list[str] | None
) -> Callable[[Transaction], int]:
    def write(transaction: Transaction) -> int:
        values = {
            "positions": positions(table.index),
            "columns": as_columns(table),
        }
        rows = transaction.run(
            text, network=run.network, run=run.id, members=members, sweep=members is None, **values
        )
        return int(rows[0]["written"])

    return write


def _refuse_overwriting(database: Database, stored: StoredNetwork, run: Run, previous: Run | None) -> None:
    """A property that this prefix has not published before may be the user's, or another network's."""
    for pieces, kind in ((for_nodes(stored), "node_columns"), (for_links(stored), "link_columns")):
        columns, old_columns = getattr(run, kind), getattr(previous, kind, ())
        new = {*columns, *["run"] * bool(columns and not old_columns)} - {*old_columns}
        text = statement("publish/in_use", **pieces)
        for row in database.read(text, network=stored.name, names=_names(run, new)) if new else []:
            raise InputError(
                f"{row['id']!r} has a property {row['name']} that no run of {stored.name!r} wrote. "
                "Publish under another --prefix, or remove that property."
            )


def _names(run: Run, columns: Iterable[str]) -> list[str]:
    return [f"{run.prefix}_{column}" for column in columns]

"""Writing a run's scores as properties, all or nothing. Callers hold the network's lock.

A run is stored and announced, its properties are written, and the pointer moves last. The pointer has
a transaction to itself, because a reader can see part of a commit: the pointer, but not yet its run.
What is cut short after the announcement, `finish_publishing` completes.
"""

import logging
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from rankagg_graph.errors import InputError
from rankagg_graph.model.stored import Ranked, Run, StoredNetwork
from rankagg_graph.store.database import Database, OutOfMemoryError, Transaction
from rankagg_graph.store.packing import as_columns, as_list
from rankagg_graph.store.patterns import assignments, column_values, for_links, for_nodes
from rankagg_graph.store.pull import pull_handles
from rankagg_graph.store.revisions import Revision
from rankagg_graph.store.runs import find_run, save_run, snapshot
from rankagg_graph.store.sizes import BATCH, ONE_TRANSACTION, batches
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
    writes = _writes(database, stored, ranked, run, previous)

    def announce(transaction: Transaction) -> None:
        Revision.of_network(database, stored.name).withdraw()
        transaction.run(statement("publish/announce"), network=stored.name, prefix=run.prefix, run=run.id)
        if is_new:
            save_run(transaction, run, ranked.network, ranked.scores)

    def at_once(transaction: Transaction) -> int:
        stamped = sum(write(transaction) for write in writes)
        announce(transaction)
        return stamped

    written = None
    if run.nodes + run.links <= ONE_TRANSACTION:
        with suppress(OutOfMemoryError):
            written = database.writing(at_once)
    if written is None:
        database.writing(announce)
        written = sum(database.writing_each(writes, label="Publishing"))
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
            writes = _writes(database, stored, snapshot(database, stored, run), run, previous)
            database.writing_each(writes, label="Publishing")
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


def _writes(
    database: Database, stored: StoredNetwork, ranked: Ranked, run: Run, previous: Run | None
) -> list[Callable[[Transaction], int]]:
    """Batches that stamp what has scores, and sweep what has only a stamp. Each counts what it stamps."""
    stamp, writes = f"{run.prefix}_run", []
    kinds = [(for_nodes(stored), ranked.scores.nodes, previous.node_columns if previous else ())]
    if run.link_columns or (previous and previous.link_columns):
        kinds.append((for_links(stored), ranked.scores.links, previous.link_columns if previous else ()))
    every = pull_handles(database, stored, stamp, links=len(kinds) > 1)
    for (pieces, table, old_columns), live in zip(kinds, every, strict=True):
        values = column_values(_names(run, table.columns))
        setting = assignments(pieces["entity"], values, remove=_names(run, old_columns))
        text = statement("publish/write", **pieces, assignments=setting, stamp=quoted(stamp))
        write = partial(_write, text=text, network=run.network)
        row = table.index.get_indexer(live.index) if len(table.columns) else np.full(len(live), -1)
        scored, stale = (
            np.flatnonzero(row >= 0),
            np.flatnonzero((row < 0) & live["is_stamped"].to_numpy(bool)),
        )
        writes += [partial(write, live.take(part), table.take(row[part]), run.id) for part in batches(scored)]
        writes += [partial(write, live.take(part), table[:0], None) for part in batches(stale)]
    return list(writes)


def _write(
    live: pd.DataFrame,
    scores: pd.DataFrame,
    run: str | None,
    transaction: Transaction,
    *,
    text: str,
    network: str,
) -> int:
    values = {"handles": as_list(live["handle"]), "keys": as_list(live.index), "columns": as_columns(scores)}
    return int(transaction.run(text, network=network, run=run, **values)[0]["written"])


def _point_at(database: Database, stored: StoredNetwork, run: Run) -> None:
    is_main = run.prefix == stored.prefix
    with Revision.of_network(database, stored.name).changing():
        database.write(
            statement("publish/point"), network=stored.name, prefix=run.prefix, run=run.id, is_main=is_main
        )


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

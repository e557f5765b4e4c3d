"""Writing a run's scores as properties, all or nothing. Callers hold the network's lock.

A run is stored and announced, its properties are written, and the pointer moves last. The pointer has
a transaction to itself, because a reader can see part of a commit: the pointer, but not yet its run.
What is cut short after the announcement, `finish_publishing` completes.
"""

import logging
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from rankagg_graph.errors import InputError
from rankagg_graph.model.arrays import Ints
from rankagg_graph.model.network import Entity, Network
from rankagg_graph.model.stored import Ranked, Run, StoredNetwork
from rankagg_graph.runtime.parallel import in_threads
from rankagg_graph.store.batches import Write, repeat_until_done, write_at_once, write_in_batches
from rankagg_graph.store.database import Database, Transaction
from rankagg_graph.store.packing import as_columns, as_list
from rankagg_graph.store.patterns import assignments, column_values, for_entity
from rankagg_graph.store.pull import pull_handles
from rankagg_graph.store.revisions import Revision
from rankagg_graph.store.runs import find_run, run_table, save_run, snapshot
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


def require_run(database: Database, stored: StoredNetwork, prefix: str | None) -> Run:
    if run := published_run(database, stored.name, prefix or stored.prefix):
        return run
    option = f" --prefix {prefix}" if prefix else ""
    raise InputError(
        f"{stored.name!r} has no published scores. Run: rankagg rank --network {stored.name}{option}"
    )


def publish(
    database: Database, stored: StoredNetwork, ranked: Ranked, run: Run, *, is_new: bool = True
) -> None:
    """Write the run's scores in place of the published ones. `is_new` is False for a run that is stored."""
    previous = published_run(database, stored.name, run.prefix)
    live = _live_entities(database, stored, ranked, run, previous)
    _refuse_overwriting(database, stored, run, previous, live)
    writes = _writes(stored, ranked, run, previous, live)

    def announce(transaction: Transaction) -> None:
        Revision.of_network(database, stored.name).withdraw()
        transaction.run(statement("publish/announce"), network=stored.name, prefix=run.prefix, run=run.id)
        if is_new:
            save_run(transaction, run, ranked.network, ranked.scores)

    if not write_at_once(database, writes, announce):
        database.writing(announce)
        write_in_batches(database, writes)
    _complete(database, stored, run, previous, live)


def finish_publishing(database: Database, stored: StoredNetwork) -> None:
    """Complete any publish that a killed writer left half done."""
    for prefix, pointer in pointers(database, stored.name).items():
        if pointer.publishing:
            log.info("Finishing the interrupted publish of run %s.", pointer.publishing)
            run = find_run(database, stored.name, pointer.publishing)
            ranked, previous = snapshot(database, stored, run), published_run(database, stored.name, prefix)
            live = _live_entities(database, stored, ranked, run, previous)
            write_in_batches(database, _writes(stored, ranked, run, previous, live))
            _complete(database, stored, run, previous, live)


def lacks_scores(database: Database, stored: StoredNetwork, run: Run, network: Network | None = None) -> bool:
    """Say whether anything that the run scored is without its properties now.

    Given the `network` as it is now, only what that still has is expected to carry them.
    """
    for entity in run.entities:
        expected = run.size(entity)
        if network:
            expected = int(
                run_table(database, run, f"{entity}s").index.isin(network.table(entity).index).sum()
            )
        text = statement("publish/count_stamped", **_pieces(stored, entity, run))
        if database.read(text, network=stored.name, run=run.id)[0]["stamped"] < expected:
            return True
    return False


def score_properties(database: Database, network: str, entity: Entity) -> list[str]:
    """List the properties that the network's runs have published on nodes, or on links."""
    return [name for run in _runs_on_the_graph(database, network) for name in run.properties(entity)]


def erase(database: Database, stored: StoredNetwork) -> None:
    """Remove every property that the network's runs published, and no other."""
    for run in _runs_on_the_graph(database, stored.name):
        for entity in run.entities:
            text = statement("publish/erase", **_pieces(stored, entity, run))
            repeat_until_done(database, text, network=stored.name)
        if stored.attached:
            _erase_strays(database, stored, run, run.entities)


def _runs_on_the_graph(database: Database, network: str) -> list[Run]:
    ids = [id_ for each in pointers(database, network).values() for id_ in (each.published, each.publishing)]
    return [find_run(database, network, id_) for id_ in ids if id_]


def _pieces(stored: StoredNetwork, entity: Entity, run: Run) -> dict[str, str]:
    pieces = for_entity(stored, entity)
    properties = ", ".join(f"{pieces['entity']}.{quoted(name)}" for name in run.properties(entity))
    return pieces | {"stamp": quoted(run.stamp), "properties": properties}


def _live_entities(
    database: Database, stored: StoredNetwork, ranked: Ranked, run: Run, previous: Run | None
) -> dict[Entity, pd.DataFrame]:
    """Fetch the handles of the nodes and, if either run scores them, of the links."""
    has_links = run.link_columns or (previous and previous.link_columns)
    tables = pull_handles(database, stored, run.stamp, ranked.network.links if has_links else None)
    return dict(zip(("node", "link"), tables, strict=False))


def _writes(
    stored: StoredNetwork, ranked: Ranked, run: Run, previous: Run | None, live: dict[Entity, pd.DataFrame]
) -> list[Write]:
    """Stamp what has scores, and sweep what has only a stamp."""
    writes = []
    for entity, handles in live.items():
        pieces = _pieces(stored, entity, run)
        scores = ranked.scores.nodes if entity == "node" else ranked.scores.links
        values = column_values(f"{run.prefix}_{column}" for column in scores.columns)
        old = [name for name in (previous.properties(entity) if previous else ()) if name != run.stamp]
        text = statement(
            "publish/write", **pieces, assignments=assignments(pieces["entity"], values, remove=old)
        )
        row = scores.index.get_indexer(handles.index) if len(scores.columns) else np.full(len(handles), -1)
        send = partial(_send, text, run, handles, scores, row)
        stale = (row < 0) & handles["is_stamped"].to_numpy(bool)
        writes += [Write("Publishing", np.flatnonzero(rows), send) for rows in (row >= 0, stale)]
    return writes


def _send(
    text: str,
    run: Run,
    live: pd.DataFrame,
    scores: pd.DataFrame,
    score_rows: Ints,
    transaction: Transaction,
    rows: Ints,
) -> None:
    """Write scores onto these live rows. If they have none, empty columns remove the old ones."""
    scored = score_rows[rows][score_rows[rows] >= 0]
    transaction.run(
        text,
        network=run.network,
        run=run.id if len(scored) else None,
        handles=as_list(live["handle"].take(rows)),
        keys=as_list(live["key"].take(rows)),
        columns=as_columns(scores.take(scored)),
    )


def _complete(
    database: Database,
    stored: StoredNetwork,
    run: Run,
    previous: Run | None,
    live: dict[Entity, pd.DataFrame],
) -> None:
    """Take the old scores off what has left an attached graph, and move the pointer."""
    if stored.attached and previous and previous.id != run.id:
        shrunk = [
            entity
            for entity in previous.entities
            if not run_table(database, previous, f"{entity}s").index.isin(_stamped_ids(live[entity])).all()
        ]
        _erase_strays(database, stored, previous, shrunk)
    is_main = run.prefix == stored.prefix
    with Revision.of_network(database, stored.name).changing():
        database.write(
            statement("publish/point"), network=stored.name, prefix=run.prefix, run=run.id, is_main=is_main
        )


def _stamped_ids(live: pd.DataFrame) -> "pd.Index[str]":
    return live.index[live["is_stamped"].to_numpy(bool)]


def _erase_strays(database: Database, stored: StoredNetwork, run: Run, entities: Iterable[Entity]) -> None:
    for entity in entities:
        repeat_until_done(
            database, statement("publish/erase_strays", **_pieces(stored, entity, run)), run=run.id
        )


def _refuse_overwriting(
    database: Database,
    stored: StoredNetwork,
    run: Run,
    previous: Run | None,
    live: dict[Entity, pd.DataFrame],
) -> None:
    """A property is ours only on what carries our stamp, and only if the last run wrote that column."""

    def in_use(entity: Entity) -> list[dict[str, Any]]:
        old = previous.properties(entity) if previous else []
        new = [name for name in run.properties(entity) if name not in old]
        if not new and live[entity]["is_stamped"].all():
            return []
        text = statement("publish/in_use", **_pieces(stored, entity, run))
        return database.read(text, network=stored.name, names=[*old, *new], new_names=new)

    for rows in in_threads(in_use, run.entities, label="Checking"):
        if rows:
            raise InputError(
                f"{rows[0]['id']!r} has a property {rows[0]['name']} that no run of {stored.name!r} wrote. "
                "Publish under another --prefix, or remove that property."
            )

"""What is remembered between runs: the order of publishing, retention, reports, and the file loaded last."""

from dataclasses import dataclass

from rankagg_graph.store.database import Database
from rankagg_graph.store.packing import restored
from rankagg_graph.store.statements import statement


@dataclass(frozen=True)
class Publication:
    """One prefix of a network.

    `earlier` has the ids of the runs that were published before, in that order, which a rollback makes
    differ from the order of their making. `reported` is the run that the last change report led up to.
    """

    published: str | None = None
    earlier: tuple[str, ...] = ()
    reported: str | None = None
    keep: int | None = None


def publication(database: Database, network: str, prefix: str) -> Publication:
    rows = database.read(statement("history/publication"), network=network, prefix=prefix)
    return restored(Publication, rows[0]) if rows else Publication()


def record_replacing(database: Database, network: str, prefix: str) -> None:
    """Call this before a publish. It does no harm if the publish then never happens."""
    database.write(statement("history/replacing"), network=network, prefix=prefix)


def record_retention(database: Database, network: str, prefix: str, keep: int) -> None:
    database.write(statement("history/note"), network=network, prefix=prefix, notes={"keep": keep})


def record_report(database: Database, network: str, prefix: str, run: str | None) -> None:
    database.write(statement("history/note"), network=network, prefix=prefix, notes={"reported": run})


def loaded_source(database: Database, network: str) -> str | None:
    """The fingerprint of the file that a job loaded, unless something else was loaded since."""
    rows = database.read(statement("history/source"), network=network)
    return rows[0]["source"] if rows else None


def record_source(database: Database, network: str, fingerprint: str) -> None:
    database.write(statement("history/set_source"), network=network, source=fingerprint)

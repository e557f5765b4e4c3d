"""Removing a network."""

from rankagg_graph.model.stored import StoredNetwork
from rankagg_graph.store.database import Database
from rankagg_graph.store.publish import erase
from rankagg_graph.store.revisions import Revision
from rankagg_graph.store.sizes import BATCH
from rankagg_graph.store.statements import statement


def drop_network(database: Database, stored: StoredNetwork) -> None:
    """A loaded network goes whole; an attached one loses only what was published on it.

    The network is hidden first, so a drop that is cut short leaves no half network to rank.
    """
    Revision.of_network(database, stored.name).withdraw()
    database.write(statement("networks/start_drop"), network=stored.name)
    if stored.attached:
        erase(database, stored)
    else:
        while database.write(statement("networks/delete_assets"), network=stored.name, batch=BATCH)[0][
            "deleted"
        ]:
            pass
    database.write(statement("networks/forget"), network=stored.name)

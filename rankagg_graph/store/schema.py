"""The store's format version and constraints."""

from rankagg_graph.errors import DatabaseError
from rankagg_graph.store.database import Database
from rankagg_graph.store.statements import quoted, statement

FORMAT = 1

_OWN_KEYS = {
    "RankaggStore": ("format",),
    "RankaggLock": ("name",),
    "RankaggNetwork": ("name",),
    "RankaggRun": ("id",),
    "RankaggCollection": ("name",),
}


def stored_format(database: Database) -> int | None:
    """None where rankagg-graph has stored nothing yet. A later format is refused."""
    found = max((row["format"] for row in database.read(statement("schema/format"))), default=None)
    if found is not None and found > FORMAT:
        raise DatabaseError(
            f"This database has format {found}, and this rankagg-graph reads up to {FORMAT}. "
            "Upgrade rankagg-graph."
        )
    return found


def prepare_for_writing(database: Database) -> None:
    if stored_format(database) is None:
        for label, key in _OWN_KEYS.items():
            require_unique(database, label, key)
        database.write(statement("schema/set_format"), format=FORMAT)


def require_unique(database: Database, label: str, key: tuple[str, ...]) -> None:
    text = statement(
        "schema/unique",
        name=quoted(f"rankagg_{label.removeprefix('Rankagg').lower()}_key"),
        label=quoted(label),
        key=", ".join(f"n.{quoted(name)}" for name in key),
    )
    try:
        database.write(text)
    except DatabaseError:
        database.write(text)  # `IF NOT EXISTS` fails for the loser of a race, and then finds it there.

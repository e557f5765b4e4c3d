"""The options that say what a network's columns mean, given for one that is already in the database."""

import logging
from dataclasses import fields, replace

from rankagg_graph.errors import InputError, examples
from rankagg_graph.formats.readers.attachments import with_attachments
from rankagg_graph.formats.readers.draft import ReadOptions
from rankagg_graph.model.assumptions import Assumptions
from rankagg_graph.model.network import Entity, Network
from rankagg_graph.model.stored import StoredNetwork
from rankagg_graph.store.database import Database
from rankagg_graph.store.pull import property_names, pull, with_properties

log = logging.getLogger(__name__)

_NOT_ABOUT_THE_FILE = {"crs", "trip_table", "valves", *(field.name for field in fields(Assumptions))}
FILE_OPTIONS = tuple(field.name for field in fields(ReadOptions) if field.name not in _NOT_ABOUT_THE_FILE)

_SPELLING = "Check its spelling and case."
_SINCE_THE_RUN = "The published run used it, and the model has changed since: rank again."

# What format 1 stored from each kind of model: node columns, link columns, and what it left out.
_FORMAT_1_MODELS = {
    "an EPANET": ({"kind", "demand", "supply"}, {"kind", "length", "diameter"}, "hydraulic simulation"),
    "a MATPOWER": ({"base_kv"}, {"reactance", "rate_a"}, "DC power flow"),
    "a pandapower": ({"vn_kv"}, {"kind", "impedance"}, "DC power flow"),
}


def as_read_with(stored: StoredNetwork, reading: ReadOptions) -> StoredNetwork:
    """Put these options in place of the stored ones. Trips of either form replace both forms."""
    if reading.closed and "=" in reading.closed:
        raise InputError(
            "--closed COL=VALUE is about a file. Here, name a property that is true on closed links."
        )
    assumptions, attachments = reading.applied_to(stored.assumptions), dict(stored.attachments)
    if reading.trip_table is not None:
        assumptions = replace(assumptions, trips=None)
    if reading.trips or reading.trip_table is not None:
        attachments.pop("trips", None)
    return replace(stored, assumptions=assumptions, attachments=attachments, crs=stored.crs or reading.crs)


def read_given_files(database: Database, stored: StoredNetwork, reading: ReadOptions) -> dict[str, bytes]:
    """Read `--trips FILE` and `--valves FILE` against the whole network, with its names and its drawing."""
    if reading.trip_table is None and reading.valves is None:
        return {}
    bare = pull(database, replace(stored, attachments={}))
    described = replace(with_properties(database, stored, bare, [stored.prefix]), findings=())
    network = with_attachments(described, reading)
    for kind in dict.fromkeys(finding.kind for finding in network.findings):
        log.warning("%s: %s", kind, examples(each.detail for each in network.findings if each.kind == kind))
    return network.attachments


def require_named_columns(
    database: Database,
    stored: StoredNetwork,
    network: Network,
    *,
    besides: Assumptions,
    of_a_run: bool = False,
) -> None:
    """Refuse an option that names a property which nothing in the pulled `network` has.

    The columns that `besides` names were checked when they were stored. Options `of_a_run` are
    repeated from the published one.
    """
    places: dict[Entity, list[str]] = {
        "node": [name for name in network.assumptions.node_columns if name not in besides.node_columns],
        "link": [name for name in network.assumptions.link_columns if name not in besides.link_columns],
    }
    for name in dict.fromkeys(places["node"] + places["link"]):
        entities = [entity for entity, names in places.items() if name in names]
        if not any(network.table(entity)[name].notna().any() for entity in entities):
            raise no_such_property(
                database, stored, name, entities, _SINCE_THE_RUN if of_a_run else _SPELLING
            )


def no_such_property(
    database: Database, stored: StoredNetwork, name: str, entities: list[Entity], advice: str = _SPELLING
) -> InputError:
    known = {each for entity in entities for each in property_names(database, stored, entity)}
    shown = sorted(each for each in known if not each.startswith(f"{stored.prefix}_"))
    return InputError(
        f"No {' or '.join(entities)} of {stored.name!r} has a property {name!r}. "
        f"{advice} They have: {examples(shown, 20) or 'none'}."
    )


def advise_loading_again(stored: StoredNetwork) -> None:
    """Say what a network that an earlier version stored from a simulator's file would gain."""
    if stored.format > 1 or stored.assumptions.reactance or stored.assumptions.outage_model:
        return
    for kind, (node_columns, link_columns, gain) in _FORMAT_1_MODELS.items():
        if node_columns <= {*stored.node_columns} and link_columns <= {*stored.link_columns}:
            log.warning(
                "An earlier version stored %r, so its failures are judged by connectivity alone. "
                "If it came from %s file, load that again to add %s.",
                stored.name,
                kind,
                gain,
            )
            return

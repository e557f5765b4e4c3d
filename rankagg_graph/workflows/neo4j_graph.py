"""A network in the database, as the graph of a command."""

import logging
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import TypeVar

import pandas as pd

from rankagg_graph.centrality.analysis import Analysis
from rankagg_graph.formats.readers.draft import ReadOptions
from rankagg_graph.model.network import Entity, Network
from rankagg_graph.model.stored import Ranked, StoredNetwork
from rankagg_graph.runtime.parallel import side_by_side
from rankagg_graph.store.database import Database
from rankagg_graph.store.locking import read_network_whole
from rankagg_graph.store.publish import pointers, published_run, require_run
from rankagg_graph.store.pull import with_labels, with_properties
from rankagg_graph.store.runs import snapshot
from rankagg_graph.workflows.graphs import DatabaseGraph
from rankagg_graph.workflows.ranking import read_analysis
from rankagg_graph.workflows.requests import Request
from rankagg_graph.workflows.staleness import has_same_premises, staleness

log = logging.getLogger(__name__)

T = TypeVar("T")


@dataclass(frozen=True)
class Neo4jGraph(DatabaseGraph):
    database: Database
    name: str

    def whole(self, read: Callable[[], T]) -> T:
        return self._read(lambda _: read())

    def _read(self, read: Callable[[StoredNetwork], T]) -> T:
        return read_network_whole(self.database, self.name, read)

    def analysis(self, request: Request) -> Analysis:
        return read_analysis(self.database, self.name, request)

    def published(self, request: Request, *, check_staleness: bool = True) -> Ranked | None:
        """Read the published run, unless there is none or the request makes choices of its own.

        A caller that does not `check_staleness` takes the run's options to the present model. So it gets
        no run whose options a later load has replaced.
        """
        crs = request.reading.crs
        # A DataFrame among the options cannot be compared.
        has_table = any(isinstance(value, pd.DataFrame) for value in vars(request.reading).values())
        if has_table or request != Request(ReadOptions(crs=crs), prefix=request.prefix):
            return None

        def read(stored: StoredNetwork) -> Ranked | None:
            if not (request.prefix or published_run(self.database, self.name, stored.prefix)):
                log.info("%r has no published scores, so this works on it in memory.", self.name)
                return None
            run = require_run(self.database, stored, request.prefix)
            if not (check_staleness or has_same_premises(stored, run)):
                log.warning(
                    "The model differs from what run %s saw, so this goes by the last load's options.", run.id
                )
                return None
            stale, ranked = side_by_side(
                lambda: staleness(self.database, stored, run) if check_staleness else None,
                lambda: snapshot(self.database, replace(stored, crs=stored.crs or crs), run),
            )
            return replace(ranked, stale=stale)

        return self._read(read)

    def labelled(self, network: Network, entities: Collection[Entity]) -> Network:
        """Join onto these nodes and links the `name` and the `kind` that they have now."""
        return self._read(lambda stored: with_labels(self.database, stored, network, entities=entities))

    def described(self, network: Network) -> Network:
        """Join onto these nodes and links the coordinates and other properties that they have now."""

        def read(stored: StoredNetwork) -> Network:
            prefixes = {stored.prefix, *pointers(self.database, self.name)}
            return with_properties(self.database, stored, network, prefixes)

        return self._read(read)

"""A network in the database, as the subject of a command."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from rankagg_graph.centrality.measures import Analysis
from rankagg_graph.formats.draft import ReadOptions
from rankagg_graph.model.network import Network
from rankagg_graph.model.stored import Ranked, StoredNetwork
from rankagg_graph.store.database import Database
from rankagg_graph.store.networks import require_network
from rankagg_graph.store.publish import pointers, published_run
from rankagg_graph.store.pull import pull_described, pull_names
from rankagg_graph.store.runs import snapshot
from rankagg_graph.workflows.published import require_run
from rankagg_graph.workflows.ranking import pull_analysis
from rankagg_graph.workflows.requests import Request
from rankagg_graph.workflows.subjects import Subject

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class StoredSubject(Subject):
    database: Database
    name: str

    @cached_property
    def stored(self) -> StoredNetwork:
        return require_network(self.database, self.name)

    def analysis(self, request: Request) -> Analysis:
        return pull_analysis(self.database, self.stored, request)

    def published(self, request: Request) -> Ranked | None:
        crs = request.reading.crs
        if request != Request(ReadOptions(crs=crs), prefix=request.prefix):
            return None
        if not (request.prefix or published_run(self.database, self.name, self.stored.prefix)):
            log.info("%r has no published scores, so this works on it in memory.", self.name)
            return None
        run = require_run(self.database, self.stored, request.prefix)
        return snapshot(self.database, replace(self.stored, crs=self.stored.crs or crs), run)

    def names(self, ids: Iterable[str]) -> pd.DataFrame:
        return pull_names(self.database, self.stored, list(ids))

    def described(self, network: Network) -> Network:
        """These nodes and links, with the coordinates and other properties that they have now."""
        live = pull_described(
            self.database, self.stored, {self.stored.prefix, *pointers(self.database, self.name)}
        )
        nodes, links = (
            own.join(other.drop(columns=own.columns, errors="ignore"))
            for own, other in ((network.nodes, live.nodes), (network.links, live.links))
        )
        return replace(network, nodes=nodes, links=links, findings=live.findings)

"""What a command works on: a file, a Python graph, or a network in the database."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import TypeVar

from rankagg_graph.centrality.analysis import Analysis
from rankagg_graph.errors import InputError
from rankagg_graph.formats.readers.networks import read_network
from rankagg_graph.model.network import ENTITIES, Entity, Network
from rankagg_graph.model.stored import Ranked
from rankagg_graph.outages.registry import refuse_idle_options
from rankagg_graph.scoring.scores import score_network
from rankagg_graph.scoring.weights import refuse_idle_measures
from rankagg_graph.workflows.requests import Request

log = logging.getLogger(__name__)

T = TypeVar("T")


class DatabaseGraph(ABC):
    """A stored network. Known here by its methods alone, so that a file never imports the driver."""

    @abstractmethod
    def whole(self, read: Callable[[], T]) -> T:
        """Several reads, all of one state of the network."""

    @abstractmethod
    def analysis(self, request: Request) -> Analysis: ...

    @abstractmethod
    def published(self, request: Request, *, check_staleness: bool = True) -> Ranked | None: ...

    @abstractmethod
    def described(self, network: Network) -> Network: ...

    @abstractmethod
    def labelled(self, network: Network, entities: Collection[Entity]) -> Network: ...


def read_whole(graph: object, read: Callable[[], T]) -> T:
    return graph.whole(read) if isinstance(graph, DatabaseGraph) else read()


def analysis_of(graph: object, request: Request) -> Analysis:
    """Take the network as it is now."""
    if isinstance(graph, DatabaseGraph):
        return graph.analysis(request)
    network = _read(graph, request)
    network.check()
    refuse_idle_options(network, request.given)
    log.info("%s", network.describe())
    return Analysis(network, settings=request.settings)


def ranking_of(
    graph: object,
    request: Request,
    *,
    entity: Entity | None = None,
    labelled: Collection[Entity] = (),
    described: bool = False,
) -> Ranked:
    """Take a stored network's published scores, unless the request asks for others. Nothing is published.

    `entity` says that only the nodes, or the links, are wanted. `labelled` brings a stored network's names
    for those entities too, and `described` its coordinates and all other properties.
    """

    def read() -> tuple[Ranked | Analysis, Network]:
        published = graph.published(request) if isinstance(graph, DatabaseGraph) else None
        found = published or analysis_of(graph, request)
        return found, with_labels(graph, found.network, labelled, described=described)

    found, network = read_whole(graph, read)
    if isinstance(found, Ranked):
        if found.stale:
            log.warning("%s", found.stale)
        return replace(found, network=network)
    settings = request.settings
    if entity:
        refuse_idle_measures(found, settings, entity)
        settings = replace(settings, links=entity == "link")
    return Ranked(network, score_network(found, settings, links_alone=entity == "link"))


def with_labels(
    graph: object, network: Network, entities: Collection[Entity] = ENTITIES, *, described: bool = False
) -> Network:
    """Add the names that a ranking does not pull or, if `described`, all other properties."""
    if not (isinstance(graph, DatabaseGraph) and (entities or described)):
        return network
    return graph.described(network) if described else graph.labelled(network, entities)


def described_network(graph: object, request: Request) -> Network:
    """Take the network as it is now, with all its properties. Its costs are not checked."""
    request.refuse(vars(request.settings), "This ranks nothing")
    if isinstance(graph, DatabaseGraph):
        return graph.whole(lambda: graph.described(graph.analysis(request).network))
    return _read(graph, request)


def _read(graph: object, request: Request) -> Network:
    if request.subgraph or request.prefix:
        raise InputError(
            "--where, --bbox, --around and --prefix work in the database. Load the file, and give --network."
        )
    return graph if isinstance(graph, Network) else read_network(graph, request.reading)

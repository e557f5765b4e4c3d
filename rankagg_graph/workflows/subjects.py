"""What a command works on: a file, a Python graph, or a network in the database."""

import logging
from abc import ABC, abstractmethod
from dataclasses import replace

from rankagg_graph.centrality.measures import Analysis
from rankagg_graph.errors import InputError
from rankagg_graph.formats.networks import read_network
from rankagg_graph.model.network import Network
from rankagg_graph.model.stored import Ranked
from rankagg_graph.scoring import score_network
from rankagg_graph.workflows.requests import Request

log = logging.getLogger(__name__)


class Subject(ABC):
    """A stored network. Known here by its methods alone, so that a file never imports the driver."""

    @abstractmethod
    def analysis(self, request: Request) -> Analysis: ...

    @abstractmethod
    def published(self, request: Request) -> Ranked | None: ...

    @abstractmethod
    def described(self, network: Network) -> Network: ...


def analysis_of(subject: object, request: Request) -> Analysis:
    """The network as it is now."""
    if isinstance(subject, Subject):
        return subject.analysis(request)
    if request.subgraph or request.prefix:
        raise InputError(
            "--where, --bbox, --around and --prefix work in the database. Load the file, and give --network."
        )
    network = read_network(subject, request.reading)
    network.check()
    log.info("%s", network.describe())
    return Analysis(network, settings=request.settings)


def ranking_of(subject: object, request: Request, *, described: bool = False) -> Ranked:
    """A stored network's published scores, unless the request asks for others. Nothing is published.

    `described` brings a stored network's coordinates and other properties too.
    """
    ranked = subject.published(request) if isinstance(subject, Subject) else None
    if ranked is None:
        analysis = analysis_of(subject, request)
        ranked = Ranked(analysis.network, score_network(analysis, request.settings))
    return (
        replace(ranked, network=subject.described(ranked.network))
        if described and isinstance(subject, Subject)
        else ranked
    )


def described_network(subject: object, request: Request) -> Network:
    """The network as it is now, with all its properties. Its costs are not checked."""
    if isinstance(subject, Subject):
        return subject.described(subject.analysis(request).network)
    return read_network(subject, request.reading)

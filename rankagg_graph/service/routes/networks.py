"""A network's scores, as JSON."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from rankagg_graph.service.queries import OfRun, Top
from rankagg_graph.service.replies import TheLibrary, edition_reply

router = APIRouter(prefix="/networks", tags=["networks"])


@router.get("/{network}/top")
def top(request: Request, library: TheLibrary, network: str, query: Annotated[Top, Query()]) -> Response:
    """The most critical nodes, or links."""
    edition = library.edition(network, query.run)
    return edition_reply(request, edition, edition.top_json(query.limit))


@router.get("/{network}/nodes/{node:path}")
def node(
    request: Request, library: TheLibrary, network: str, node: str, query: Annotated[OfRun, Query()]
) -> Response:
    """One node's rank, score and measures."""
    edition = library.edition(network, query.run)
    return edition_reply(request, edition, edition.node_json(node))

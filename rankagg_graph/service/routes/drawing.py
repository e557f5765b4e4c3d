"""Vector tiles, and what else a map needs."""

from typing import Annotated

from fastapi import APIRouter, Path, Query, Request, Response

from rankagg_graph.service.map_view import colour_scales, drawn_bounds, drawn_positions
from rankagg_graph.service.queries import OfNode, OfRun, Tile
from rankagg_graph.service.replies import TheLibrary, edition_reply
from rankagg_graph.service.tiles import DEEPEST_ZOOM

router = APIRouter(prefix="/networks/{network}", tags=["maps"])

_FIELD_TYPES = {"boolean": "Boolean", "string": "String"}


class VectorTile(Response):
    media_type = "application/vnd.mapbox-vector-tile"


@router.get("/tiles")
def tile_set(
    request: Request, library: TheLibrary, network: str, query: Annotated[OfRun, Query()]
) -> Response:
    """TileJSON 3.0. Unless `drawing` is "earth", the network is drawn on a plane and not at its place."""
    edition = library.edition(network, query.run)
    layers = [
        {
            "id": name,
            "fields": {key: _FIELD_TYPES.get(kind, "Number") for key, kind in part.records.types.items()},
        }
        for name, part in (("links", edition.links), ("nodes", edition.nodes))
    ]
    pin = f"?run={edition.run.id}" if query.run else ""
    content = {
        "tilejson": "3.0.0",
        "name": edition.stored.name,
        "tiles": [f"{request.base_url}networks/{edition.id}/tiles/{{z}}/{{x}}/{{y}}.mvt{pin}"],
        "minzoom": 0,
        "maxzoom": DEEPEST_ZOOM,
        "bounds": drawn_bounds(edition),
        "vector_layers": layers,
        "drawing": edition.drawing.kind,
        "scales": colour_scales(edition),
    }
    return edition_reply(request, edition, content)


@router.get("/tiles/{z}/{x}/{y}.mvt", response_class=VectorTile)
def tile(
    request: Request,
    library: TheLibrary,
    network: str,
    z: Annotated[int, Path(ge=0, le=DEEPEST_ZOOM)],
    x: Annotated[int, Path(ge=0)],
    y: Annotated[int, Path(ge=0)],
    query: Annotated[Tile, Query()],
) -> Response:
    """The layers `links` and `nodes`. A crowded tile keeps the most critical."""
    edition = library.edition(network, query.run)
    return edition_reply(request, edition, edition.tiles.tile(z, x, y, query.measure), VectorTile.media_type)


@router.get("/position")
def position(
    request: Request, library: TheLibrary, network: str, query: Annotated[OfNode, Query()]
) -> Response:
    """Where the tiles draw a node, and the name that they give it."""
    edition = library.edition(network, query.run)
    node = edition.nodes.positions([query.node])
    [point], [row] = drawn_positions(edition, node), edition.nodes.records.rows(node)
    return edition_reply(request, edition, {"position": point, "name": row.get("name")})

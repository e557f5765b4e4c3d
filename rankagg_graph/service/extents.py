"""The `bbox` and `datetime` parameters of OGC API Features."""

import math
from datetime import datetime

from rankagg_graph.service.lines import Box
from rankagg_graph.service.refusals import BadRequestError


def parse_bbox(text: str) -> tuple[Box, ...]:
    """One box, or two where it crosses the antimeridian. Heights are ignored, as features have none."""
    try:
        numbers = [float(number) for number in text.split(",")]
    except ValueError:
        numbers = []
    if len(numbers) not in (4, 6) or not all(map(math.isfinite, numbers)):
        raise BadRequestError("bbox takes west,south,east,north in degrees, or six numbers with heights.")
    half = len(numbers) // 2
    (west, south), (east, north) = numbers[:2], numbers[half : half + 2]
    if south > north:
        raise BadRequestError("The south of bbox is above its north. Give longitude first.")
    if west <= east:
        return ((west, south, east, north),)
    return (west, south, 180, north), (-180, south, east, north)


def check_datetime(text: str) -> None:
    try:
        moments = [datetime.fromisoformat(end.upper()) for end in text.split("/", 1) if end not in ("", "..")]
    except ValueError:
        moments = []
    if not moments:
        raise BadRequestError("datetime takes a moment such as 2026-01-31T12:00:00Z, or a period START/END.")

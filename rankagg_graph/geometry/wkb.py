"""Lines as well-known binary, for readers that do not need the GIS extra."""

import struct
from collections.abc import Sequence

_LITTLE_ENDIAN, _LINE_STRING = 1, 2


def line_wkb(points: Sequence[Sequence[float]]) -> bytes:
    flat = [value for point in points for value in point[:2]]
    return struct.pack(f"<BII{len(flat)}d", _LITTLE_ENDIAN, _LINE_STRING, len(points), *flat)

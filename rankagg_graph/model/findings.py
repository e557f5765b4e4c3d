"""Something about a network that its owner should look at."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    """`kind` is a short fixed phrase, such as "island"; `x` and `y` are in the network's CRS."""

    kind: str
    detail: str
    x: float | None = None
    y: float | None = None

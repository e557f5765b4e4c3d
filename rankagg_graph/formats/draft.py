"""What a format's reader hands over, and the options with which a network is read."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from rankagg_graph.formats.table import Table
from rankagg_graph.model.findings import Finding


@dataclass(frozen=True)
class ReadOptions:
    """The user's choices. None leaves a choice to the file."""

    cost: str | None = None
    strength: str | None = None
    hops: bool = False
    directed: bool | None = None
    fill_cost: float | None = None
    supply: str | None = None
    demand: str | None = None
    source: str | None = None
    target: str | None = None
    nodes: Path | pd.DataFrame | None = None
    crs: str | None = None
    layer: str | None = None
    tolerance: float | None = None
    tanks_supply: bool = False


@dataclass(frozen=True)
class Draft:
    """A network as its file states it, before it is checked.

    `links` has `source` and `target`, and may have `id`, `closed` and `geometry` (WKB).
    `nodes` has `id`, and may have `x`, `y`, `supply` and `demand`. Other columns become properties.
    `cost` is the column that the format itself means as the cost.
    """

    links: Table
    nodes: Table | None = None
    directed: bool = False
    cost: str | None = None
    crs: str | None = None
    findings: tuple[Finding, ...] = ()

"""What a format's reader hands over, and the options with which a network is read."""

from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from rankagg_graph.formats.table import Table
from rankagg_graph.model.findings import Finding
from rankagg_graph.model.network import Meaning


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

    def applied_to(self, meaning: Meaning) -> Meaning:
        """A stored meaning, with these choices in place of its own."""
        names = ("directed", "fill_cost", "supply", "demand")
        changes = {name: getattr(self, name) for name in names if getattr(self, name) is not None}
        if self.cost or self.strength or self.hops:
            changes |= {"cost": self.cost, "strength": self.strength, "hops": self.hops}
        return replace(meaning, **changes)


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

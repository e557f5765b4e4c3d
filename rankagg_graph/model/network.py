"""A network, and what its columns mean."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rankagg_graph.errors import InputError, examples
from rankagg_graph.model.arrays import Flags, Floats, Ints
from rankagg_graph.model.findings import Finding

WGS84 = "EPSG:4326"


@dataclass(frozen=True)
class Meaning:
    """Which columns enter the mathematics.

    With no `cost`, a link costs 1 / `strength`; with neither, or with `hops`, it costs 1.
    `fill_cost` stands in for a missing or negative cost. `closed` marks links that carry nothing.
    """

    directed: bool = False
    cost: str | None = None
    strength: str | None = None
    hops: bool = False
    fill_cost: float | None = None
    supply: str | None = None
    demand: str | None = None
    closed: str | None = None

    def __post_init__(self) -> None:
        if self.fill_cost is not None and not 0 <= self.fill_cost < np.inf:
            raise InputError(f"--fill-cost is {self.fill_cost}. Give a number from 0.")
        if self.cost and self.hops:
            raise InputError("Give --cost or --hops, not both.")


@dataclass(frozen=True, eq=False)
class Network:
    """Nodes and links, each indexed and sorted by its text id, so row order never matters.

    `links` has the node ids of its ends in `source` and `target`, and may have `geometry` (WKB).
    `nodes` may have `x` and `y`. Both are in `crs`, which is None where nobody stated one.
    `findings` is what reading the file noticed, and `link_rows` says where it holds each link.
    """

    nodes: pd.DataFrame
    links: pd.DataFrame
    meaning: Meaning = Meaning()
    crs: str | None = None
    origin: str = "the network"
    findings: tuple[Finding, ...] = field(default=(), repr=False)
    link_rows: "pd.Series[int] | None" = field(default=None, repr=False)

    @property
    def size(self) -> int:
        return len(self.nodes)

    @cached_property
    def fingerprint(self) -> str:
        """Equal for two networks with the same ids and values."""
        hashes = (
            pd.util.hash_pandas_object(table.reset_index(), categorize=False)
            for table in (self.nodes, self.links)
        )
        return hashlib.sha256(b"".join(rows.to_numpy().tobytes() for rows in hashes)).hexdigest()

    @cached_property
    def ends(self) -> tuple[Ints, Ints]:
        """Each link's source and target, as positions in `nodes`."""
        ids, ends = _as_arrow(self.nodes.index), [_as_arrow(self.links[end]) for end in ("source", "target")]
        places = pc.index_in(pa.concat_arrays(ends), ids).fill_null(-1).to_numpy().astype(np.int64)
        return places[: len(self.links)], places[len(self.links) :]

    @cached_property
    def is_closed(self) -> Flags:
        if not self.meaning.closed:
            return np.zeros(len(self.links), bool)
        return _numbers(self.links, self.meaning.closed, self.origin) > 0

    @cached_property
    def in_service(self) -> Flags:
        """The links that count: neither self-loops nor closed, nor of strength 0."""
        source, target = self.ends
        usable: Flags = (source != target) & ~self.is_closed
        if self.meaning.strength:
            usable &= _numbers(self.links, self.meaning.strength, self.origin) != 0
        return usable

    @cached_property
    def strengths(self) -> Floats | None:
        if not self.meaning.strength:
            return None
        values = _numbers(self.links, self.meaning.strength, self.origin)
        self._check_links(values, f"strength ({self.meaning.strength})", "Correct it.")
        return values

    @cached_property
    def costs(self) -> Floats | None:
        """Each link's cost, or None where every link is one hop."""
        meaning = self.meaning
        if meaning.hops:
            return None
        if not meaning.cost:
            with np.errstate(divide="ignore"):
                return None if self.strengths is None else 1 / self.strengths
        values = _numbers(self.links, meaning.cost, self.origin)
        if meaning.fill_cost is not None:
            values = np.where(values >= 0, values, meaning.fill_cost)
        remedy = "Correct it, give such links a cost with --fill-cost, or count --hops."
        self._check_links(values, f"cost ({meaning.cost})", remedy)
        return values

    def check(self) -> None:
        """Raise now whatever a ranking would raise about costs, strengths, supply and demand."""
        _ = self.costs, self.strengths, self.supply, self.demand

    def describe(self) -> str:
        meaning = self.meaning
        parts = [
            f"{self.size:,} nodes",
            f"{len(self.links):,} {'directed' if meaning.directed else 'undirected'} links",
        ]
        if meaning.closed and (closed := self.is_closed.sum()):
            parts[-1] += f" ({closed:,} closed)"
        if sources := int(np.count_nonzero(self.supply)):
            parts.append(f"{sources:,} source{'s' * (sources > 1)} for a demand of {self.demand.sum():,.6g}")
        cost = meaning.cost or (meaning.strength and f"1 / {meaning.strength}")
        paths = f"the cost is {cost}" if cost and not meaning.hops else "paths are in hops"
        return f"{self.origin}: {', '.join(parts)}; {paths}."

    def node_values(self, column: str) -> Floats:
        """A numeric node property; NaN where a node has none."""
        return _numbers(self.nodes, column, self.origin)

    @cached_property
    def supply(self) -> Floats:
        """Above 0 at a source."""
        return self._amounts(self.meaning.supply)

    @cached_property
    def demand(self) -> Floats:
        """What each node draws. Where there are sources but no demands, every other node draws 1."""
        stated = self._amounts(self.meaning.demand)
        return stated if stated.any() or not self.supply.any() else 1.0 * (self.supply == 0)

    def _amounts(self, column: str | None) -> Floats:
        values = self.node_values(column) if column else np.zeros(self.size)
        if (faulty := np.flatnonzero((values < 0) | np.isinf(values))).size:
            raise InputError(
                f"{self.origin}: node {self.nodes.index[faulty[0]]!r} has a {column} of "
                f"{values[faulty[0]]:g}. "
                "Give supply and demand in columns of their own, both finite and from 0."
            )
        return np.nan_to_num(values)

    def _check_links(self, values: Floats, what: str, remedy: str) -> None:
        faulty = np.flatnonzero(self.in_service & ~(np.isfinite(values) & (values >= 0)))
        if faulty.size:
            link, value = self.links.iloc[faulty[0]], values[faulty[0]]
            rows = {} if self.link_rows is None else self.link_rows.to_dict()
            where = f", row {rows[link.name]}" if link.name in rows else ""
            fault = f"has no {what}" if np.isnan(value) else f"has a {what} of {value:g}"
            others = f" ({faulty.size:,} such links in all)" if faulty.size > 1 else ""
            raise InputError(
                f"{self.origin}{where}: link {link['source']}-{link['target']} {fault}{others}. {remedy}"
            )


def sorted_by_id(table: pd.DataFrame) -> pd.DataFrame:
    """Arrow sorts text in the same order as Python, several times faster."""
    return table.take(pc.sort_indices(_as_arrow(table.index)).to_numpy())


def _as_arrow(texts: "pd.Index[str] | pd.Series[str]") -> pa.Array:
    return pa.array(texts.to_numpy(object), pa.large_string())


def link_ids(links: pd.DataFrame, *, directed: bool) -> "pd.Index[str]":
    """The `id` column, with `source~target` for a link that has none.

    Parallel links then get `#2`, `#3` in the order of their other columns, not of their rows.
    """
    ids = links["id"].to_numpy(object, copy=True) if "id" in links else np.full(len(links), "", object)
    unnamed = np.flatnonzero(ids == "")
    source, target = (links[end].to_numpy(object)[unnamed] for end in ("source", "target"))
    if not directed:
        source, target = np.minimum(source, target), np.maximum(source, target)
    ids[unnamed] = source + "~" + target
    while len(repeated := unnamed[pd.Index(ids).duplicated(keep=False)[unnamed]]):
        content = links.iloc[repeated].set_axis(repeated).drop(columns=["source", "target"]).map(str)
        ordered = content.sort_values(sorted(content)).index.to_numpy() if content.shape[1] else repeated
        named = np.setdiff1d(np.arange(len(ids)), unnamed)
        earlier = pd.Series(0, np.r_[ids[named], ids[ordered]]).groupby(level=0).cumcount().to_numpy()
        ids[ordered] += np.array([f"#{n + 1}" if n else "" for n in earlier[len(named) :]], object)
    index: pd.Index[str] = pd.Index(ids, dtype=object, name="id")
    return index


def _numbers(table: pd.DataFrame, column: str, origin: str) -> Floats:
    values = pd.to_numeric(table[column], errors="coerce").to_numpy(np.float64, na_value=np.nan)
    wrong = table[column][np.isnan(values)].dropna()
    if len(wrong):
        raise InputError(
            f"{origin}: {column!r} must be a number, but {wrong.index[0]!r} has {examples(wrong[:1])}. "
            "Correct it, or choose another column."
        )
    return values

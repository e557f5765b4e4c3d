"""A network: its nodes, its links and what goes with them."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from rankagg_graph.errors import InputError, examples
from rankagg_graph.model.arrays import Flags, Floats, Ints
from rankagg_graph.model.assumptions import Assumptions
from rankagg_graph.model.findings import Finding
from rankagg_graph.model.wording import amount, counted

WGS84 = "EPSG:4326"

Entity = Literal["node", "link"]
ENTITIES: tuple[Entity, ...] = ("node", "link")


@dataclass(frozen=True, eq=False)
class Network:
    """Nodes and links, each indexed and sorted by its text id, so row order never matters.

    `links` has the node ids of its ends in `source` and `target`, and may have `geometry` (WKB).
    `nodes` may have `x` and `y`. Both are in `crs`, which is None where nobody stated one.
    `findings` is what reading the file noticed, and `link_rows` says where it holds each link.
    `attachments` are what an outage model needs besides: an "epanet" file, "trips" or "valves" as Parquet.
    """

    nodes: pd.DataFrame
    links: pd.DataFrame
    assumptions: Assumptions = field(default_factory=Assumptions)
    crs: str | None = None
    origin: str = "the network"
    findings: tuple[Finding, ...] = field(default=(), repr=False)
    link_rows: "pd.Series[int] | None" = field(default=None, repr=False)
    attachments: dict[str, bytes] = field(default_factory=dict, repr=False)

    @property
    def size(self) -> int:
        return len(self.nodes)

    def table(self, entity: Entity) -> pd.DataFrame:
        return self.nodes if entity == "node" else self.links

    @cached_property
    def naming(self) -> dict[Entity, dict[str, NDArray[np.object_]]]:
        """The columns that name an asset, as arrays, since a sentence needs only a few of their cells."""
        return {
            entity: {"id": table.index.to_numpy(object)}
            | {name: table[name].to_numpy(object, na_value="") for name in ("name", "kind") if name in table}
            for entity, table in zip(ENTITIES, (self.nodes, self.links), strict=True)
        }

    @cached_property
    def fingerprint(self) -> str:
        """Equal for two networks with the same ids and values."""
        hashes = (
            pd.util.hash_pandas_object(table.reset_index(), categorize=False)
            for table in (self.nodes, self.links)
        )
        parts = [rows.to_numpy().tobytes() for rows in hashes]
        parts += [self.attachments[name] for name in sorted(self.attachments)]
        return hashlib.sha256(b"".join(parts)).hexdigest()

    @cached_property
    def ends(self) -> tuple[Ints, Ints]:
        """Each link's source and target, as positions in `nodes`."""
        ends = pa.concat_arrays([arrow_texts(self.links[end]) for end in ("source", "target")])
        places = places_among(arrow_texts(self.nodes.index), ends)
        return places[: len(self.links)], places[len(self.links) :]

    def knowing_ends(self, source: Ints, target: Ints) -> Self:
        """Take `ends` from a caller that has them already, since finding them by id is slow."""
        vars(self)["ends"] = source, target
        return self

    @cached_property
    def is_closed(self) -> Flags:
        if not self.assumptions.closed:
            return np.zeros(len(self.links), bool)
        return _numbers(self.links, self.assumptions.closed, self.origin) > 0

    @cached_property
    def is_one_way(self) -> Flags:
        """The links that pass supply from source to target only."""
        if self.assumptions.directed or not self.assumptions.one_way:
            return np.full(len(self.links), self.assumptions.directed)
        return self.link_values(self.assumptions.one_way) > 0

    @cached_property
    def reverse(self) -> Ints:
        """The link that is the other direction of the same street, and fails with it; or -1."""
        reverse = np.full(len(self.links), -1)
        if (
            not (self.assumptions.directed or self.assumptions.listed_both_ways)
            or self.assumptions.one_direction
        ):
            return reverse
        links = np.flatnonzero(self.in_service)
        if self.assumptions.cost:  # Among twins, a link goes with the reverse that costs as much.
            links = links[np.argsort(self.link_values(self.assumptions.cost)[links], kind="stable")]
        source, target = (end[links] for end in self.ends)
        there, back = source * self.size + target, target * self.size + source
        order = np.argsort(there, kind="stable")
        links, there, back = links[order], there[order], back[order]
        twin_number = np.arange(len(links)) - np.searchsorted(there, there)
        place = np.searchsorted(there, back) + twin_number
        has_reverse = place < np.searchsorted(there, back, side="right")
        reverse[links[has_reverse]] = links[place[has_reverse]]
        return reverse

    @cached_property
    def in_service(self) -> Flags:
        """The links that count: neither self-loops nor closed, nor of strength 0."""
        source, target = self.ends
        usable: Flags = (source != target) & ~self.is_closed
        if self.assumptions.strength:
            usable &= _numbers(self.links, self.assumptions.strength, self.origin) != 0
        return usable

    @cached_property
    def strengths(self) -> Floats | None:
        if not self.assumptions.strength:
            return None
        values = _numbers(self.links, self.assumptions.strength, self.origin)
        self._check_links(values, f"strength ({self.assumptions.strength})", "Correct it.")
        return values

    @cached_property
    def costs(self) -> Floats | None:
        """Each link's cost, or None where every link is one hop."""
        assumptions = self.assumptions
        if assumptions.hops:
            return None
        if not assumptions.cost:
            with np.errstate(divide="ignore"):
                return None if self.strengths is None else 1 / self.strengths
        values = _numbers(self.links, assumptions.cost, self.origin)
        if assumptions.fill_cost is not None:
            values = np.where(values >= 0, values, assumptions.fill_cost)
        remedy = "Correct it, give such links a cost with --fill-cost, or count --hops."
        self._check_links(values, f"cost ({assumptions.cost})", remedy)
        return values

    def check(self) -> None:
        """Raise now whatever a ranking would raise about costs, strengths, supply and demand."""
        _ = (
            self.costs,
            self.strengths,
            self.supply,
            self.demand,
            self.customers,
            [*map(self.failure_rates, ENTITIES)],
        )

    def describe(self) -> str:
        assumptions = self.assumptions
        parts = [
            f"{self.size:,} nodes",
            f"{len(self.links):,} {'directed' if assumptions.directed else 'undirected'} links",
        ]
        if assumptions.closed and (closed := self.is_closed.sum()):
            parts[-1] += f" ({closed:,} closed)"
        if sources := int(np.count_nonzero(self.supply)):
            demand = amount(self.demand.sum(), assumptions.unit or "")
            parts.append(f"{counted(sources, 'source')} for a demand of {demand}")
        cost = assumptions.cost or (assumptions.strength and f"1 / {assumptions.strength}")
        paths = f"the cost is {cost}" if cost and not assumptions.hops else "paths are in hops"
        return f"{self.origin}: {', '.join(parts)}; {paths}."

    def node_values(self, column: str) -> Floats:
        """A numeric node property; NaN where a node has none."""
        return _numbers(self.nodes, column, self.origin)

    def link_values(self, column: str) -> Floats:
        """A numeric link property; NaN where a link has none."""
        return _numbers(self.links, column, self.origin)

    @cached_property
    def supply(self) -> Floats:
        """Above 0 at a source."""
        return self._amounts(self.assumptions.supply)

    @cached_property
    def demand(self) -> Floats:
        """What each node draws. Where there are sources but no demands, every other node draws 1."""
        stated = self._amounts(self.assumptions.demand)
        return stated if stated.any() or not self.supply.any() else 1.0 * (self.supply == 0)

    @cached_property
    def customers(self) -> Floats:
        return self._amounts(self.assumptions.customers)

    @cached_property
    def is_critical(self) -> Flags:
        """Marks the critical customers: a number above 0, true, or any text but a "no"."""
        if not self.assumptions.critical:
            return np.zeros(self.size, bool)
        values = self.nodes[self.assumptions.critical]
        texts = values.astype(object).where(values.notna(), "").map(str).str.strip().str.lower()
        numbers = pd.to_numeric(texts, errors="coerce").to_numpy(np.float64, na_value=np.nan)
        return np.where(np.isnan(numbers), ~texts.isin(["", "false", "no", "n"]), numbers > 0)

    def stated_rates(self, entity: Entity) -> Floats:
        """Each asset's expected failures a year; NaN where it has none."""
        table, column = self.table(entity), self.assumptions.failure_rate
        if column is None or column not in table:
            return np.full(len(table), np.nan)
        rates = _numbers(table, column, self.origin)
        if (faulty := np.flatnonzero((rates < 0) | np.isinf(rates))).size:
            raise InputError(
                f"{self.origin}: {entity} {table.index[faulty[0]]!r} has a {column} of {rates[faulty[0]]:g}. "
                "Give failures a year, from 0."
            )
        return rates

    def failure_rates(self, entity: Entity) -> Floats | None:
        """An asset with no rate takes the mean, so as not to pass for safe. None if none has one."""
        rates = self.stated_rates(entity)
        return None if np.isnan(rates).all() else np.nan_to_num(rates, nan=float(np.nanmean(rates)))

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
    return table.take(pc.sort_indices(arrow_texts(table.index)).to_numpy())


def places_among(ids: pa.Array, wanted: pa.Array) -> Ints:
    """Find each of the `wanted` ids, or give -1."""
    return np.array(pc.index_in(wanted, ids).fill_null(-1), np.int64)


def arrow_texts(texts: "pd.Index[str] | pd.Series[str]") -> pa.Array:
    return pa.array(texts.to_numpy(object), pa.large_string())


def link_ids(links: pd.DataFrame, *, directed: bool) -> "pd.Index[str]":
    """The `id` column, with `source~target` for a link that has none.

    Parallel links then get `#2`, `#3` in the order of their other columns, not of their rows.
    """
    ids = links["id"].to_numpy(object, copy=True) if "id" in links else np.full(len(links), "", object)
    unnamed = np.flatnonzero(ids == "")
    source, target = (links[end].to_numpy(object)[unnamed] for end in ("source", "target"))
    if not directed:
        is_turned = source > target
        source[is_turned], target[is_turned] = target[is_turned], source[is_turned]
    ids[unnamed] = source + "~" + target
    while len(unnamed) and len(repeated := unnamed[pd.Index(ids).duplicated(keep=False)[unnamed]]):
        content = links.iloc[repeated].set_axis(repeated).drop(columns=["source", "target"]).map(str)
        ordered = content.sort_values(sorted(content)).index.to_numpy() if content.shape[1] else repeated
        named = np.setdiff1d(np.arange(len(ids)), unnamed)
        earlier = pd.Series(0, np.r_[ids[named], ids[ordered]]).groupby(level=0).cumcount().to_numpy()
        ids[ordered] += np.array([f"#{n + 1}" if n else "" for n in earlier[len(named) :]], object)
    index: pd.Index[str] = pd.Index(ids, dtype=object, name="id")
    return index


def _numbers(table: pd.DataFrame, column: str, origin: str) -> Floats:
    if table[column].dtype.kind in "fiub":
        return table[column].to_numpy(np.float64, na_value=np.nan, copy=True)
    values = pd.to_numeric(table[column], errors="coerce").to_numpy(np.float64, na_value=np.nan)
    wrong = table[column][np.isnan(values)].dropna()
    if len(wrong):
        raise InputError(
            f"{origin}: {column!r} must be a number, but {wrong.index[0]!r} has {examples(wrong[:1])}. "
            "Correct it, or choose another column."
        )
    return values

"""A network's ids as the caller gave them: integers, tuples and so on. Below this layer, ids are text."""

from collections.abc import Collection, Hashable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import pandas as pd
from scipy import sparse

from rankagg_graph.formats.readers.draft import ReadOptions
from rankagg_graph.formats.readers.edge_table import chosen_ends, draft_of_edges, read_node_table, usual_ends
from rankagg_graph.formats.readers.graphs import is_instance, own_labels
from rankagg_graph.formats.tables.reading import frame_table
from rankagg_graph.formats.tables.table import cell_text
from rankagg_graph.model.network import Entity, Network


@dataclass(frozen=True, eq=False)
class OwnIds:
    """`nodes` and `links` map a text id to the caller's own. An id that is in neither stays text.

    `levels` names the parts of a link's id, where that is a tuple such as `(u, v, key)`.
    `rows` has the `source` and `target` of each row, where the graph is a table that names them.
    """

    nodes: dict[str, Hashable] = field(default_factory=dict)
    links: dict[str, Hashable] = field(default_factory=dict)
    levels: tuple[str, ...] = ()
    directed: bool = False
    rows: pd.DataFrame = field(default_factory=pd.DataFrame)

    @classmethod
    def of(cls, graph: Any, network: Network, options: ReadOptions) -> "OwnIds":
        frames = _typed_links(graph, options) if isinstance(graph, pd.DataFrame) else []
        levels, by_row = _links_by_row(graph)
        if (labels := own_labels(graph)) is None:
            labels = [end for link in by_row for end in link[:2]] or _distinct(frames, "source", "target")
            if isinstance(options.nodes, pd.DataFrame):
                labels += _distinct([read_node_table(options.nodes).cells], "id")
            if is_instance(graph, "pandapower", "pandapowerNet"):
                labels += graph.bus.index.tolist()
        nodes = _by_text(labels)

        links = _by_text(_distinct(frames, "id"))
        if by_row and network.link_rows is not None and not options.more_links:
            whole = network.link_rows.drop_duplicates(keep=False)  # No piece of a line is the line.
            links = {str(text): by_row[row - 1] for text, row in whole.items()}
        elif sparse.issparse(graph):
            ends = network.links[["source", "target"]].itertuples()
            links = {text: (nodes[row], nodes[column]) for text, row, column in ends}
        rows = frames[0].filter(["source", "target"]) if frames else pd.DataFrame()
        return cls(nodes, links, levels, network.assumptions.directed, rows)

    def own(self, entity: Entity, text: Any) -> Any:
        """Give the caller's id for a text id."""
        if entity == "node":
            return self.nodes.get(text, text)
        if self.levels and isinstance(text, str) and text not in self.links:
            # A what-if has built this link.
            start, _, end = text.partition("#")[0].partition("~")
            return (self.nodes[start], self.nodes[end]) if {start, end} <= self.nodes.keys() else text
        return self.links.get(text, text)

    def listed(self, entity: Entity, texts: Iterable[Any]) -> list[Any]:
        texts = texts.tolist() if isinstance(texts, pd.Index | pd.Series) else list(texts)
        if entity == "node":
            return list(map(self.nodes.get, texts, texts))
        return [self.own(entity, text) for text in texts]

    def relabelled(self, table: pd.DataFrame, index: Entity | None = None, **columns: Entity) -> pd.DataFrame:
        """Put the caller's ids in the index, and in those of the columns that the table has."""
        if not (self.nodes or self.links):
            return table
        present = {name: entity for name, entity in columns.items() if name in table}
        table = table.assign(**{name: self._index(entity, table[name]) for name, entity in present.items()})
        if index is None:
            return table
        ids = self._index(index, table.index)
        is_nested = index == "link" and self.levels and all(text in self.links for text in table.index)
        return table.set_axis(
            pd.MultiIndex.from_tuples(ids.tolist(), names=self.levels) if is_nested else ids
        )

    def text(self, entity: Entity, given: Hashable) -> str:
        """Give the text id of one of the caller's ids. Any other pair of nodes becomes `a~b`."""
        if (found := self._found(entity, given)) is not None:
            return found
        if entity == "link" and isinstance(given, tuple) and len(given) == 2:
            return "~".join(self.text("node", end) for end in given)
        return cell_text(given)

    def query(self, entity: Entity, given: Hashable) -> str:
        """Give the text that finds an asset. There, `a~b` means all twins, and `a~b#1` the first alone."""
        text = self.text(entity, given)
        is_first_twin = entity == "link" and self._found(entity, given) and f"{text}#2" in self.links
        return f"{text}#1" if is_first_twin else text

    def queries(self, entity: Entity, given: object) -> list[str]:
        """Give the texts for one id or several. A tuple is one id if the graph has such a node or link."""
        if isinstance(given, Iterable) and not (isinstance(given, str) or self._has(entity, given)):
            return [self.query(entity, each) for each in given]
        return [] if given is None else [self.query(entity, given)]

    def entity_of(self, given: Hashable) -> Entity | None:
        """Say whose id this is. None leaves that to the text, which may also be a name."""
        if given in self._texts["node"]:
            return "node"
        return "link" if self._has("link", given) else None

    def _found(self, entity: Entity, given: Hashable) -> str | None:
        texts = self._texts[entity]
        if entity == "link" and isinstance(given, tuple) and given not in texts and not self.directed:
            return texts.get((*given[1::-1], *given[2:]))
        return texts.get(given)

    def _has(self, entity: Entity, given: object) -> bool:
        if not isinstance(given, tuple | frozenset):
            return False
        if entity == "node" or not isinstance(given, tuple):
            return given in self._texts[entity]
        fits = bool(self.levels) and len(given) in (2, len(self.levels))
        return fits and all(end in self._texts["node"] for end in given[:2])

    @cached_property
    def _texts(self) -> dict[Entity, dict[Hashable, str]]:
        both: dict[Entity, dict[str, Hashable]] = {"node": self.nodes, "link": self.links}
        return {entity: {own: text for text, own in ids.items()} for entity, ids in both.items()}

    def _index(self, entity: Entity, texts: Iterable[Any]) -> "pd.Index[Any]":
        ids = self.listed(entity, texts)
        is_mixed = len({*map(type, ids)}) > 1  # pandas would turn 1 into 1.0 beside a float or a gap.
        return pd.Index(ids, dtype=object if is_mixed else None, name="id", tupleize_cols=False)


def _by_text(labels: Collection[Hashable]) -> dict[str, Hashable]:
    are_integers = {*map(type, labels)} == {int}  # The usual case, in which `str` is quicker.
    return dict(zip(map(str if are_integers else cell_text, labels), labels, strict=True))


def _typed_links(frame: pd.DataFrame, options: ReadOptions) -> list[pd.DataFrame]:
    """Find a table's `source`, `target` and `id` as its reader does, with their values as they are."""
    table = frame_table(pd.DataFrame(frame).drop(columns="geometry", errors="ignore"), "the edge table")
    if not options.join and (chosen_ends(table, options) or usual_ends(table.cells)):
        more = tuple(each for each in options.more_links if isinstance(each, pd.DataFrame))
        draft = draft_of_edges(table, replace(options, more_links=more))
        return [each.cells for each in (draft.links, *draft.more_links)]
    return [table.cells.filter(["id"])]


def _distinct(frames: list[pd.DataFrame], *columns: str) -> list[Any]:
    """List the values of those columns that hold more than text."""
    found = [frame[column] for frame in frames for column in columns if column in frame]
    typed = (cells for cells in found if pd.api.types.infer_dtype(cells) != "string")
    return [label for cells in typed for label in cells.dropna().unique().tolist()]


def _links_by_row(graph: Any) -> tuple[tuple[str, ...], list[Any]]:
    """List the links as the object calls them, in the order in which they were read."""
    if is_instance(graph, "networkx", "Graph"):
        return ("u", "v", "key")[: 2 + graph.is_multigraph()], list(graph.edges)
    if is_instance(graph, "igraph", "Graph"):
        return (), list(range(graph.ecount()))
    if isinstance(graph, pd.DataFrame) and graph.index.is_unique and usual_ends(graph.index.names[:2]):
        return tuple(map(str, graph.index.names)), graph.index.tolist()
    return ("row", "column") if sparse.issparse(graph) else (), []

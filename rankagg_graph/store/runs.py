"""Runs, each stored whole and never changed: its scores, and the model that it saw."""

import json
from dataclasses import MISSING, asdict, fields
from typing import Any

import numpy as np
import pandas as pd

from rankagg_graph.errors import InputError
from rankagg_graph.model.assumptions import Assumptions
from rankagg_graph.model.network import Network
from rankagg_graph.model.scores import Estimate, OutageSummary, RankSettings, Scores, best_first
from rankagg_graph.model.stored import Ranked, Run, StoredNetwork, Subgraph
from rankagg_graph.store.blobs import read_attachments, sweep_blobs
from rankagg_graph.store.database import Database, Rows, Transaction
from rankagg_graph.store.packing import packed, restored, unpacked
from rankagg_graph.store.revisions import Revision
from rankagg_graph.store.statements import statement

_TOP_LIST = 1000
_MAPS = ("weights", "link_weights", "families", "attachments", "given_attachments")
_AS_JSON = {
    "assumptions": Assumptions,
    "settings": RankSettings,
    "subgraph": Subgraph,
    "estimate": Estimate,
    "outage": OutageSummary,
}


def save_run(transaction: Transaction, run: Run, network: Network, scores: Scores) -> None:
    properties = asdict(run)
    properties |= {name: json.dumps(properties[name]) for name in (*_AS_JSON, *_MAPS)}
    properties["meaning"] = properties.pop("assumptions")  # The stored format's name for them.
    top = best_first(scores.nodes[scores.nodes["rank"] <= _TOP_LIST])[:_TOP_LIST]
    properties |= {
        "top_ids": top.index.tolist(),
        "top_ranks": top["rank"].tolist(),
        "top_scores": top["score"].tolist(),
    }

    # Ids are stored once. Every other table follows their order.
    source, target = network.ends
    shared = [
        name for name in scores.importance if scores.importance[name].equals(scores.nodes[name].astype(float))
    ]
    tables = {
        "nodes": scores.nodes,
        "links": scores.links,
        "importance": scores.importance.drop(columns=shared).reset_index(drop=True),
        "node_model": network.nodes.reset_index(drop=True),
        "link_model": network.links.assign(source=source, target=target).reset_index(drop=True),
    }
    parts = [{"name": name, "parquet": packed(table)} for name, table in tables.items()]
    transaction.run(statement("runs/save"), network=run.network, run=properties, tables=parts)


def list_runs(database: Database, network: str, prefix: str) -> list[Run]:
    """Newest first."""
    return _whole_runs(database.read(statement("runs/list"), network=network, prefix=prefix))


def find_run(database: Database, network: str, run_id: str) -> Run:
    if runs := _whole_runs(database.read(statement("runs/find"), network=network, run=run_id)):
        return runs[0]
    raise InputError(
        f"{network!r} has no run {run_id!r}. See its runs with: rankagg runs --network {network}"
    )


def run_table(database: Database, run: Run, name: str) -> pd.DataFrame:
    """Read the scores of a run's "nodes" or "links", or another of its tables."""
    rows = database.read(statement("runs/table"), run=run.id, name=name)
    if not rows or rows[0]["parquet"] is None:
        raise InputError(f"Run {run.id} has just been deleted. Run the command again.")
    table = unpacked(rows[0]["parquet"])
    return table.set_axis(table.index.astype(object)) if name in ("nodes", "links") else table


def snapshot(database: Database, stored: StoredNetwork, run: Run) -> Ranked:
    """Read the run's scores, with the network as it was then."""
    nodes, links = run_table(database, run, "nodes"), run_table(database, run, "links")

    def aligned(name: str, ids: "pd.Index[str]") -> pd.DataFrame:
        return run_table(database, run, name).reindex(range(len(ids))).set_axis(ids)

    own, link_model = aligned("importance", nodes.index), aligned("link_model", links.index)
    importance = pd.DataFrame({name: own.get(name, nodes[name]) for name in run.weights}, dtype=float)
    network = Network(
        aligned("node_model", nodes.index),
        _with_end_ids(link_model, nodes.index),
        run.assumptions,
        stored.crs,
        f"network {run.network!r}",
        attachments=read_attachments(database, run.network, run.attachments),
    ).knowing_ends(*link_model[["source", "target"]].to_numpy(np.int64).T.copy())
    scores = Scores(
        nodes, links, importance, run.weights, run.families, run.estimate, run.link_weights, run.outage
    )
    return Ranked(network, scores, run)


def run_outline(database: Database, run: Run) -> Ranked:
    """Read the run's scores, and of its network only the ids and the links' ends."""
    nodes, links = run_table(database, run, "nodes"), run_table(database, run, "links")
    ends = run_table(database, run, "link_model")[["source", "target"]].set_axis(links.index)
    network = Network(
        nodes[[]], _with_end_ids(ends, nodes.index), run.assumptions, origin=f"network {run.network!r}"
    )
    return Ranked(network, Scores(nodes, links, nodes[[]], run.weights), run)


def _with_end_ids(links: pd.DataFrame, ids: "pd.Index[str]") -> pd.DataFrame:
    return links.assign(**{end: ids.to_numpy()[links[end].to_numpy(int)] for end in ("source", "target")})


def delete_runs(database: Database, runs: list[Run]) -> None:
    if runs:
        network = runs[0].network
        with Revision.of_network(database, network).changing():
            for run in runs:
                database.write(statement("runs/delete"), network=network, run=run.id)
        sweep_blobs(database, network)


def _whole_runs(rows: Rows) -> list[Run]:
    """A reader can see a run while its deletion commits, with some of its properties gone."""
    required = {field.name for field in fields(Run) if field.default is MISSING is field.default_factory}
    names = required ^ {"assumptions", "meaning"}
    return [_run(row["run"]) for row in rows if names <= {*(row["run"] or ())}]


def _run(properties: dict[str, Any]) -> Run:
    properties = properties | {"assumptions": properties["meaning"]}
    parts = {name: json.loads(properties[name]) for name in (*_AS_JSON, *_MAPS) if name in properties}
    parts |= {name: restored(kind, parts[name]) for name, kind in _AS_JSON.items() if parts.get(name)}
    return restored(Run, properties, **parts, finished=properties["finished"].to_native())

"""How well the default super-ranking, and its rivals, find the nodes whose failure hurts.

    python benchmarks/ranking_quality.py DATA_FOLDER [--tuning]

DATA_FOLDER holds the files named below; docs/evaluation.md says where each comes from. The default's
weights were chosen on the --tuning networks alone.
"""

import argparse
import logging
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import breadth_first_order

from rankagg_graph.centrality.analysis import Analysis
from rankagg_graph.centrality.registry import MEASURES
from rankagg_graph.formats.readers.networks import read_network
from rankagg_graph.model.edges import Edges
from rankagg_graph.outages.curves import Curves
from rankagg_graph.ranking.lls import lls_scores
from rankagg_graph.ranking.super_ranking import ranked
from rankagg_graph.scoring.evaluation import borda_points, failure_order

HELD_OUT = (
    "networks/water/ky4.inp",
    "edgelists/power_1354pegase.csv",
    "edgelists/power_ACTIVSg2000.csv",
    "networks/power/power.gml",
    "edgelists/air_openflights.csv",
)
TUNING = (
    "edgelists/power_9241pegase.csv",
    "edgelists/power_ACTIVSg25k.csv",
    "edgelists/power_entsoe_gridkit.csv",
    "edgelists/road_bremen.csv",
    "edgelists/water_bwsn_network_2.csv",
    "edgelists/telecom_as22july06.csv",
)
PIECE = 1_500
EQUAL_MEASURES = ("degree", "betweenness", "closeness", "pagerank", "cut_impact")
DEFAULT_WEIGHTS = {name: MEASURES[name].default_weight for name in EQUAL_MEASURES}
PLAIN_MEASURES = ("degree", "betweenness", "closeness", "eigenvector", "pagerank")
SINGLE_MEASURES = (*EQUAL_MEASURES, "harmonic", "eigenvector")


def piece_of(network):
    """The nodes fewest hops from a random node of the largest component."""
    edges = Edges.of(network)
    start = np.random.default_rng(0).choice(
        np.flatnonzero(edges.component_size == edges.component_size.max())
    )
    nodes = network.nodes.iloc[np.sort(breadth_first_order(edges.neighbours, start)[0][:PIECE])]
    inside = network.links[["source", "target"]].isin(set(nodes.index)).all(axis="columns")
    return replace(network, nodes=nodes, links=network.links[inside])


def cases(data, tuning):
    """Each network in hops, and by cost if it has costs."""
    for file in TUNING if tuning else HELD_OUT:
        network = read_network(data / file)
        network = piece_of(network) if tuning else network
        in_hops = replace(network.assumptions, cost=None, hops=True)
        yield Path(file).stem, "hops", Analysis(replace(network, assumptions=in_hops))
        if network.costs is not None and np.ptp(network.costs):
            yield Path(file).stem, "cost", Analysis(network)


def rankings(analysis):
    """The default without supply, which these columns do not judge, and its fixed rivals."""
    names = dict.fromkeys([*DEFAULT_WEIGHTS, *SINGLE_MEASURES])
    measures = pd.DataFrame({name: analysis.importance(name) for name in names})
    plain = measures[list(PLAIN_MEASURES)].assign(betweenness=analysis.values("betweenness").clip(1e-9))
    return {
        "default": ranked(measures, DEFAULT_WEIGHTS)["score"].to_numpy(),
        "equal weights": lls_scores(measures[list(EQUAL_MEASURES)].to_numpy()),
        "Borda": borda_points(measures[list(DEFAULT_WEIGHTS)]),
        "plain LLS": lls_scores(plain.to_numpy()),
        **{name: values.to_numpy() for name, values in measures.items()},
    }


def judge(analysis):
    """A function from scores to the three columns, the last two not yet relative to the best."""
    size, paths, curves = analysis.network.size, analysis.shortest_paths, Curves(analysis.network)
    edges, sums, link_costs = paths.edges, paths.harmonic_sums(), analysis.network.costs
    costs = np.ones(len(edges.tail)) if link_costs is None else edges.cheapest(link_costs)
    top, whole, losses = size // 50, sums.under(costs), analysis.values("vulnerability")
    steps = (np.linspace(0.005, 0.2, 40) * size).astype(int)

    def columns(scores):
        order = failure_order(scores)
        is_lost = np.isin(edges.tail, order[:top]) | np.isin(edges.head, order[:top])
        return {
            "single": losses[order[:top]].sum() / np.sort(losses)[-top:].sum(),
            "together": 1 - sums.under(np.where(is_lost, np.inf, costs)) / whole,
            "fragmentation": 1 - curves.largest_component(order)[steps].mean() / size,
        }

    return columns


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--tuning", action="store_true")
    given = parser.parse_args()
    logging.disable(logging.WARNING)

    rows = []
    for network, paths, analysis in cases(given.data, given.tuning):
        columns = judge(analysis)
        for name, scores in rankings(analysis).items():
            rows.append({"ranking": name, "paths": paths, "network": network, **columns(scores)})
    table = pd.DataFrame(rows).set_index(["ranking", "paths", "network"])
    relative = ["together", "fragmentation"]
    table[relative] /= table.groupby(["paths", "network"])[relative].transform("max")

    means = table.groupby("ranking", sort=False).mean()
    print(means.assign(worst=means.min(axis="columns")).round(3).to_string(), end="\n\n")
    print(table.groupby(["paths", "ranking"]).mean().round(3).to_string(), end="\n\n")
    print(table.loc["default"].round(3).to_string())


if __name__ == "__main__":
    main()

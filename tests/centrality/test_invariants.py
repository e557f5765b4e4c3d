import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from graph_strategies import graphs
from hypothesis import given
from pytest import approx

import rankagg_graph as rg


def edge_table(graph):
    return nx.to_pandas_edgelist(graph).astype({"source": str, "target": str})


@given(graphs())
def test_row_order_changes_nothing(graph):
    table, directed = edge_table(graph), graph.is_directed()
    shuffled = table.sample(frac=1, random_state=0)
    if not directed:
        shuffled = shuffled.rename(columns={"source": "target", "target": "source"})
    first, second = (rg.super_rank(rows, ["all"], directed=directed) for rows in (table, shuffled))
    pd.testing.assert_frame_equal(first, second, check_exact=True)


@given(graphs())
def test_units_change_no_rank(graph):
    table = edge_table(graph)
    for option in ("cost", "strength"):
        metres, feet = (
            rg.super_rank(
                table.assign(weight=table.weight * unit), directed=graph.is_directed(), **{option: "weight"}
            )
            for unit in (1, 3.28084)
        )
        pd.testing.assert_frame_equal(metres[["rank", "community"]], feet[["rank", "community"]])


@given(graphs())
def test_renaming_nodes_changes_no_rank(graph):
    new_name = dict(zip(graph, np.random.default_rng(0).permutation(len(graph)).tolist(), strict=True))
    renamed = rg.super_rank(nx.relabel_nodes(graph, new_name))["rank"]
    assert rg.super_rank(graph)["rank"].rename(new_name).to_dict() == renamed.to_dict()


@pytest.mark.usefixtures("engine")
def test_the_thread_count_changes_no_bit(monkeypatch):
    graph, results = nx.connected_watts_strogatz_graph(900, 4, 0.05, seed=3), []
    for threads in ("1", "5"):
        monkeypatch.setenv("RANKAGG_THREADS", threads)
        results.append(rg.super_rank(graph))
    pd.testing.assert_frame_equal(*results, check_exact=True)


def test_every_kind_of_graph_gives_the_same_result(tmp_path):
    graph = nx.karate_club_graph()
    edge_table(graph).to_csv(tmp_path / "club.csv", index=False)
    expected = rg.centralities(graph)
    assert expected.index.tolist() == list(graph)
    for other in (igraph.Graph.from_networkx(graph), nx.to_scipy_sparse_array(graph)):
        pd.testing.assert_frame_equal(rg.centralities(other), expected)
    for other in (edge_table(graph), tmp_path / "club.csv"):
        assert rg.centralities(other).rename(int).sort_index().to_numpy() == approx(expected.to_numpy())


def test_communities_are_the_cliques():
    labels = rg.super_rank(nx.ring_of_cliques(5, 6)).community.sort_index()
    assert labels.groupby(labels.index // 6).nunique().tolist() == [1] * 5
    assert sorted(set(labels)) == [1, 2, 3, 4, 5]

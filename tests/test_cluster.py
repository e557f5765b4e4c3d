import os
import signal

import networkx as nx
import numpy as np
import pandas as pd
import psutil
import pytest

import rankagg_graph as rg
from rankagg_graph.runtime import cluster as spreading

GRAPH = nx.connected_watts_strogatz_graph(10_000, 4, 0.005, seed=3)


def tasks_done(cluster):
    return sum(cluster.run(lambda dask_worker: dask_worker.state.executed_count).values())


def test_the_test_cluster_listens_on_loopback_only(cluster):
    processes = [os.getpid(), *cluster.run(os.getpid).values()]
    sockets = [own for pid in processes for own in psutil.Process(pid).net_connections()]
    assert {own.laddr.ip for own in sockets if own.status == psutil.CONN_LISTEN} == {"127.0.0.1"}


@pytest.mark.parametrize("graph", [GRAPH, nx.random_regular_graph(8, 1500, seed=0)], ids=["sweep", "search"])
def test_a_ranking_equals_the_single_machines(cluster, graph):
    before = tasks_done(cluster)
    with rg.on_cluster(cluster.scheduler.address):
        spread = rg.super_rank(graph)
    pd.testing.assert_frame_equal(spread, rg.super_rank(graph), check_exact=True)
    assert tasks_done(cluster) > before + 4


@pytest.mark.parametrize("absent", [0, 0.5])
def test_kendall_distances_equal_the_single_machines(cluster, absent):
    random = np.random.default_rng(0)
    ranks = np.where(random.random((200, 50)) < absent, np.nan, random.integers(1, 30, (200, 50)))
    before = tasks_done(cluster)
    with rg.on_cluster(cluster.scheduler.address):
        spread = rg.kendall_distances(ranks)
    assert np.array_equal(spread, rg.kendall_distances(ranks))
    assert tasks_done(cluster) > before


def test_a_worker_killed_during_a_run_changes_nothing(cluster, monkeypatch):
    expected, victims = rg.super_rank(GRAPH), list(cluster.run(os.getpid).values())[:1]

    def kill_half_way(results, _, count):
        for done, result in enumerate(results):
            if victims and done == count // 2:
                os.kill(victims.pop(), signal.SIGKILL)
            yield result

    monkeypatch.setattr(spreading, "with_progress", kill_half_way)
    with rg.on_cluster(cluster.scheduler.address):
        pd.testing.assert_frame_equal(rg.super_rank(GRAPH), expected, check_exact=True)
    assert not victims
    cluster.wait_for_workers(2)


def test_the_command_takes_a_scheduler(cluster, rankagg, tmp_path):
    nx.to_pandas_edgelist(GRAPH).to_csv(tmp_path / "ring.csv", index=False)
    before = tasks_done(cluster)
    spread = rankagg.json("rank", tmp_path / "ring.csv", "--scheduler", cluster.scheduler.address)
    assert spread == rankagg.json("rank", tmp_path / "ring.csv")
    assert tasks_done(cluster) > before

from itertools import count

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from graph_strategies import streets
from pytest import approx

import rankagg_graph as rg
from rankagg_graph.centrality.analysis import Analysis
from rankagg_graph.formats.readers.networks import read_network
from rankagg_graph.model.scores import RankSettings
from rankagg_graph.shortest_paths import engine, paths, trials


@pytest.mark.parametrize("directed", [False, True])
def test_a_sample_is_seeded_labelled_and_near_the_exact_values(directed):
    table, measures = streets(directed), ["betweenness", "closeness", "harmonic"]
    exact = rg.centralities(table, measures, directed=directed)
    sampled = rg.centralities(table, measures, directed=directed, sample=1024)
    pd.testing.assert_frame_equal(
        sampled, rg.centralities(table[::-1], measures, directed=directed, sample=1024)
    )
    assert sampled.estimated.all()
    assert "estimated" not in exact
    top = exact.betweenness.nlargest(48).index
    assert sampled.betweenness[top].tolist() == approx(exact.betweenness[top].tolist(), rel=0.1)
    assert sampled.closeness.tolist() == approx(exact.closeness.tolist(), rel=0.03)
    assert sampled.harmonic.sum() == approx(exact.harmonic.sum(), rel=0.03)
    assert (sampled.betweenness[exact.betweenness == 0] == 0).all()


def test_the_stated_error_is_about_the_real_one():
    network = read_network(streets())
    exact, sampled = (Analysis(network, settings=RankSettings(sample=size)).paths for size in (None, 512))
    top = np.argsort(-exact.betweenness)[:48]
    real = np.sqrt(np.mean((sampled.betweenness[top] / exact.betweenness[top] - 1) ** 2))
    assert real / 3 < sampled.estimate.error < real * 3


@pytest.mark.parametrize("step", [1e-3, 1], ids=["by a trial", "by the bound"])
def test_long_work_is_announced_and_sampled_unless_refused(monkeypatch, caplog, step):
    monkeypatch.setattr(engine, "_SWEEP_STEP", step)
    monkeypatch.setattr(trials, "perf_counter", count(step=1000).__next__)
    ranking, links = rg.super_rank(streets()), rg.rank_links(streets())
    assert ranking.estimated.all()
    assert links.estimated.all()
    assert "sampled sources: expect about" in caplog.text
    assert "estimated" not in rg.super_rank(streets(), exact=True)


@pytest.mark.parametrize("directed", [False, True])
def test_the_harmonic_sum_with_failed_nodes_equals_that_of_what_is_left(directed):
    graph = nx.gnm_random_graph(90, 150, seed=1, directed=directed)
    network = read_network(graph)
    failed = network.nodes.index.get_indexer(["3", "40"])
    graph.remove_nodes_from([3, 40])
    expected = sum(nx.harmonic_centrality(graph).values())
    paths = Analysis(network).shortest_paths
    costs = np.where(np.isin(paths.edges.tail, failed) | np.isin(paths.edges.head, failed), np.inf, 1)
    sums = paths.harmonic_sums()
    assert sums.under(costs) == approx(expected)
    sums.is_small = False
    assert sums.under(costs) == approx(expected)
    for sums.core_seconds in (0, np.inf):  # A sweep, then a search.
        assert list(sums.as_it_heals([costs])) == approx([expected])


def test_many_passes_are_announced_together(monkeypatch, caplog):
    rg.evaluate(graph := nx.karate_club_graph())
    assert "expect about" not in caplog.text
    monkeypatch.setattr(engine, "_SHORTCUT_STEP", 10)
    rg.evaluate(graph)
    assert "Failure curves: expect about" in caplog.text


@pytest.mark.parametrize("eliminates", [True, False])
def test_the_stated_time_is_the_trials_own_and_its_shortcuts_are_kept(eliminates, monkeypatch, caplog):
    built, shortcuts = [], engine.Shortcuts
    monkeypatch.setattr(engine, "Shortcuts", lambda *given: built.append(1) or shortcuts(*given))
    monkeypatch.setattr(trials, "perf_counter", count(step=20).__next__)
    monkeypatch.setattr(paths, "WORTH_A_NOTICE", 0)
    monkeypatch.setenv("RANKAGG_THREADS", "1")
    if not eliminates:
        monkeypatch.setattr(engine.Engine, "plan", None)
    rg.centralities(nx.cycle_graph(256), ["betweenness"])
    seconds = 20 * 256 / (64 if eliminates else 43)  # One block of lanes, or every sixth source.
    assert f"Exact shortest paths: expect about {seconds:.0f} s" in caplog.text
    assert len(built) == eliminates

"""The short cuts that large networks take must change no answer."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import rankagg_graph as rg
from rankagg_graph.outages.connectivity import asset_graph
from rankagg_graph.scoring import explanation


def answers(links, options):
    tables = [rg.super_rank(links, **options), rg.rank_links(links, **options)]
    tables += [rg.evaluate(links, links=of_links, **options).curves for of_links in (False, True)]
    worst = [rg.worst(links, 2, links=of_links, **options) for of_links in (False, True)]
    outcomes = [rg.whatif(links, fail=[node, node + 7], **options) for node in range(0, 50, 5)]
    facts = [(each.consequence, each.pairs_lost, each.cut_off) for each in outcomes]
    return [*tables, *(each.pairs for each in worst)], [facts, [each.consequence for each in worst]]


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("has_sources", [False, True])
def test_renumbering_changes_no_answer(monkeypatch, directed, has_sources):
    links = nx.to_pandas_edgelist(nx.gnm_random_graph(60, 130 if directed else 75, seed=2, directed=directed))
    demand = np.random.default_rng(0).integers(0, 9, 60)
    nodes = pd.DataFrame({"id": range(60), "supply": (np.arange(60) < 3) * has_sources, "demand": demand})
    options = {"nodes": nodes.astype(int), "directed": directed}
    tables, facts = answers(links, options)
    monkeypatch.setattr(asset_graph, "_FITS_THE_CACHE", 0)
    renumbered_tables, renumbered_facts = answers(links, options)
    assert renumbered_facts == facts
    for renumbered, table in zip(renumbered_tables, tables, strict=True):
        pd.testing.assert_frame_equal(renumbered, table)


def test_an_explanation_has_the_rankings_interval_among_the_leaders_and_beyond(monkeypatch):
    monkeypatch.setattr(explanation, "_LEADERS", 7)
    graph = nx.karate_club_graph()
    for node, row in rg.super_rank(graph, intervals=True).iterrows():
        explained = rg.explain(graph, node)
        assert (explained.rank_best, explained.rank_worst) == (row["rank_best"], row["rank_worst"])

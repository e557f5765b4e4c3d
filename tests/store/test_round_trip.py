"""File, Neo4j, export and back: the same network, with the ranks that the file itself gets."""

import networkx as nx
import pandas as pd
import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal
from support import lts_only

import rankagg_graph as rg
from rankagg_graph.formats.readers.networks import read_network
from rankagg_graph.store import columns
from rankagg_graph.workflows.exporting import score_table, write_ranking
from rankagg_graph.workflows.graphs import ranking_of
from rankagg_graph.workflows.requests import Request

IDS = ["007", "7", "7.0", "1e3", "NA", "null", "true", "Köln", "東京", "=A1", "a b", "a~b", 'x,"y"', "<&>"]
IDS += ["2024/01/02", "12:30:00", "[1]"]
# Names that a score, a format or the store uses too, and one that both tables have with different types.
EXTRAS = {
    "note": st.sampled_from([None, *IDS]),
    "Rank": st.sampled_from([None, 1, 2]),
    "fid": st.sampled_from([5, 2.5]),
    "network": st.sampled_from([None, True, False]),
    "geometry": st.sampled_from([None, "LINESTRING (0 0, 1 1)", "round"]),
    "built on": st.sampled_from(["2024/01/02", "1999/12/31"]),
}
# Shrinking would take minutes of round trips, and the networks are small as they come.
ROUND_TRIPS = settings(
    max_examples=10, phases=[Phase.generate], suppress_health_check=[HealthCheck.function_scoped_fixture]
)


@st.composite
def networks(draw):
    """Links and nodes. Ends are drawn freely, which gives parallel links, self-loops and isolated nodes."""
    ids = draw(st.lists(st.sampled_from(IDS), min_size=2, max_size=7, unique=True))
    link = st.tuples(st.sampled_from(ids), st.sampled_from(ids), st.sampled_from([0, 0.1, 1 / 3, 1, 2500]))
    links = pd.DataFrame(draw(st.lists(link, min_size=1, max_size=10)), columns=["from", "to", "Length (m)"])
    nodes = pd.DataFrame({"id": ids, "lon": [10 + n / 7 for n in range(len(ids))], "lat": 60.5})
    nodes.loc[2:, ["lon", "lat"]] *= draw(st.sampled_from([1, float("nan")]))
    for table, own in (
        (links, {"closed": st.sampled_from([False, False, True])}),
        (nodes, {"supply": st.sampled_from([0, 1]), "demand": st.sampled_from([None, 0, 2.5])}),
    ):
        choices = EXTRAS | own
        for column in draw(st.lists(st.sampled_from(list(choices)), unique=True)):
            table[column] = [draw(choices[column]) for _ in table.index]
    if "closed" in links:
        links["closed"] &= links["closed"].cumsum() <= len(links) // 2  # More would need confirming.
    if draw(st.booleans()):
        links["id"] = draw(st.permutations(IDS))[: len(links)]
    return links, nodes


def assert_holds(found, original, extension):
    """Every value of `original` is in `found`. A format need not keep a column that is all gaps."""
    assert found.index.tolist() == original.index.tolist(), extension
    for column, values in original.dropna(axis="columns", how="all").items():
        cells, expected = (
            [None if pd.isna(cell) else cell for cell in each] for each in (found[column], values)
        )
        near = [pytest.approx(cell, rel=1e-10) if isinstance(cell, float) else cell for cell in expected]
        assert cells == near, (extension, column)


@lts_only
@ROUND_TRIPS
@given(tables=networks(), directed=st.booleans())
def test_a_stored_network_exports_as_the_file_that_it_came_from(db, name, tmp_path, tables, directed):
    links, nodes = tmp_path / "links.csv", tmp_path / "nodes.csv"
    for table, path in zip(tables, (links, nodes), strict=True):
        table.to_csv(path, index=False)
    original = ranking_of(links, Request.of({"nodes": nodes, "directed": directed}))
    network, ranks = original.network, score_table(original).drop(columns="community")

    # Each example is loaded over the one before, so nothing of that may remain.
    db.load(links, name, nodes=nodes, directed=directed, allow_shrink=True)
    assert_frame_equal(db.rank(name).drop(columns="community"), ranks)
    stored = ranking_of(db.network(name), Request(), described=True)
    assert {*stored.network.nodes} <= {*network.nodes}
    assert {*stored.network.links} <= {*network.links}

    for extension in (".graphml", ".gpkg", ".geojson", ".xlsx"):
        write_ranking(path := tmp_path / f"out{extension}", stored)
        sheets = {"layer": "links", "nodes": path, "directed": directed, "crs": network.crs}
        request = Request.of(sheets if extension == ".xlsx" else {})
        back = read_network(path, request.reading)
        assert (back.assumptions.directed, back.crs) == (directed, "EPSG:4326"), extension
        assert back.costs == pytest.approx(network.costs, rel=1e-15), extension
        assert_holds(back.links, network.links, extension)
        assert_holds(back.nodes, network.nodes.join(ranks), extension)
        assert ranking_of(path, request).scores.nodes["rank"].to_dict() == ranks["rank"].to_dict(), extension

    write_ranking(path := tmp_path / "out.parquet", stored)
    assert_holds(pd.read_parquet(path).set_index("id"), ranks, ".parquet")
    write_ranking(path := tmp_path / "out.csv", stored)
    written = pd.read_csv(path, dtype={"id": str}, keep_default_na=False, index_col="id")
    assert_holds(written, ranks.rename({"=A1": "'=A1"}), ".csv")


@pytest.mark.parametrize("parts", [2, 5])
def test_a_pull_in_parts_gives_the_same_ranking(db, name, monkeypatch, parts):
    links = nx.to_pandas_edgelist(nx.gnm_random_graph(50, 90, seed=1)).astype(str)
    db.load(links, name)
    monkeypatch.setattr(columns, "_FEWEST_IN_A_PART", 1)
    monkeypatch.setenv("RANKAGG_THREADS", str(parts))
    pd.testing.assert_frame_equal(db.rank(name), rg.super_rank(links))
    pd.testing.assert_frame_equal(db.top(name, 90, links=True), rg.rank_links(links))

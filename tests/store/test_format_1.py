"""What users stored must open in every later version.

`format_1.json.xz` has the town with a run before and one after it lost d-e,
an attached path of three junctions, and two opposed groups of lists.
"""

import json

import pytest
from dumps import restore
from support import TOWN, TOWN_NODES

import rankagg_graph as rg
from rankagg_graph.model.assumptions import Assumptions
from rankagg_graph.model.stored import StoredNetwork
from rankagg_graph.store.netsel_runs import netsel_pointers, published_netsel
from rankagg_graph.workflows.stored_options import advise_loading_again

FORMAT = "MATCH (s:RankaggStore) RETURN s.format"


@pytest.fixture
def restored(cypher):
    restore(cypher, 1)
    cypher("DROP CONSTRAINT rankagg_blob_key IF EXISTS")
    with rg.connect() as db:
        yield db
        db.drop("format1_town"), db.drop("format1_mains"), db.drop_collection("format1_lists")
    assert (
        cypher("MATCH (a:Format1Junction) WITH a, keys(a) AS own DETACH DELETE a RETURN own")
        == [(["key"],)] * 3
    )


def test_format_1_opens(restored, cypher, tmp_path, caplog):
    db, town = restored, "format1_town"
    top = db.top(town)
    assert top.demand_lost.to_dict() == {
        "R": 100,
        "P": 100,
        "a": 100,
        "b": 10,
        "c": 70,
        "d": 10,
        "e": 60,
        "H": 50,
    }
    assert top.name["c"] == "Node c"
    runs = db.runs(town)
    assert runs[["published", "nodes", "links"]].to_numpy().tolist() == [[True, 8, 10], [False, 8, 11]]
    assert db.diff(town).sentences[0] == "The data changed: link Node d - Node e was removed."

    rg.export(db.network(town), tmp_path / "town.geojson")
    features = json.loads((tmp_path / "town.geojson").read_text())["features"]
    (c,) = (feature for feature in features if feature["properties"]["id"] == "c")
    assert (c["geometry"]["coordinates"], c["properties"]["demand_lost"]) == ([7.5, 48], 70)

    lost = "MATCH (c:Asset {network: $n, id: 'c'}) RETURN c.rankagg_demand_lost"
    assert "has changed" not in caplog.text
    assert cypher(FORMAT) == [(1,)]  # Reading migrates nothing.
    assert db.rollback(town) == runs["run"][1]
    assert cypher(FORMAT) == [(2,)]
    assert cypher("SHOW CONSTRAINTS YIELD name WHERE name = 'rankagg_blob_key'")
    assert cypher(lost, n=town) == [(10,)]
    db.rank(town)
    assert cypher(lost, n=town) == [(70,)]
    assert db.runs(town)["model"][0] == runs["model"][0]
    assert db.load(TOWN, town, nodes=TOWN_NODES).new_links == 1

    for table in (db.top("format1_mains"), db.rank("format1_mains")):
        assert table.betweenness.to_dict() == {"1": 0, "2": 1, "3": 0}
    assert cypher("MATCH (a:Format1Junction) WHERE a.risk_rank = 1 RETURN a.key") == [(2,)]

    lists = "format1_lists"
    found = published_netsel(db._database, lists, netsel_pointers(db._database)[lists])
    assert [(one["size"], one["consensus"]["items"][0]) for one in found.communities] == [(4, "a"), (3, "l")]
    labels = db.netsel(lists).table.set_index("list").community
    assert labels.to_dict() == {f"up {n}": 1 for n in range(4)} | {f"down {n}": 2 for n in range(3)}


@pytest.mark.parametrize(("stored_format", "advised"), [(1, True), (2, False)])
def test_a_model_that_format_1_stored_is_told_what_a_load_would_add(caplog, stored_format, advised):
    columns = {"node_columns": ("id", "base_kv"), "link_columns": ("id", "reactance", "rate_a")}
    advise_loading_again(StoredNetwork("grid", Assumptions(), **columns, format=stored_format))
    assert ("MATPOWER file, load that again to add DC power flow" in caplog.text) == advised

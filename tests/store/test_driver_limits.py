"""What Neo4j or its driver cannot take ends in one of our errors."""

import pandas as pd
import pytest
from support import TOWN, lts_only

import rankagg_graph as rg
from rankagg_graph.store.database import is_refused_login


@lts_only
def test_values_that_neo4j_cannot_hold(db, cypher, name):
    nodes = pd.DataFrame({"id": ["a", "b"], "serial": [2**70, 1]})
    db.load(TOWN, name, nodes=nodes)
    stored = "MATCH (a:Asset {network: $n, id: 'a'}) RETURN a.serial"
    assert cypher(stored, n=name) == [(str(2**70),)]
    for value in (2**70, object(), "\udcff"):
        with pytest.raises(rg.InputError, match="cannot take that value"):
            db.query("RETURN $value", value=value)


def test_a_lists_name_fits_in_the_index(db, name):
    with pytest.raises(rg.InputError, match="Shorten it"):
        db.load_lists({"x" * 9000: list("ab"), "y": list("ba")}, name)
    db.load_lists({"😀" * 1000: list("ab"), "y": list("ba")}, name + "😀" * 189)
    assert "😀" * 1000 in db.lists(name + "😀" * 189).names


@pytest.mark.parametrize("server", ["current"], indirect=True)
def test_a_vector_comes_as_a_list(db):
    assert db.query("CYPHER 25 RETURN vector([1, 2], 2, INTEGER) AS v")["v"][0] == [1, 2]


def test_a_routing_uri_works_and_a_malformed_one_is_refused(server, name):
    uri = server.address().uri
    with rg.connect(uri.replace("bolt", "neo4j")) as db:
        db.load(TOWN, name)
        assert db.rank(name).index.tolist() == db.top(name).index.tolist()
    host, port = uri.rsplit(":", 1)
    for faulty in (uri.replace("bolt", "http"), f"{host}:{int(port) + 2**16}", f"{uri}x"):
        with pytest.raises(rg.DatabaseError, match="NEO4J_URI must be"):
            rg.connect(faulty)


def test_a_user_who_is_locked_out_is_a_refused_login(server, cypher, name):
    cypher(f"CREATE USER {name} SET PASSWORD 'the right one'")
    codes = set()
    while not any("RateLimit" in code for code in codes):
        with pytest.raises(rg.DatabaseError, match="refused the login") as refusal:
            rg.connect(username=name, password="a wrong one")
        assert is_refused_login(refusal.value)
        codes.add(refusal.value.__cause__.code)

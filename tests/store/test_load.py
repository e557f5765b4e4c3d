import pandas as pd
import pytest
from support import TOWN, edges

import rankagg_graph as rg
from rankagg_graph.store import load, sizes

NODES = "MATCH (a:Asset {network: $n}) RETURN properties(a) ORDER BY a.id"
LINKS = "MATCH (a:Asset {network: $n})-[l:LINK]->(b) RETURN a.id, b.id, properties(l) ORDER BY l.id"


def test_columns_become_properties_and_coordinates_a_point(db, cypher, name):
    nodes = pd.DataFrame({"id": ["007", "7"], "lon": [7.5, None], "lat": [48.0, None], "Größe `x`": [1, 2]})
    db.load(edges("007-7 2.5").assign(owner="O'Neil"), name, nodes=nodes)
    (first,), (second,) = cypher(NODES, n=name)
    assert (first["location"].longitude, first["location"].latitude, first["Größe `x`"]) == (7.5, 48, 1)
    assert second == {"network": name, "id": "7", "Größe `x`": 2}
    assert cypher(LINKS, n=name) == [("007", "7", {"id": "007~7", "cost": 2.5, "owner": "O'Neil"})]


def test_loading_again_updates_by_id(db, cypher, name):
    first = edges("a-b 1, b-c 2, c-d 3").assign(id=["1", "2", "3"], old="x")
    db.load(first, name, nodes=pd.DataFrame({"id": ["a", "b"], "zone": [1, 2]}))
    cypher("MATCH (a:Asset {network: $n, id: 'a'})-[l]->() SET a.note = 'mine', l.note = 'mine'", n=name)
    loaded = db.load(edges("a-b 5, c-a 2, c-e 1").assign(id=["1", "2", "4"]), name)
    assert (loaded.new_nodes, loaded.new_links) == (1, 2)
    assert [node for (node,) in cypher(NODES, n=name)] == [
        {"network": name, "id": "a", "note": "mine"},
        *({"network": name, "id": node} for node in "bce"),
    ]
    assert cypher(LINKS, n=name) == [
        ("a", "b", {"id": "1", "cost": 5, "note": "mine"}),
        ("c", "a", {"id": "2", "cost": 2}),
        ("c", "e", {"id": "4", "cost": 1}),
    ]


def test_a_load_that_fails_changes_nothing(db, cypher, name, monkeypatch):
    db.load(TOWN, name)
    before = cypher(NODES, n=name), cypher(LINKS, n=name)
    with pytest.raises(rg.InputError, match="no cost"):
        db.load(edges("a-b 1, b-c"), name)
    with pytest.raises(rg.InputError, match="cannot be a name"):
        db.load(edges("a-b").assign(**{"x\\u0060": 1}), name)
    monkeypatch.setattr(load, "Loaded", lambda *_: 1 / 0)  # Fails after every statement has run.
    with pytest.raises(ZeroDivisionError):
        db.load(edges("x-y"), name)
    assert (cypher(NODES, n=name), cypher(LINKS, n=name)) == before


def test_drop_takes_one_network_and_all_its_runs(db, cypher, name):
    db.load(TOWN, f"{name} too")
    before = cypher("MATCH (n) RETURN count(n)")
    db.load(TOWN, name)
    db.rank(name)
    db.drop(name)
    assert cypher("MATCH (n) RETURN count(n)") == before
    with pytest.raises(rg.InputError, match="no network named"):
        db.top(name)


def test_a_drop_that_was_cut_short_leaves_nothing_to_rank(db, cypher, name):
    db.load(TOWN, name)
    cypher("MATCH (n:RankaggNetwork {name: $n}) SET n.dropping = true", n=name)
    with pytest.raises(rg.InputError, match="no network named"):
        db.rank(name)
    db.drop(name)
    assert cypher(NODES, n=name) == []


def test_a_later_format_is_refused(db, cypher, name):
    db.load(TOWN, name)
    cypher("CREATE (:RankaggStore {format: 99})")
    try:
        with pytest.raises(rg.DatabaseError, match="format 99"):
            rg.connect()
    finally:
        cypher("MATCH (s:RankaggStore {format: 99}) DELETE s")


def test_a_first_load_in_batches_is_whole_or_absent(db, cypher, name, monkeypatch):
    db.load(TOWN, f"{name} at once")
    monkeypatch.setattr(load, "ONE_TRANSACTION", 0)
    monkeypatch.setattr(sizes, "BATCH", 3)
    create = load._Load.create
    with monkeypatch.context() as patch:
        patch.setattr(
            load._Load, "create", lambda *given, nodes, links: create(*given, nodes, links) or 1 / len(nodes)
        )
        with pytest.raises(ZeroDivisionError):
            db.load(TOWN, name)
    with pytest.raises(rg.InputError, match="no network named"):
        db.rank(name)
    db.load(TOWN, name)
    assert cypher(LINKS, n=name) == cypher(LINKS, n=f"{name} at once")
    assert len(db.rank(name)) == 8

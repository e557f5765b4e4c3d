"""What version 0.2.0 stored must open in every later version.

`format_2.json.xz` has the manual's water, power and road examples and its tastings, and an attached graph
with two parallel links that have no key. Each has one run.
"""

import pytest
from dumps import restore

import rankagg_graph as rg

WORST_LINKS = {
    "format2_water": ("P5", 9),
    "format2_power": ("1~2", 60),
    "format2_roads": ("Town Bridge", 20_700),
    "format2_mains": ("2~3", 2),
}


@pytest.fixture
def restored(cypher):
    restore(cypher, 2)
    with rg.connect() as db:
        yield db
        for network in WORST_LINKS:
            db.drop(network)
        db.drop_collection("format2_lists")
    cypher("MATCH (a:Format2Junction) DETACH DELETE a")


def test_format_2_opens(restored, caplog):
    db = restored
    for network, (link, consequence) in WORST_LINKS.items():
        expected = pytest.approx(consequence, rel=1e-3)
        assert db.top(network, links=True).loc[link, "consequence"] == expected
        assert rg.whatif(db.network(network), fail_links=[link]).consequence == expected
        db.rank(network)
        assert db.runs(network)["model"].value_counts().tolist() == [2]
    assert "has changed" not in caplog.text
    assert db.netsel("format2_lists").table["community"].tolist() == [1] * 7 + [2] * 5 + [3]

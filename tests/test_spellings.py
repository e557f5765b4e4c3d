import os

import pytest
from support import edges, finish, spawn

import rankagg_graph as rg


@pytest.mark.parametrize(
    "twin", ["KÖLN", "Köln.", "Ko\N{COMBINING DIAERESIS}ln", "\N{FULLWIDTH LATIN CAPITAL LETTER K}öln"]
)
def test_look_alike_names_stay_apart_and_are_reported(twin, caplog):
    assert rg.health(edges(f"Köln-Bonn, Bonn-{twin}")).kind.tolist() == ["look-alike id"]
    assert len(rg.aggregate([["Köln", "Bonn"], ["Bonn", twin]])) == 3
    assert "count as two items" in caplog.text


@pytest.mark.parametrize(
    "content",
    [
        "Details,,Values\nlist,item,score\nann,pear,2\nann,fig,1\nbob,pear,1\n",
        "bob,ann,rank\n,fig,2\npear,pear,1\n",
    ],
    ids=["a row of group headings", "the rank column last"],
)
def test_lists_under_unusual_headers(tmp_path, content):
    (tmp_path / "lists.csv").write_text(content)
    assert rg.aggregate(tmp_path / "lists.csv")["item"].tolist() == ["pear", "fig"]


def test_an_ascii_locale_prints_any_id(tmp_path):
    edges("Köln-Bonn").to_csv(tmp_path / "edges.csv", index=False)
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert "Köln" in finish(spawn("rank", tmp_path / "edges.csv", env=ascii_only)).out

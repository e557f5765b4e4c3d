import numpy as np
import pandas as pd
import pytest
from pytest import approx
from toolkit_loop import Loop
from water_support import PUBLIC, ROW, hydraulics, saved, share_held, shut

import rankagg_graph as rg
from rankagg_graph.errors import InputError
from rankagg_graph.outages.hydraulic import model as hydraulic
from rankagg_graph.outages.interface import Contingency

TANK = "[TANKS]\nT 40 2.0626 0 2.0626 20 0\n[PIPES]\n4 T c 100 300 100"  # 648 m3 last 3 h at 60 L/s.


@pytest.fixture(scope="module")
def net3():
    return hydraulics(PUBLIC["Net3"])


def test_known_closures_that_cut_nobody_off(net3):
    assert [shut(net3, link).consequence for link in ("60", "329", "229")] == approx(
        [5233, 5233, 2046], abs=0.5
    )
    assert shut(net3, "329").headline == "5,233 gpm short, 47.8% of demand"
    assert shut(hydraulics(PUBLIC["ky4"], outage_hours=0), "P-380").consequence == approx(79.6, abs=0.05)


@pytest.mark.parametrize(
    ("name", "hours"),
    [("Net1", 24), ("Net3", 24), ("Net3", 0), ("Anytown", 24), ("Balerma", 24), ("ky5", 24), ("ky10", 0)],
)
def test_links_and_nodes_cost_what_a_plain_toolkit_loop_says(name, hours):
    model = hydraulics(PUBLIC[name], outage_hours=hours)
    network, random = model.network, np.random.default_rng(0)
    cases = [Contingency(links=(link,)) for link in random.permutation(len(network.links))[:40]]
    cases += [Contingency(nodes=(node,)) for node in random.permutation(network.size)[:15]]
    cases += [Contingency.of(network, [], random.choice(len(network.links), 3)) for _ in range(10)]
    with Loop(PUBLIC[name], peak=not hours) as loop:
        indices = pd.Index(loop.ids("link")).get_indexer(network.links.index) + 1
        truth = np.array([loop.shortfall(indices[case.flags(network)[1]].tolist()) for case in cases])
    solved = ~np.isnan(truth)
    assert solved.mean() > 0.9
    assert model.losses(cases)["consequence"][solved].tolist() == approx(
        truth[solved], abs=3e-4 * loop.demand
    )


@pytest.mark.parametrize(("name", "hours", "share"), [("ky5", 24, 0.2), ("ky14", 24, 0.2), ("ky4", 0, 0.15)])
def test_a_low_budget_still_finds_the_worst(name, hours, share, monkeypatch):
    model = hydraulics(PUBLIC[name], outage_hours=hours)
    monkeypatch.setattr(hydraulic, "BUDGET", share * model.work)
    found = model.single_losses("link")
    model.exact = True
    truth = model.single_losses("link")
    assert found["estimated"].mean() > 0.4
    assert not truth["estimated"].any()
    assert found[~found["estimated"]].equals(truth[~found["estimated"]])
    assert share_held(found["consequence"], truth["consequence"]) >= 0.95
    model.exact = False
    assert model.single_losses("link").equals(found)


def test_a_ranking_of_links_fails_no_node(monkeypatch):
    both = rg.rank(PUBLIC["Net3"])
    studied, study = [], hydraulic.HydraulicModel.single_losses
    monkeypatch.setattr(
        hydraulic.HydraulicModel,
        "single_losses",
        lambda model, entity: studied.append(entity) or study(model, entity),
    )
    pd.testing.assert_frame_equal(rg.rank_links(PUBLIC["Net3"]), both.links)
    assert studied == ["link"]


def test_each_row_is_its_own_loss_in_any_order(net3):
    after = Contingency(links=(net3.network.links.index.get_loc("330"),))
    for entity in ("node", "link"):
        table = net3.single_losses(entity, after)
        alone = [net3.loss(after.plus(net3.network, entity, [each])) for each in table.index[::-1]]
        assert [loss.consequence for loss in alone[::-1]] == table["consequence"].tolist()


def test_threads_and_a_cluster_give_the_same_bits(monkeypatch):
    distributed, found = pytest.importorskip("distributed"), []
    for threads in "13":
        monkeypatch.setenv("RANKAGG_THREADS", threads)
        found.append(hydraulics(PUBLIC["BWSN_Network_1"]).single_losses("link"))
    options = {"host": "127.0.0.1", "protocol": "tcp://", "processes": False}
    options |= dict.fromkeys(["dashboard_address", "worker_dashboard_address"], "127.0.0.1:0")
    with (
        distributed.LocalCluster(n_workers=2, **options) as cluster,
        rg.on_cluster(cluster.scheduler_address),
    ):
        found.append(hydraulics(PUBLIC["BWSN_Network_1"]).single_losses("link"))
    assert all(table.equals(found[0]) for table in found)


def test_a_tank_carries_its_zone_until_it_is_empty(tmp_path):
    path, lasts = saved(tmp_path, ROW, TANK), 3
    loss = shut(hydraulics(path), "1")
    assert loss.parts == approx(
        {"shortfall": 60 * (1 - lasts / 24), "low_pressure_customers": 3, "first_short_hour": lasts}, rel=1e-3
    )
    assert loss.sentences[0].startswith("Pressure falls under 14 m at 3 junctions, first after 3 h:")
    assert list(loss.details["low_pressure"]["id"]) == ["c", "b", "a"]
    assert shut(hydraulics(path, outage_hours=3.5), "1").consequence == approx(
        60 * (1 - lasts / 3.5), rel=1e-2
    )
    assert shut(hydraulics(path, outage_hours=2), "1").headline == "all demand is served"
    assert shut(hydraulics(path, outage_hours=0), "1").consequence == 0
    assert shut(hydraulics(path), "1", nodes=["T"]).consequence == approx(60, rel=1e-4)


@pytest.mark.parametrize(
    "feed",
    [
        "[PIPES]\n1 R a 100 300 100 CV",
        "[PIPES]\n1 R a 100 300 100\n[CONTROLS]\nLINK 1 OPEN AT TIME 2",
        "[PIPES]\n1 R a 100 300 100\n[CONTROLS]\nLINK 1 OPEN IF NODE c BELOW 20",
        "[PIPES]\n1 R a 100 300 100\n[RULES]\nRULE r\nIF SYSTEM TIME > 1\nTHEN PIPE 1 STATUS IS OPEN",
        "[CURVES]\nh 60 10\n[PATTERNS]\non 1 1\n[PUMPS]\n1 R a HEAD h PATTERN on",
        "[JUNCTIONS]\nv 0\n[PIPES]\n0 R v 100 300 100\n[VALVES]\n1 v a 300 PRV 30",
    ],
    ids=["check valve", "timer", "pressure switch", "rule", "speed pattern", "valve"],
)
def test_nothing_opens_a_failed_link_again(tmp_path, feed):
    head, pipes = ROW.replace("1 R a 100 300 100\n", "").split("[PIPES]")
    model = hydraulics(saved(tmp_path, head, feed, "[PIPES]", pipes))
    assert [shut(model, link).consequence for link in "121"] == approx([60, 50, 60], rel=1e-4)
    assert shut(model).consequence == 0


def test_a_well_that_is_shut_in_stops(tmp_path):
    path = saved(tmp_path, ROW, "[JUNCTIONS]\nW 0 -25\n[PIPES]\n4 W c 100 300 100")
    model = hydraulics(path)
    assert shut(model, "1").consequence == approx(35, rel=1e-3)
    assert shut(model, "1", "4").consequence == approx(60, rel=1e-3)
    assert shut(model, "1", nodes=["W"]).consequence == approx(60, rel=1e-3)


def test_pipes_in_series_and_dead_ends_take_no_runs_of_their_own(tmp_path):
    loop = "[JUNCTIONS]\nx 0\ny 0\nstub 0\nfarm 0 0.1\n[PIPES]\n4 a x 9 99 99\n5 x y 9 99 99\n6 y c 9 99 99"
    model = hydraulics(saved(tmp_path, ROW, loop, "7 x stub 9 99 99\n8 b farm 9 99 99"))
    assert model.single_losses("link")["consequence"].tolist()[6:] == [0, 0.1]
    assert len(model._closures._solved) == 4


def test_customers_are_counted_and_critical_ones_named_even_without_a_demand(tmp_path):
    path = saved(tmp_path, ROW, "[JUNCTIONS]\nclinic 0 0\n[PIPES]\n4 c clinic 100 300 100")
    nodes = pd.DataFrame({"id": ["b", "c", "clinic"], "people": [7, 30, 100], "care": [False, False, True]})
    model = hydraulics(path, nodes=nodes, customers="people", critical="care")
    assert model.single_losses("link")["low_pressure_customers"].tolist() == [137, 137, 130, 100]
    assert shut(model, "3").sentences[-1] == "Critical customers under 14 m: junction clinic."


@pytest.mark.parametrize(
    ("more", "options", "required", "shortfall"),
    [
        ("", {}, "14 m", 0),
        ("", {"required_pressure": 240}, "240 m", 30),
        ("[OPTIONS]\nPRESSURE KPA", {}, "138 kPa", 0),
        ("[OPTIONS]\nDEMAND MODEL PDA\nREQUIRED PRESSURE 120\nPRESSURE EXPONENT 1", {}, "120 m", 30),
    ],
)
def test_the_required_pressure_is_the_users_the_files_or_20_psi(tmp_path, more, options, required, shortfall):
    model = hydraulics(saved(tmp_path, ROW, more), **options)
    assert f"from {required}." in model.scope
    assert model.baseline == approx(shortfall, abs=0.1)
    assert [each.startswith("The intact model is already") for each in model.warnings] == [True] * bool(
        shortfall
    )


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"required_pressure": 0}, "--required-pressure is 0"),
        ({"outage_hours": 1e6}, "at most 744"),
        ({"outage_hours": 1}, "No junction draws water"),
        ({"unit": "gpm"}, "flows are in L/s"),
    ],
)
def test_options_that_cannot_be_honoured_are_refused(tmp_path, options, cause):
    with pytest.raises(InputError, match=cause):
        hydraulics(saved(tmp_path, ROW, "[PATTERNS]\n1 0 2"), **options)


@pytest.mark.parametrize(
    ("more", "options"),
    [("[JUNCTIONS]\nalone 0 1", {}), ("", {"directed": True}), ("", {"demand": "elevation"})],
)
def test_connectivity_stands_in_where_a_simulation_would_be_wrong(tmp_path, more, options):
    path = saved(tmp_path, ROW, more)
    assert rg.whatif(path, fail_links=["2"], **options).outage_model == "connectivity"
    with pytest.raises(InputError, match="hydraulic cannot be used"):
        rg.whatif(path, fail_links=["2"], outage_model="hydraulic", **options)

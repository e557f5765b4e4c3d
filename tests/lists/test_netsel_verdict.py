import numpy as np
import pandas as pd
import pytest

from rankagg_graph.api.lists import aggregate, kendall_distances, netsel, simulate, variation_of_information
from rankagg_graph.errors import InputError
from rankagg_graph.scoring.families import families_of

SHORT_CAMPS = [list(order) for order in ("abcde", "bacde", "abced", "edcba", "decba", "edcab")]
TOP_THREES = [list("abc"), list("abd"), list("aef"), list("bgh"), list("aij")]


@pytest.mark.parametrize("within", [0.05, 0.2])
@pytest.mark.parametrize("outliers", [0, 5])
def test_the_default_recovers_the_papers_scenarios(within, outliers):
    results = [netsel(simulate([25] * 4, within=within, outliers=outliers, seed=seed)) for seed in range(10)]
    right = [
        each for each in results if variation_of_information(each.table.community, each.lists.labels) < 0.05
    ]
    assert len(right) >= 9
    assert {each.verdict.finding for each in right} == {"clear split"}


def test_like_groups_are_never_split_further():
    scenarios = (simulate([25] * 4, within=0.2, separated=False, seed=seed) for seed in range(10))
    assert max(len(netsel(lists).communities) for lists in scenarios) <= 4


@pytest.mark.parametrize("seed", [0, 9])
def test_two_small_groups_stay_whole(seed):
    assert netsel(simulate([12, 8], seed=seed)).profiles["size"].tolist() == [12, 8]


def test_small_single_groups_are_seldom_split():
    random = np.random.default_rng(0)
    panels = [random.normal(size=30) + random.normal(0, 0.5, (size, 30)) for size in [4, 6, 9, 15] * 15]
    panels += [simulate([size], within=0.2, seed=seed) for seed, size in enumerate([6, 9, 15] * 20)]
    assert np.mean([len(netsel(panel).communities) > 1 for panel in panels]) <= 0.05


def test_the_closest_few_of_one_loose_group_are_seldom_taken_for_groups():
    random = np.random.default_rng(0)
    panels = [random.normal(size=16) + random.normal(size=(size, 16)) for size in [30, 50] * 50]
    assert np.mean([len(netsel(panel).communities) > 1 for panel in panels]) <= 0.03


def test_tight_groups_inside_a_loose_crowd_are_found():
    random = np.random.default_rng(0)
    trend = random.normal(size=60)
    centres = np.repeat(trend + random.normal(0, 2, (2, 60)), 3, axis=0)
    crowd = trend + random.normal(0, 3, (30, 60))
    found = netsel(np.vstack([centres + random.normal(0, 0.5, centres.shape), crowd])).table["community"]
    assert found[:3].nunique() == found[3:6].nunique() == 1
    assert found.iloc[0] != found.iloc[3]


@pytest.mark.parametrize(("groups", "between"), [(2, 0.1), (2, 0.9), (4, 0.3), (4, 0.6)])
def test_the_simulator_sets_the_distance_between_groups(groups, between):
    distances = kendall_distances(simulate([1] * groups, items=400, between=between, within=0))
    np.testing.assert_allclose(distances[np.triu_indices(groups, 1)], between, atol=0.025)


@pytest.mark.parametrize("options", [{"between": 0.7}, {"between": 0.2, "separated": False}])
def test_an_impossible_distance_is_refused(options):
    with pytest.raises(InputError, match="between"):
        simulate([5] * 4, **options)


def test_strength_grows_with_the_distance_between_groups():
    verdicts = [netsel(simulate([20, 20], between=between)).verdict for between in (0.01, 0.15, 0.4)]
    assert verdicts[0].finding == "one group"
    assert verdicts[0].strength < 1 < verdicts[1].strength < verdicts[2].strength


def test_skating_judges_are_one_group(real_data):
    result = netsel(real_data / "rankings/preflib_00006-00000001_skate.toc")
    assert (result.verdict.finding, result.profiles["size"].tolist()) == ("one group", [9])


@pytest.mark.parametrize(
    ("lists", "options", "reason"),
    [
        (SHORT_CAMPS, {}, "6 lists of 5 items"),
        ([list("abc")] * 2, {}, "2 lists of 3 items"),
        ([list("abcdefghijklm")], {}, "only one list"),
        (TOP_THREES, {}, "give --universe"),
        (TOP_THREES, {"absent": "unassessed"}, "0.9 items in common"),
    ],
)
def test_too_little_evidence_comes_with_its_reason(lists, options, reason):
    result = netsel(lists, **options)
    assert result.verdict.finding == "too little evidence"
    assert reason in result.verdict.text
    assert "outlier" not in str(result)


def test_more_of_the_same_ballots_do_help():
    assert netsel(SHORT_CAMPS * 3).profiles["size"].tolist() == [9, 9]


@pytest.mark.parametrize(("items", "kept"), [(100, 100), (100, 10), (5, 5)])
def test_unrelated_lists_show_no_agreement(items, kept):
    orders = np.random.default_rng(0).random((100, items)).argsort()[:, :kept]
    assert netsel(orders, values="items").verdict.finding == "no agreement"


def test_the_universe_is_questioned_before_the_result(caplog):
    assert netsel(TOP_THREES, universe=1000).summary()["caveat"] is None
    assert not caplog.text
    assert str(netsel(TOP_THREES)).startswith("The result depends on how many items")
    assert "the 10 that they name" in caplog.text


@pytest.mark.parametrize("options", [{}, {"distance": "footrule"}, {"absent": "unassessed"}])
def test_a_variable_and_its_negation_can_count_as_alike(options):
    random = np.random.default_rng(0)
    variables = random.normal(size=(3, 200))[[0] * 5 + [1] * 4 + [2]] + random.normal(0, 0.3, (10, 200))
    if "absent" in options:
        variables[random.random(variables.shape) < 0.1] = np.nan
    signs = np.array([1, -1, 1, 1, -1, -1, 1, 1, 1, 1])
    expected = netsel(variables, **options)
    found = netsel(variables * signs[:, None], either_direction=True, **options)
    pd.testing.assert_frame_equal(found.table, expected.table.assign(reversed=signs < 0))
    pd.testing.assert_frame_equal(found.communities[1].consensus, expected.communities[1].consensus)


def test_reversing_makes_no_groups_of_unrelated_ballots():
    assert not netsel(np.random.default_rng(0).random((3000, 5)), either_direction=True).communities


def test_top_k_lists_cannot_be_reversed():
    with pytest.raises(InputError, match="leave out their last items"):
        netsel(TOP_THREES, either_direction=True)


def test_weights_shape_a_groups_consensus():
    lists = simulate([6, 4])
    found = netsel(lists, weights={2: 50}).communities[1].consensus
    pd.testing.assert_frame_equal(found, aggregate(lists.take(np.arange(6)), weights={2: 50}))
    assert not found.equals(netsel(lists).communities[1].consensus)


def test_a_few_measures_keep_families_that_a_sample_of_lists_would_not():
    random = np.random.default_rng(0)
    families = 1.5 * random.normal(size=300) + random.normal(size=(2, 300))
    measures = families[[0, 0, 1, 1]] + random.normal(size=(4, 300)) * [[0.1], [0.7], [0.1], [1]]
    table = pd.DataFrame(measures.T, columns=list("abcd")).rename(index=str)
    assert families_of(table).profiles["size"].tolist() == [2, 2]
    assert len(netsel(measures).communities) == 1


def test_the_command_gives_the_verdict_and_shows_ballots(rankagg, tmp_path):
    (tmp_path / "votes.csv").write_text("count,ordering\n40,a b c d\n30,d c b a\n")
    shown = rankagg("netsel", tmp_path / "votes.csv").out
    assert shown.startswith("A clear split into 2 groups")
    assert "d > c > b > a" in shown
    turned = rankagg.json("netsel", tmp_path / "votes.csv", "--either-direction")
    assert (turned["verdict"]["finding"], turned["reversed"]) == ("one group", ["2"])
    assert rankagg.json("aggregate", tmp_path / "votes.csv", "--weights", "2=1.5")[0]["item"] == "d"

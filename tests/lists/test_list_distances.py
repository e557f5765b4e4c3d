from itertools import combinations

import numpy as np
import pytest
from scipy import special, stats

from rankagg_graph.api.lists import footrule_distances, kendall_distances
from rankagg_graph.errors import InputError
from rankagg_graph.formats.lists import ListOptions, read_lists
from rankagg_graph.list_selection import pairs
from rankagg_graph.list_selection.evidence import compare, discovery_bar, kendall_test
from rankagg_graph.model.lists import from_matrix


def by_definition(ranks, penalty, absent):
    if absent == "below":
        ranks = np.nan_to_num(ranks, nan=1e9)
    one, other = np.triu_indices(ranks.shape[1], 1)
    signs = np.sign(ranks[:, one] - ranks[:, other])
    matrix = np.zeros((len(ranks), len(ranks)))
    for i, j in combinations(range(len(ranks)), 2):
        gaps = np.abs(signs[i] - signs[j])
        known = np.count_nonzero(~np.isnan(gaps))
        matrix[i, j] = ((gaps == 2).sum() + penalty * (gaps == 1).sum()) / known if known else np.nan
    return matrix + matrix.T


@pytest.mark.parametrize("longest_packed", [0, 2500])
@pytest.mark.parametrize("absent", ["below", "unassessed"])
@pytest.mark.parametrize("missing", [0, 0.6])
@pytest.mark.parametrize("levels", [3, 10**9])
@pytest.mark.parametrize(("lists", "items"), [(1, 2), (37, 5), (6, 64), (7, 65), (5, 330)])
def test_every_method_follows_the_definition(
    monkeypatch, longest_packed, absent, missing, levels, lists, items
):
    monkeypatch.setattr(pairs, "_LONGEST_PACKED", longest_packed)
    random = np.random.default_rng(items)
    ranks = random.integers(levels, size=(lists, items)).astype(float)
    ranks[:, 1:][random.random((lists, items - 1)) < missing] = np.nan
    found = kendall_distances(ranks, penalty=0.3, absent=absent)
    np.testing.assert_allclose(found, by_definition(ranks, 0.3, absent), atol=1e-12)


@pytest.mark.parametrize("levels", [50, 10**15])
@pytest.mark.parametrize("items", [2048, 4096, 70_000])
def test_long_lists_agree_with_scipy(levels, items):
    ranks = np.random.default_rng(0).integers(levels, size=(2, items)).astype(float)
    lists = from_matrix(ranks)
    tau = compare(lists, kendall_test(lists), 0.5).tau
    assert tau[0, 1] == pytest.approx(stats.kendalltau(*ranks).statistic, rel=1e-6)


def test_orders_are_not_ranks():
    orders = [[2, 4, 1, 3], [4, 2, 1, 3]]
    assert kendall_distances(orders, values="items")[0, 1] == 1 / 6
    assert kendall_distances(orders)[0, 1] == 3 / 6


def test_a_tie_costs_half_but_equal_lists_cost_nothing():
    assert kendall_distances([[1, 1, 1], [1, 2, 3]])[0, 1] == 0.5
    top = read_lists([list("abcdefghij")] * 2, ListOptions(universe=100))
    assert kendall_distances(top)[0, 1] == 0


def test_a_huge_universe_costs_nothing():
    lists = read_lists([["a", "b"], ["b", "a"]], ListOptions(universe=10**9))
    assert kendall_distances(lists)[0, 1] == pytest.approx(1 / special.comb(10**9, 2), abs=0)


def test_footrule():
    found = footrule_distances([[1, 2, 3, 4], [4, 3, 2, 1], [2, 1, 3, 4]])
    assert found[0].tolist() == [0, 1, 0.25]


def test_variance_with_ties():
    lists = from_matrix(np.array([[12, 2, 1, 12, 2], [-1, -4, -7, -1, 0]], dtype=float))
    assert compare(lists, kendall_test(lists), 0.5).evidence[0, 1] == pytest.approx(4 / 13.866667**0.5, 1e-3)


def test_benjamini_hochberg_agrees_with_scipy():
    evidence = np.abs(np.random.default_rng(0).normal(1, 1.5, (60, 60))).astype(np.float16)
    lower = evidence[np.tril_indices(60, -1)].astype(float)
    accepted = stats.false_discovery_control(stats.norm.sf(lower)) <= 0.05
    assert discovery_bar(evidence, 0.05) == lower[accepted].min()


def test_a_job_too_large_is_refused_with_its_estimate():
    with pytest.raises(InputError, match=r"needs about 1,280\.0 GB"):
        kendall_distances(np.tile([1.0, 2.0], (400_000, 1)))
